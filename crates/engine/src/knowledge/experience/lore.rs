//! The active experiences, in memory and indexed.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use reach_core::knowledge::{DocumentId, Experience, ExperienceId, ExperienceState};
use reach_search::{Fit, Index, Query, Vector};

use crate::Result;

/// An incident can give one experience thousands of phrasings. The latest are enough to know it by.
const MOST_PHRASINGS: usize = 64;

pub struct Lore {
    /// The last change in the store that it has taken in.
    pub revision: i64,
    pub unembedded: BTreeSet<String>,
    /// For each document that an experience rests on, the version in force when the two were last compared.
    pub(super) compared: HashMap<(ExperienceId, DocumentId), Option<u32>>,
    experiences: HashMap<ExperienceId, Arc<Experience>>,
    /// The stale ones that come back if their documents do.
    lapsed: HashMap<ExperienceId, Arc<Experience>>,
    vectors: HashMap<String, Vector>,
    /// The experiences that wait for a vector.
    incomplete: BTreeSet<ExperienceId>,
    index: Index<ExperienceId>,
}

impl Lore {
    pub fn new() -> Result<Self> {
        Ok(Self {
            revision: 0,
            unembedded: BTreeSet::new(),
            compared: HashMap::new(),
            experiences: HashMap::new(),
            lapsed: HashMap::new(),
            vectors: HashMap::new(),
            incomplete: BTreeSet::new(),
            index: Index::new()?,
        })
    }

    pub(super) fn update(&mut self, changes: impl Iterator<Item = (i64, Experience)>) -> Result<()> {
        let (seen, mut removed, mut added) = (self.revision, Vec::new(), Vec::new());
        for (revision, experience) in changes.filter(|(revision, _)| *revision > seen) {
            let id = experience.id.clone();
            self.revision = revision;
            for basis in &experience.bases {
                self.compared.remove(&(id.clone(), basis.document_id.clone()));
            }
            self.lapsed.remove(&id);
            if experience.awaits_its_sources() {
                self.lapsed.insert(id.clone(), Arc::new(experience.clone()));
            }
            if experience.state == ExperienceState::Active {
                let unknown = texts(&experience).filter(|text| !self.vectors.contains_key(*text));
                self.unembedded.extend(unknown.map(str::to_owned));
                added.push((id.clone(), texts(&experience).collect::<Vec<_>>().join("\n")));
                self.incomplete.insert(id.clone());
                self.experiences.insert(id, Arc::new(experience));
            } else if self.experiences.remove(&id).is_some() {
                removed.push(id);
            }
        }
        if !removed.is_empty() {
            let in_use: BTreeSet<&str> = self.experiences.values().flat_map(|experience| texts(experience)).collect();
            self.unembedded.retain(|text| in_use.contains(text.as_str()));
            self.vectors.retain(|text, _| in_use.contains(text.as_str()));
        }
        self.index.update(removed, added)?;
        self.take_vectors(std::iter::empty());
        Ok(())
    }

    /// An experience is indexed by the centre of its phrasings, which is steadier than any one of them.
    pub fn take_vectors(&mut self, vectors: impl Iterator<Item = (String, Vector)>) {
        for (text, vector) in vectors {
            self.unembedded.remove(&text);
            self.vectors.insert(text, vector);
        }
        if self.vectors.is_empty() {
            return;
        }
        self.incomplete.retain(|id| {
            let Some(experience) = self.experiences.get(id) else { return false };
            if let Some(centre) = Vector::centre(phrasings(experience).filter_map(|text| self.vectors.get(text))) {
                self.index.set_vector(id, &centre);
            }
            phrasings(experience).any(|text| !self.vectors.contains_key(text))
        });
    }

    pub fn active(&self) -> impl Iterator<Item = &Arc<Experience>> {
        self.experiences.values()
    }

    /// Those whose state follows their documents.
    pub(super) fn watched(&self) -> impl Iterator<Item = &Arc<Experience>> {
        self.active().chain(self.lapsed.values())
    }

    /// Every text that has or needs a vector.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.active().flat_map(|experience| texts(experience))
    }

    pub(super) fn vector(&self, text: &str) -> Option<&Vector> {
        self.vectors.get(text)
    }

    pub(super) fn search(&self, queue: &str, query: &Query, limit: usize) -> Result<Vec<(Arc<Experience>, Fit)>> {
        let found = self.index.search(query, limit, |id| self.experiences[id].queue == queue)?;
        Ok(found.into_iter().map(|(id, fit)| (self.experiences[&id].clone(), fit)).collect())
    }
}

pub(super) fn phrasings(experience: &Experience) -> impl Iterator<Item = &str> {
    experience.questions().into_iter().take(MOST_PHRASINGS)
}

fn texts(experience: &Experience) -> impl Iterator<Item = &str> {
    phrasings(experience).chain([experience.summary.conclusion.as_str()])
}

//! The passages that are in force or about to be, in memory and indexed.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use reach_core::Timestamp;
use reach_core::knowledge::{Document, DocumentId, Passage, Source};
use reach_documents::{Completed, Piece};
use reach_search::{Fit, Index, Query, Vector};

use crate::Result;

pub struct Shelf {
    /// The last change in the store that it has taken in.
    pub revision: i64,
    pub unembedded: BTreeSet<PassageKey>,
    documents: HashMap<DocumentId, Arc<Shelved>>,
    pub index: Index<PassageKey>,
}

pub struct Shelved {
    pub document: Document,
    /// By version.
    pub texts: Vec<(u32, Vec<Piece>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PassageKey {
    pub document: DocumentId,
    pub version: u32,
    pub place: usize,
}

/// A passage with its document.
#[derive(Clone)]
pub struct Hit {
    pub key: PassageKey,
    shelved: Arc<Shelved>,
}

impl Shelf {
    pub fn new() -> Result<Self> {
        Ok(Self { revision: 0, unembedded: BTreeSet::new(), documents: HashMap::new(), index: Index::new()? })
    }

    pub fn update(&mut self, changes: Vec<(i64, Shelved)>) -> Result<()> {
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        // Two callers may have read the same rows.
        let seen = self.revision;
        for (revision, shelved) in changes.into_iter().filter(|(revision, _)| *revision > seen) {
            let shelved = Arc::new(shelved);
            let old = self.documents.insert(shelved.document.id.clone(), shelved.clone());
            removed.extend(old.iter().flat_map(hits).map(|hit| hit.key));
            added.extend(hits(&shelved));
            self.revision = revision;
        }
        for key in &removed {
            self.unembedded.remove(key);
        }
        self.unembedded.extend(added.iter().map(|hit| hit.key.clone()));
        Ok(self.index.update(removed, added.iter().map(|hit| (hit.key.clone(), hit.keywords())))?)
    }

    pub fn awaiting_vectors(&self) -> impl Iterator<Item = (PassageKey, String)> {
        self.unembedded.iter().filter_map(|key| Some((key.clone(), self.hit(key)?.headed())))
    }

    /// Every text that has or needs a vector.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.documents.values().flat_map(hits).map(|hit| hit.headed())
    }

    pub fn take_vectors(&mut self, vectors: impl Iterator<Item = (PassageKey, Vector)>) {
        for (key, vector) in vectors {
            self.unembedded.remove(&key);
            self.index.set_vector(&key, &vector);
        }
    }

    /// The best passages in force at `now`, among the documents that `admits` lets through.
    pub fn search(
        &self,
        query: &Query,
        limit: usize,
        now: Timestamp,
        admits: impl Fn(&Document) -> bool,
    ) -> Result<Vec<(Hit, Fit)>> {
        let is_served = |key: &PassageKey| {
            let document = &self.documents[&key.document].document;
            document.in_force(now).is_some_and(|version| version.number == key.version) && admits(document)
        };
        let found = self.index.search(query, limit, is_served)?;
        Ok(found.into_iter().filter_map(|(key, fit)| Some((self.hit(&key)?, fit))).collect())
    }

    pub fn in_force(&self, now: Timestamp) -> impl Iterator<Item = Hit> {
        let holds =
            move |hit: &Hit| hit.document().in_force(now).is_some_and(|version| version.number == hit.key.version);
        self.documents.values().flat_map(hits).filter(holds)
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values().map(|shelved| &shelved.document).filter(|document| !document.removed)
    }

    pub fn document(&self, id: &DocumentId) -> Option<&Document> {
        self.documents.get(id).map(|shelved| &shelved.document)
    }

    pub fn passages(&self) -> usize {
        self.documents.values().flat_map(|shelved| &shelved.texts).map(|(_, pieces)| pieces.len()).sum()
    }

    fn hit(&self, key: &PassageKey) -> Option<Hit> {
        Some(Hit { key: key.clone(), shelved: self.documents.get(&key.document)?.clone() })
    }
}

fn hits(shelved: &Arc<Shelved>) -> impl Iterator<Item = Hit> {
    shelved.texts.iter().flat_map(move |(version, pieces)| {
        let key = |place| PassageKey { document: shelved.document.id.clone(), version: *version, place };
        (0..pieces.len()).map(move |place| Hit { key: key(place), shelved: shelved.clone() })
    })
}

impl PassageKey {
    pub fn id(&self) -> String {
        format!("p-{}-{}-{}", self.document, self.version, self.place)
    }

    pub fn parse(id: &str) -> Option<Self> {
        let ["p", document, version, place] = id.split('-').collect::<Vec<_>>()[..] else { return None };
        Some(Self { document: document.into(), version: version.parse().ok()?, place: place.parse().ok()? })
    }
}

impl Hit {
    pub fn document(&self) -> &Document {
        &self.shelved.document
    }

    pub fn pieces(&self) -> &[Piece] {
        self.shelved.texts.iter().find(|(version, _)| *version == self.key.version).map_or(&[], |(_, pieces)| pieces)
    }

    pub fn piece(&self) -> &Piece {
        &self.pieces()[self.key.place]
    }

    /// Such as `Returns › Opened goods ¶2`.
    pub fn citation(&self) -> String {
        let (title, piece) = (self.document().title(), self.piece());
        let headings = piece.section.iter().map(String::as_str);
        let repeats_title =
            piece.section.first().is_some_and(|first| first.to_lowercase().starts_with(&title.to_lowercase()));
        let path: Vec<&str> = [title].into_iter().filter(|_| !repeats_title).chain(headings).collect();
        format!("{} ¶{}", path.join(" › "), piece.paragraph)
    }

    pub fn passage(&self, completed: &Completed) -> Passage {
        let source = Source {
            document: self.document().path.clone(),
            section: self.piece().section.join(" › "),
            paragraph: self.piece().paragraph,
            version: self.key.version,
        };
        let (text, partial) = (completed.text.clone(), completed.is_partial);
        Passage { id: self.key.id(), text, citation: self.citation(), source, partial }
    }

    /// The text under its headings, which often name the subject that it leaves out.
    pub fn headed(&self) -> String {
        let piece = self.piece();
        piece.section.iter().chain([&piece.text]).map(String::as_str).collect::<Vec<_>>().join("\n")
    }

    fn keywords(&self) -> String {
        format!("{}\n{}", self.document().title(), self.headed())
    }
}

//! Finds sentences on one subject that disagree.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use reach_core::knowledge::{Conflict, DocumentId, Experience, Passage, Stance, Statement};
use reach_documents::{is_condition, sentences};
use reach_search::Terms;

use super::library::Hit;
use super::{Knowledge, reading};
use crate::Result;

/// The share of their words, figures and negations aside, from which two sentences are on one subject.
const SAME_SUBJECT: f32 = 0.75;
const FEWEST_TERMS: usize = 3;
/// Sentences are compared when they share one of their rarest terms, with at most this many others for each term.
const RAREST: usize = 3;
const MOST_RIVALS: usize = 50;
const MOST_CONFLICTS: usize = 200;

/// The conflicts as last listed. Callers take turns at it, since one listing can take seconds.
pub(super) type Last = Arc<tokio::sync::Mutex<(Grounds, Vec<Conflict>)>>;

/// All that a listing depends on. A version comes into force with time alone.
#[derive(Default, PartialEq)]
pub(super) struct Grounds {
    revisions: [i64; 2],
    versions: BTreeSet<(DocumentId, u32)>,
}

pub(super) struct Claim {
    statement: Statement,
    /// One document may treat different cases differently, so only claims of different origin are compared.
    origin: String,
    /// That of an experience, which cannot conflict with another queue's.
    queue: Option<String>,
    subject: Terms,
    /// Worked out only for the few claims that share a subject with another.
    stance: OnceLock<Stance>,
}

/// A subject in a few bytes, which rules out most pairs before their terms are compared.
#[derive(Clone, Copy, Default)]
struct Sketch {
    terms: u32,
    /// Each term sets one, which other terms may set too.
    bits: u128,
}

impl Sketch {
    /// A bit that only one of them has stands for at least one term that they do not share.
    fn may_match(self, other: Self) -> bool {
        (self.bits ^ other.bits).count_ones() as f32 <= (1.0 - SAME_SUBJECT) * (self.terms + other.terms) as f32
    }
}

impl Claim {
    pub fn of_hit(hit: &Hit) -> Vec<Self> {
        Self::all(&hit.piece().text, &hit.key.id(), &hit.citation(), hit.key.document.as_str(), None)
    }

    pub fn of_passage(passage: &Passage) -> Vec<Self> {
        Self::all(&passage.text, &passage.id, &passage.citation, &passage.source.document, None)
    }

    pub fn of_experience(experience: &Experience) -> Vec<Self> {
        let (id, summary) = (experience.id.as_str(), &experience.summary);
        let condition = summary.applies_when.as_deref().unwrap_or_default();
        let mut claims = Self::all(&summary.conclusion, id, &summary.question, id, Some(&experience.queue));
        claims.iter_mut().for_each(|claim| claim.subject.extend(Terms::of(condition)));
        claims
    }

    fn all(text: &str, id: &str, citation: &str, origin: &str, queue: Option<&String>) -> Vec<Self> {
        let claim = |sentence: &str| Self {
            statement: Statement { id: id.to_owned(), citation: citation.to_owned(), text: sentence.to_owned() },
            origin: origin.to_owned(),
            queue: queue.cloned(),
            subject: Terms::of(&Stance::subject(sentence)).without_numbers(),
            stance: OnceLock::new(),
        };
        let sentences = text.lines().flat_map(sentences).map(str::trim);
        sentences.map(claim).filter(|claim| claim.subject.iter().count() >= FEWEST_TERMS).collect()
    }

    fn stance(&self) -> &Stance {
        self.stance.get_or_init(|| Stance::of(&self.statement.text))
    }

    fn against(&self, other: &Self) -> Option<Conflict> {
        let may_meet = self.queue.as_ref().zip(other.queue.as_ref()).is_none_or(|(one, other)| one == other);
        if !may_meet || self.origin == other.origin {
            return None;
        }
        let differs_in = self.stance().contradicts(other.stance())?;
        let overlap = self.subject.overlap(&other.subject);
        // An exception narrows a rule by adding words to it.
        let is_exception =
            || overlap < 0.85 && is_condition(&self.statement.text) != is_condition(&other.statement.text);
        if overlap < SAME_SUBJECT || is_exception() {
            return None;
        }
        Some(Conflict { differs_in, first: self.statement.clone(), second: other.statement.clone() })
    }
}

pub(super) fn among(claims: &[Claim]) -> Vec<Conflict> {
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, claim) in claims.iter().enumerate() {
        claim.subject.iter().for_each(|term| holders.entry(term).or_default().push(at));
    }
    let mut sketches = vec![Sketch::default(); claims.len()];
    for (term, all) in holders.values().enumerate() {
        for at in all {
            sketches[*at].terms += 1;
            sketches[*at].bits |= 1 << (term % u128::BITS as usize);
        }
    }
    let (mut conflicts, mut compared) = (Vec::new(), BTreeSet::new());
    for (at, claim) in claims.iter().enumerate() {
        let mut shared: Vec<_> = claim.subject.iter().map(|term| &holders[term]).filter(|all| all.len() > 1).collect();
        shared.sort_by_key(|all| all.len());
        let rivals = shared.iter().take(RAREST).flat_map(|all| all.iter().take(MOST_RIVALS));
        for rival in rivals.filter(|rival| sketches[at].may_match(sketches[**rival])) {
            let pair = (at.min(*rival), at.max(*rival));
            conflicts.extend(claims[pair.0].against(&claims[pair.1]).filter(|_| compared.insert(pair)));
        }
        if conflicts.len() >= MOST_CONFLICTS {
            break;
        }
    }
    conflicts
}

impl Knowledge {
    /// Among everything that agents are given now.
    pub async fn conflicts(&self) -> Result<Vec<Conflict>> {
        self.follow_experiences().await?;
        let mut last = self.last_conflicts.clone().lock_owned().await;
        let now = self.base.clock.now();
        let in_force = reading(&self.shelf, move |shelf| Ok((shelf.revision, shelf.in_force(now).collect::<Vec<_>>())));
        let active = reading(&self.lore, |lore| Ok((lore.revision, lore.active().cloned().collect::<Vec<_>>())));
        let ((shelved, mut hits), (learnt, mut experiences)) = (in_force.await?, active.await?);
        let compare = move || {
            let versions = hits.iter().map(|hit| (hit.key.document.clone(), hit.key.version)).collect();
            let grounds = Grounds { revisions: [shelved, learnt], versions };
            if last.0 != grounds {
                hits.sort_by(|one, other| (&one.document().path, &one.key).cmp(&(&other.document().path, &other.key)));
                experiences.sort_by(|one, other| one.id.cmp(&other.id));
                let concluded = experiences.iter().flat_map(|experience| Claim::of_experience(experience));
                *last = (grounds, among(&concluded.chain(hits.iter().flat_map(Claim::of_hit)).collect::<Vec<_>>()));
            }
            last.1.clone()
        };
        Ok(tokio::task::spawn_blocking(compare).await?)
    }
}

//! Decides whether a question is one that has been asked before.

use std::sync::Arc;

use reach_core::knowledge::{Citation, Experience, ExperienceId, Match, Recalled, Stance};
use reach_core::{Caller, personal};
use reach_search::{Fit, Query, Terms, Vector};
use serde::Serialize;

use super::lore::{Lore, phrasings};
use crate::Result;
use crate::knowledge::{Knowledge, reading};

const CANDIDATES: usize = 12;
/// Two questions with this share of their words in common are one question, unless their stances differ.
const SAME_WORDS: f32 = 0.8;
/// They must also have this likeness, if there is a model.
const ALIKE_MEANING: f32 = 0.725;
/// With this likeness, their words don't matter.
const SAME_MEANING: f32 = 0.9;
/// Short of that, an experience must lead every one that concludes otherwise by this much...
const LEAD: f32 = 0.065;
/// ...and its score and its weighted lead must add up to this. A wide lead says more than a high score does.
const SAME_EVIDENCE: f32 = 1.0;
const LEAD_WEIGHT: f32 = 2.0;
/// An experience with fewer phrasings than this is a poorer guide to its subject, and needs more evidence.
const WELL_KNOWN: f32 = 5.0;
const DOUBT_WEIGHT: f32 = 0.075;
/// What a rival that nobody has taught yet is taken to score, in an empty queue and in a well-stocked one.
/// Without it, the only experience of a queue would have a wide lead on every question.
const UNTAUGHT_RIVAL: (f32, f32) = (0.55, 0.35);
const WELL_STOCKED: usize = 100;
/// How much of its likeness is that of its nearest phrasing. The rest is that of its centre.
const NEAREST_WEIGHT: f32 = 0.3;
const KEYWORD_WEIGHT: f32 = 0.15;
const RELATED_SCORE: f32 = 0.45;
/// Short of that score, it must hold this share of the question's keywords. One word in three or four is chance.
const RELATED_KEYWORDS: f32 = 0.4;
/// Conclusions this alike, in words or in meaning, say the same unless their stances differ.
const SAME_CONCLUSION: f32 = 0.7;

#[derive(Serialize)]
pub struct Recollection {
    #[serde(flatten)]
    pub recalled: Recalled,
    score: f32,
    #[serde(skip)]
    pub experience: Arc<Experience>,
}

/// A question, ready to be compared with others.
pub(super) struct Question {
    query: Arc<Query>,
    terms: Terms,
    stance: Stance,
}

/// How one question stands to another.
#[derive(Clone, Copy)]
pub(super) struct Resemblance {
    closeness: f32,
    is_near: bool,
    differs: bool,
}

impl Resemblance {
    pub fn is_same(self) -> bool {
        self.is_near && !self.differs
    }

    pub fn is_verbatim(self) -> bool {
        self.is_same() && self.closeness > 0.95
    }
}

impl Question {
    /// Personal details are left out as they are in an experience, or an order number would count as a difference.
    pub fn new(text: &str, query: Arc<Query>) -> Self {
        let text = personal::remove(text, &[]);
        Self { query, terms: Terms::of(&text), stance: Stance::of(&text) }
    }

    /// `other` is already anonymous.
    pub fn compare(&self, other: &str, vector: Option<&Vector>) -> Resemblance {
        let (overlap, likeness) = (self.terms.overlap(&Terms::of(other)), self.query.likeness(vector));
        Resemblance {
            closeness: likeness.unwrap_or(overlap),
            is_near: overlap >= SAME_WORDS && likeness.is_none_or(|likeness| likeness >= ALIKE_MEANING)
                || likeness.is_some_and(|likeness| likeness >= SAME_MEANING),
            differs: self.stance.differs(&Stance::of(other)).is_some(),
        }
    }
}

struct Candidate {
    experience: Arc<Experience>,
    fit: Fit,
    score: f32,
    /// One of its phrasings is all but this question.
    is_repeat: bool,
    /// It was asked with the same negations, verbs and numbers.
    agrees: bool,
}

impl Candidate {
    fn weigh(lore: &Lore, question: &Question, experience: Arc<Experience>, fit: Fit) -> Self {
        let all: Vec<_> = phrasings(&experience).map(|text| question.compare(text, lore.vector(text))).collect();
        let nearest = all.iter().map(|one| one.closeness).fold(0.0, f32::max);
        let is_repeat = all.iter().any(|one| one.is_same());
        let is_twisted = all.iter().any(|one| one.is_near && one.differs);
        let agrees = is_repeat || !is_twisted && all.iter().any(|one| !one.differs);
        let likeness = NEAREST_WEIGHT * nearest + (1.0 - NEAREST_WEIGHT) * fit.likeness.unwrap_or(nearest);
        let score = likeness + KEYWORD_WEIGHT * fit.keywords;
        Self { experience, fit, score, is_repeat, agrees }
    }

    fn is_same(&self, lore: &Lore, all: &[Self], untaught_rival: f32) -> bool {
        let mut rivals = all.iter().filter(|other| !conclude_alike(lore, &self.experience, &other.experience));
        if self.is_repeat {
            return rivals.all(|rival| !rival.is_repeat || rival.score < self.score);
        }
        let runner_up = rivals.map(|rival| if rival.is_repeat { f32::INFINITY } else { rival.score });
        let lead = self.score - runner_up.fold(untaught_rival, f32::max);
        let doubt = (WELL_KNOWN / phrasings(&self.experience).count() as f32 - 1.0).max(0.0);
        let evidence = self.score + LEAD_WEIGHT * lead - DOUBT_WEIGHT * doubt;
        self.agrees && self.fit.likeness.is_some() && lead >= LEAD && evidence >= SAME_EVIDENCE
    }

    fn is_related(&self) -> bool {
        self.score >= RELATED_SCORE || self.fit.shares_a_word && self.fit.keywords >= RELATED_KEYWORDS
    }
}

/// People word one conclusion in many ways, and those must not count against each other.
fn conclude_alike(lore: &Lore, one: &Experience, other: &Experience) -> bool {
    let (one, other) = (&one.summary.conclusion, &other.summary.conclusion);
    let cosine = lore.vector(one).zip(lore.vector(other)).map_or(0.0, |(one, other)| one.cosine(other));
    one == other
        || cosine.max(Terms::of(one).overlap(&Terms::of(other))) >= SAME_CONCLUSION
            && Stance::of(one).contradicts(&Stance::of(other)).is_none()
}

fn recall(lore: &Lore, queue: &str, question: &Question, limit: usize) -> Result<Vec<Recollection>> {
    let found = lore.search(queue, &question.query, CANDIDATES.max(limit))?.into_iter();
    let candidates: Vec<_> = found.map(|(experience, fit)| Candidate::weigh(lore, question, experience, fit)).collect();
    let stock = lore.active().filter(|experience| experience.queue == queue).take(WELL_STOCKED).count();
    let untaught_rival = UNTAUGHT_RIVAL.0 + (UNTAUGHT_RIVAL.1 - UNTAUGHT_RIVAL.0) * stock as f32 / WELL_STOCKED as f32;
    let recollect = |candidate: &Candidate| {
        let is_same = candidate.is_same(lore, &candidates, untaught_rival);
        let recalled = candidate.experience.recalled(if is_same { Match::Same } else { Match::Related })?;
        let experience = candidate.experience.clone();
        (is_same || candidate.is_related()).then_some(Recollection { recalled, score: candidate.score, experience })
    };
    let mut found: Vec<Recollection> = candidates.iter().filter_map(recollect).collect();
    let is_same = |one: &Recollection| one.recalled.r#match == Match::Same;
    found.sort_by(|one, other| is_same(other).cmp(&is_same(one)).then(other.score.total_cmp(&one.score)));
    found.truncate(limit);
    Ok(found)
}

impl Knowledge {
    /// Best first.
    pub(in crate::knowledge) async fn recall(
        &self,
        queue: &str,
        text: &str,
        query: &Arc<Query>,
        limit: usize,
    ) -> Result<Vec<Recollection>> {
        self.follow_experiences().await?;
        let (queue, text, query) = (queue.to_owned(), text.to_owned(), query.clone());
        reading(&self.lore, move |lore| recall(lore, &queue, &Question::new(&text, query), limit)).await
    }

    /// For a person to read. No session remembers them.
    pub(crate) async fn similar_experiences(&self, queue: &str, question: &str) -> Result<Vec<Recalled>> {
        let found = self.recall(queue, question, &self.query(question).await, 3).await?;
        Ok(found.into_iter().map(|found| found.recalled).collect())
    }

    /// The experiences that answer this very question. The session remembers them, so that they may be cited.
    pub(crate) async fn same_experiences(&self, caller: &Caller, queue: &str, question: &str) -> Result<Vec<Recalled>> {
        let found = self.recall_same(queue, question).await?;
        self.remember(caller, found.iter().map(|found| found.experience.citation()).collect()).await?;
        Ok(found.into_iter().map(|found| found.recalled).collect())
    }

    /// The cited experience that saved a ticket: a person had to answer this very question once, and now need not.
    pub(crate) async fn ticket_saver(
        &self,
        queue: &str,
        question: &str,
        citations: &[Citation],
    ) -> Result<Option<ExperienceId>> {
        if citations.iter().all(|citation| citation.source.is_some()) {
            return Ok(None);
        }
        let mut same = self.recall_same(queue, question).await?.into_iter().map(|found| found.recalled.id);
        Ok(same.find(|id| citations.iter().any(|citation| citation.id == id.as_str())))
    }

    async fn recall_same(&self, queue: &str, question: &str) -> Result<Vec<Recollection>> {
        let mut found = self.recall(queue, question, &self.query(question).await, 3).await?;
        found.retain(|found| found.recalled.r#match == Match::Same);
        Ok(found)
    }

    /// Whether each of `others` asks what `question` does. The bar is lower than for an agent, since a person looks.
    pub(crate) async fn ask_the_same(&self, question: &str, others: &[&str]) -> Vec<bool> {
        let question = Question::new(question, self.query(&personal::remove(question, &[])).await);
        let mut verdicts = Vec::new();
        let others: Vec<_> = others.iter().map(|other| personal::remove(other, &[])).collect();
        self.embedder.expect_queries(&others).await;
        for other in others {
            let meaning = self.embedder.meaning(&other).await;
            let resemblance = question.compare(&other, meaning.as_ref().map(|meaning| &meaning.vector));
            verdicts.push(!resemblance.differs && (resemblance.is_near || resemblance.closeness >= ALIKE_MEANING));
        }
        verdicts
    }
}

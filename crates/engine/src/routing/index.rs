//! One version of the catalogue, searchable by keywords and by meaning.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use parking_lot::{Mutex, RwLock};
use reach_core::json::plain_text;
use reach_search::{Fit, Index, Meaning, Query};
use regex::Regex;
use serde_json::Value;

use super::embeddings::Embeddings;
use crate::Result;
use crate::models::Embedder;
use crate::tools::{Action, Catalogue};

/// How many of the search's best get a second opinion from the English model.
const SHORTLIST: usize = 50;
/// What the two opinions count for. Together they give the best action about the score that it gets from the search
/// alone, so that it can still be weighed against a passage.
const SEARCH_WEIGHT: f32 = 0.55;
const ENGLISH_WEIGHT: f32 = 1.1;
/// The English model's likeness is about this share of the general one's, which stands in for it on a Chinese action.
const STAND_IN: f32 = 0.7;

pub(super) struct ActionIndex {
    pub catalogue: Arc<Catalogue>,
    /// Those that are described in English come first.
    actions: Vec<Arc<Action>>,
    index: RwLock<Index<usize>>,
    /// Of each action's name and description.
    general: Embeddings,
    pub english: Embeddings,
    /// Whether `index` has taken in the general vectors.
    has_meanings: AtomicBool,
    /// Kept, since finding them takes a search for each action. There is one list with meanings and one without.
    rivals: Mutex<[Option<Rivals>; 2]>,
}

/// Each action, the other that best fits its description, and that fit as a share of its own.
pub(super) type Rivals = Arc<[(String, String, f32)]>;

/// Actions by name with their fit, best first.
pub(super) type Fits<'a> = IndexMap<&'a str, (&'a Action, f32)>;

impl ActionIndex {
    pub fn new(catalogue: Arc<Catalogue>) -> Result<Self> {
        let mut actions: Vec<_> = catalogue.actions().cloned().collect();
        actions.sort_by_cached_key(|action| !is_english(&action.config.description));
        let summary =
            |action: &Arc<Action>| format!("{}: {}", words_of(&action.config.name), action.config.description);
        let summaries: Vec<_> = actions.iter().map(summary).collect();
        let texts = actions.iter().zip(&summaries).map(|(action, summary)| {
            // Twice, since what an action does says more than what it takes.
            let mut text = format!("{summary} {summary}");
            describe_arguments(action.signature.schema(), &mut text);
            text
        });
        let mut index = Index::new()?;
        index.update([], texts.enumerate())?;
        let in_english = actions.partition_point(|action| is_english(&action.config.description));
        Ok(Self {
            has_meanings: actions.is_empty().into(),
            index: RwLock::new(index),
            rivals: Mutex::default(),
            english: Embeddings::of(summaries[..in_english].to_vec()),
            general: Embeddings::of(summaries),
            catalogue,
            actions,
        })
    }

    pub fn has_meanings(&self) -> bool {
        self.has_meanings.load(Ordering::Acquire)
    }

    /// Says whether it embedded any.
    pub async fn embed_some(&self, embedder: &Embedder) -> Result<bool> {
        let has_embedded = self.general.embed_some(embedder).await?;
        if has_embedded && self.general.is_complete() {
            let mut index = self.index.write();
            (0..)
                .map_while(|at| Some((at, self.general.vector(at)?)))
                .for_each(|(at, one)| index.set_vector(&at, &one));
            self.has_meanings.store(true, Ordering::Release);
        }
        Ok(has_embedded)
    }

    /// `english` is what the query means to the English model.
    pub fn search(
        &self,
        query: &Query,
        english: Option<&Meaning>,
        limit: usize,
        admits: impl Fn(&Action) -> bool,
    ) -> Result<Fits<'_>> {
        let english = english.filter(|_| self.english.is_complete());
        let shortlist = english.map_or(limit, |_| limit.max(SHORTLIST));
        let hits = self.index.read().search(query, shortlist, |at| admits(&self.actions[*at]))?;
        let weigh = |(at, fit): (usize, Fit)| {
            let stand_in = fit.likeness.map(|likeness| STAND_IN * likeness);
            let second = english.and_then(|meaning| self.english.likeness(meaning, at).or(stand_in));
            let score = second.map_or(fit.score(), |second| SEARCH_WEIGHT * fit.score() + ENGLISH_WEIGHT * second);
            (self.actions[at].name.as_str(), (&*self.actions[at], score))
        };
        let mut fits: Fits = hits.into_iter().map(weigh).filter(|(_, (_, score))| *score > 0.0).collect();
        fits.sort_by(|_, (_, one), _, (_, other)| other.total_cmp(one));
        fits.truncate(limit);
        Ok(fits)
    }

    pub fn nearest_rivals(&self) -> Result<Rivals> {
        match &mut self.rivals.lock()[usize::from(self.has_meanings())] {
            Some(known) => Ok(known.clone()),
            unknown => Ok(unknown.insert(self.find_rivals()?).clone()),
        }
    }

    fn find_rivals(&self) -> Result<Rivals> {
        let mut rivals = Vec::new();
        for (at, (action, summary)) in self.actions.iter().zip(&self.general.texts).enumerate() {
            let meaning = self.general.vector(at).map(|vector| Meaning { vector, baseline: 0.0 });
            // Names always differ, and customers never say them.
            let words = if action.config.description.is_empty() { summary } else { &action.config.description };
            let mut fits = self.search(&Query::new(words, meaning), None, 2, |_| true)?;
            let own = fits.shift_remove(action.name.as_str()).map(|(_, fit)| fit);
            if let Some((rival, (_, fit))) = fits.into_iter().next() {
                rivals.push((action.name.clone(), rival.to_owned(), own.map_or(1.0, |own| fit / own)));
            }
        }
        Ok(rivals.into())
    }
}

/// An English text may hold a foreign name.
pub(super) fn is_english(text: &str) -> bool {
    let letters = || text.chars().filter(|letter| letter.is_alphabetic());
    letters().filter(|letter| !letter.is_ascii()).count() * 20 <= letters().count()
}

/// `getOrderID` and `get_order_id` are three words each.
fn words_of(name: &str) -> String {
    static HUMP: LazyLock<Regex> = LazyLock::new(|| reach_core::pattern("([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])"));
    HUMP.replace_all(name, "${1}${3} ${2}${4}").replace(['_', '-', '.'], " ")
}

fn describe_arguments(schema: &Value, text: &mut String) {
    for (name, argument) in schema["properties"].as_object().into_iter().flatten() {
        let said = ["title", "description"].into_iter().filter_map(|keyword| argument.get(keyword));
        let said = said.chain(argument["enum"].as_array().into_iter().flatten()).map(plain_text);
        let aliases = argument["x-aliases"].as_object().into_iter().flatten().map(|(alias, _)| alias.into());
        for words in said.chain(aliases).chain([words_of(name).into()]) {
            text.push(' ');
            text.push_str(&words);
        }
        describe_arguments(argument, text);
    }
}

//! Ranks texts by their keywords and their meaning together.

use std::collections::HashMap;
use std::hash::Hash;

use crate::keywords::Keywords;
use crate::terms::{Terms, is_word};
use crate::vector::Vectors;
use crate::{Fit, Meaning, Result, Vector};

/// A text with fewer terms counts as having this many, or a bare heading would be all about any query that names it.
const FEWEST_TERMS: usize = 25;

pub struct Index<K> {
    keywords: Keywords,
    vectors: Vectors,
    keys: Vec<Option<K>>,
    slots: HashMap<K, usize>,
    free: Vec<usize>,
}

pub struct Query {
    pub terms: Terms,
    pub meaning: Option<Meaning>,
}

impl Query {
    pub fn new(text: &str, meaning: Option<Meaning>) -> Self {
        Self { terms: Terms::of(text), meaning }
    }

    pub fn likeness(&self, vector: Option<&Vector>) -> Option<f32> {
        Some(self.meaning.as_ref()?.likeness(vector?))
    }
}

impl<K: Clone + Eq + Hash> Index<K> {
    pub fn new() -> Result<Self> {
        Ok(Self {
            keywords: Keywords::new()?,
            vectors: Vectors::default(),
            keys: Vec::new(),
            slots: HashMap::new(),
            free: Vec::new(),
        })
    }

    /// Removes, then adds or replaces. Each call costs about a millisecond, so make changes in batches.
    pub fn update(
        &mut self,
        removed: impl IntoIterator<Item = K>,
        added: impl IntoIterator<Item = (K, impl AsRef<str>)>,
    ) -> Result<()> {
        removed.into_iter().for_each(|key| self.remove(&key));
        for (key, text) in added {
            self.remove(&key);
            let slot = self.free.pop().unwrap_or_else(|| {
                self.keys.push(None);
                self.keys.len() - 1
            });
            self.keywords.add(slot, text.as_ref())?;
            self.keys[slot] = Some(key.clone());
            self.slots.insert(key, slot);
        }
        self.keywords.commit()
    }

    /// Does nothing if the key has been removed meanwhile.
    pub fn set_vector(&mut self, key: &K, vector: &Vector) {
        if let Some(slot) = self.slots.get(key) {
            self.vectors.set(*slot, vector);
        }
    }

    /// The best `limit` of the keys that `admits` lets through, best first.
    pub fn search(&self, query: &Query, limit: usize, admits: impl Fn(&K) -> bool) -> Result<Vec<(K, Fit)>> {
        let mut fits = vec![Fit::default(); self.keys.len()];
        self.keywords.score(&query.terms, &mut fits)?;
        let mut best: Vec<(&K, Fit)> = Vec::new();
        let likenesses = query.meaning.iter().flat_map(|meaning| self.vectors.likenesses(meaning));
        fits.iter_mut().zip(likenesses).for_each(|(fit, likeness)| fit.likeness = likeness);
        for (key, fit) in self.keys.iter().zip(fits) {
            let Some(key) = key else { continue };
            let to_beat = best.last().filter(|_| best.len() == limit).map_or(0.0, |(_, last)| last.score());
            if fit.score() > to_beat && admits(key) {
                best.insert(best.partition_point(|(_, better)| better.score() >= fit.score()), (key, fit));
                best.truncate(limit);
            }
        }
        Ok(best.into_iter().map(|(key, fit)| (key.clone(), fit)).collect())
    }

    /// Measures a text from elsewhere on this index's scale.
    pub fn fit(&self, query: &Query, text: &str, vector: Option<&Vector>) -> Result<Fit> {
        let terms = Terms::of(text);
        let mut shared = self.keywords.shares(&query.terms)?;
        shared.retain(|(term, _)| terms.contains(term));
        Ok(Fit {
            keywords: shared.iter().map(|(_, share)| share).sum(),
            shares_a_word: shared.iter().any(|(term, _)| is_word(term)),
            likeness: query.likeness(vector),
        })
    }

    /// How much of each text is about the query, from 0 to 1, where [`Fit`] says how much of the query it holds.
    /// It reads the texts, so it is for putting the best few in order.
    pub fn focus(&self, query: &Query, texts: impl Iterator<Item = impl AsRef<str>>) -> Result<Vec<f32>> {
        let rarities = self.keywords.rarities(&query.terms)?;
        let focus = |terms: Terms| {
            let shared: f32 = rarities.iter().filter(|(term, _)| terms.contains(term)).map(|(_, rarity)| rarity).sum();
            shared / terms.iter().count().max(FEWEST_TERMS) as f32
        };
        Ok(texts.map(|text| focus(Terms::of(text.as_ref()))).collect())
    }

    fn remove(&mut self, key: &K) {
        if let Some(slot) = self.slots.remove(key) {
            self.keywords.remove(slot);
            self.vectors.remove(slot);
            self.keys[slot] = None;
            self.free.push(slot);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(index: &Index<u8>, query: &Query) -> Vec<u8> {
        index.search(query, 5, |_| true).unwrap().into_iter().map(|(key, _)| key).collect()
    }

    #[test]
    fn a_replaced_text_is_found_only_by_its_new_words() {
        let mut index = Index::new().unwrap();
        index.update([], [(1, "refunds take a week"), (2, "发票在发货后开具")]).unwrap();
        index.update([2], [(1, "parcels ship daily"), (3, "a refund needs a receipt")]).unwrap();
        assert_eq!(found(&index, &Query::new("refund 发票", None)), [3]);
        assert_eq!(found(&index, &Query::new("shipping", None)), [1]);
    }

    #[test]
    fn a_text_that_is_about_much_else_has_less_focus() {
        let texts = ["发票在发货后开具", "会员积分每年清零，生日当月双倍，兑换礼品不开发票，转赠他人须先实名", "包邮"];
        let mut index = Index::new().unwrap();
        index.update([], texts.into_iter().enumerate()).unwrap();
        let focus = index.focus(&Query::new("发票", None), texts.iter()).unwrap();
        assert!(focus[0] > focus[1] && focus[1] > 0.0 && focus[2] <= 0.0, "{focus:?}");
    }

    #[test]
    fn a_text_does_not_inherit_the_vector_of_the_one_whose_slot_it_takes() {
        let (mut index, vector) = (Index::new().unwrap(), Vector::new(&[1.0, 0.0]));
        let query = Query::new("parcel", Some(Meaning { vector: vector.clone(), baseline: 0.0 }));
        index.update([], [(1, "shipping"), (2, "delivery")]).unwrap();
        index.set_vector(&2, &vector);
        assert_eq!(found(&index, &query), [2]);
        index.update([2], [(3, "invoices")]).unwrap();
        assert_eq!(found(&index, &query), [0; 0]);
    }

    #[test]
    fn meaning_finds_a_text_that_shares_no_word() {
        let mut index = Index::new().unwrap();
        index.update([], [(1, "refunds"), (2, "invoices")]).unwrap();
        index.set_vector(&1, &Vector::new(&[1.0, 0.1]));
        index.set_vector(&2, &Vector::new(&[0.1, 1.0]));
        let meaning = Meaning { vector: Vector::new(&[0.0, 2.0]), baseline: 0.3 };
        assert_eq!(found(&index, &Query::new("发票", Some(meaning))), [2]);
    }
}

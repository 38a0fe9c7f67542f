//! What must be read with a passage, so that nobody quotes half a rule.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::outline::length;
use crate::{Piece, Shape};

/// How many passages either side of a hit are looked through, so that a huge section costs no more than a long one.
const REACH: usize = 200;

static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
    let english = r"except(?:ions?)?|unless|however|exclu(?:ded?|des|ding|sions?)|not (?:apply|eligible|covered|be)|cannot|non-?(?:refund|return)able|ineligible";
    let chinese = "除外|除非|例外|但是|[，。；]但|^但|不适用|不支持|不予|不得|不包括|不在此";
    Regex::new(&format!(r"(?i)(?-u:\b)(?:{english})(?-u:\b)|{chinese}")).expect("the pattern is valid")
});

static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    let english = r"only|must|provided that|as long as|subject to|conditions?|requires?|restrictions?|notes?";
    let chinese = "前提|条件|必须|须|仅限|仅适用|只有|注意|限制";
    Regex::new(&format!(r"(?i)(?-u:\b)(?:{english})(?-u:\b)|{chinese}")).expect("the pattern is valid")
});

/// Why a passage was added to a hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Hit,
    LeadIn,
    Exception,
    Condition,
    Neighbour,
}

#[derive(Debug)]
pub struct Completed {
    /// In the document's order, with `…` where something lies between.
    pub text: String,
    /// The passages in `text`, by their place in the document.
    pub parts: BTreeMap<usize, Reason>,
    /// Whether a lead-in, a condition or an exception did not fit.
    pub is_partial: bool,
}

/// Adds to the passage at `hit` what it needs most, for as long as the text stays within `budget` characters.
pub fn complete(pieces: &[Piece], hit: usize, budget: usize) -> Completed {
    let section = &pieces[hit].section;
    let in_section = |place: &usize| pieces[*place].section == *section;
    let mut nearby: Vec<usize> = (hit.saturating_sub(REACH)..pieces.len().min(hit + REACH)).collect();
    nearby.sort_by_key(|place| place.abs_diff(hit));
    // Other rows of a table are other cases, with conditions of their own.
    nearby
        .retain(|place| !(pieces[hit].shape == Shape::Row && pieces[*place].shape == Shape::Row && in_section(place)));
    let qualifies = |pattern: &Regex, place: usize| {
        let piece = &pieces[place];
        let shared = piece.section.iter().zip(section).take_while(|(one, other)| one == other).count();
        match piece.section.get(shared) {
            // A section such as "Exceptions", beside or under the hit's own or one of those above it.
            Some(heading) => is_bare_label(pattern, heading),
            // The hit's own section, or the opening of one that holds it.
            None => pattern.is_match(&piece.text),
        }
    };

    let mut wanted: Vec<(usize, Reason)> =
        lead_in(pieces, hit).map(|place| (place, Reason::LeadIn)).into_iter().collect();
    for (pattern, reason) in [(&*EXCEPTION, Reason::Exception), (&*CONDITION, Reason::Condition)] {
        for place in nearby.iter().copied().filter(|place| qualifies(pattern, *place)) {
            let whole = lead_in(pieces, place).into_iter().chain([place]).chain(sequel(pieces, place));
            wanted.extend(whole.map(|place| (place, reason)));
        }
    }
    let next_door = nearby.iter().copied().filter(|place| in_section(place) && pieces[hit].shape != Shape::Row);
    wanted.extend(sequel(pieces, hit).chain(next_door.take(7)).map(|place| (place, Reason::Neighbour)));

    let mut parts = BTreeMap::from([(hit, Reason::Hit)]);
    let (mut room, mut is_partial) = (budget.saturating_sub(length(&pieces[hit].text)), false);
    for (place, reason) in wanted {
        // After another section's passage, the hit's own heading may have to be said too.
        let headings = [&pieces[place].section, section].map(|path| path.last().filter(|_| !in_section(&place)));
        let headings: usize = headings.into_iter().flatten().map(|heading| length(heading) + 1).sum();
        let cost = length(&pieces[place].text) + headings + "\n…\n".len();
        match room.checked_sub(cost) {
            _ if parts.contains_key(&place) => {}
            Some(left) => {
                room = left;
                parts.insert(place, reason);
            }
            None => is_partial |= reason != Reason::Neighbour,
        }
    }
    Completed { text: join(pieces, hit, &parts), parts, is_partial }
}

/// Whether `text` narrows a rule instead of stating one.
pub fn is_condition(text: &str) -> bool {
    EXCEPTION.is_match(text) || CONDITION.is_match(text)
}

/// A condition's heading names no subject of its own: "Exceptions", but not "Warranty conditions".
fn is_bare_label(pattern: &Regex, heading: &str) -> bool {
    pattern.is_match(heading) && {
        let rest = CONDITION.replace_all(&EXCEPTION.replace_all(heading, ""), "").to_lowercase();
        let fillers =
            ["and", "general", "important", "情形", "情况", "事项", "条款", "说明", "范围", "适用", "与", "和", "的"];
        let rest = fillers.iter().fold(rest, |rest, filler| rest.replace(filler, ""));
        rest.chars().filter(|letter| letter.is_alphabetic()).count() <= 1
    }
}

/// The passage that opens the list or the paragraph of which `place` is a later part.
fn lead_in(pieces: &[Piece], place: usize) -> Option<usize> {
    let own = &pieces[place];
    let before = (place.saturating_sub(REACH)..place).rev();
    let mut before =
        before.take_while(|at| pieces[*at].section == own.section && pieces[*at].paragraph == own.paragraph);
    match before
        .clone()
        .filter(|at| pieces[*at].shape == Shape::Items)
        .last()
        .or((own.shape == Shape::Items).then_some(place))
    {
        Some(first_items) => before.find(|at| *at < first_items),
        None => before.last(),
    }
}

/// The rest of the list or the paragraph that `place` is in.
fn sequel(pieces: &[Piece], place: usize) -> impl Iterator<Item = usize> {
    let own = &pieces[place];
    let after = place + 1..pieces.len().min(place + REACH);
    after.take_while(move |at| pieces[*at].section == own.section && pieces[*at].paragraph == own.paragraph)
}

fn join(pieces: &[Piece], hit: usize, parts: &BTreeMap<usize, Reason>) -> String {
    let mut text = String::new();
    let mut last: Option<usize> = None;
    for &place in parts.keys() {
        let piece = &pieces[place];
        text.push_str(match last {
            None => "",
            Some(last) if last + 1 < place => "\n…\n",
            Some(_) if piece.shape != Shape::Continuation => "\n",
            Some(_) if text.ends_with(|letter: char| letter.is_ascii()) => " ",
            Some(_) => "",
        });
        if let Some(heading) = piece.section.last().filter(|_| piece.section != pieces[last.unwrap_or(hit)].section) {
            text.extend([heading, "\n"]);
        }
        text.push_str(&piece.text);
        last = Some(place);
    }
    text
}

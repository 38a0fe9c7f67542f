//! What every comparison of texts starts from.

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

/// The same text whatever its case, its width and its invisible characters. Control characters become spaces.
pub fn fold(text: &str) -> String {
    let is_invisible = |letter: &char| matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    let letters = text.chars().filter(|letter| !is_invisible(letter)).nfkc().flat_map(char::to_lowercase);
    letters.map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

/// Compiles a pattern of the program's own, and panics if it is wrong.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

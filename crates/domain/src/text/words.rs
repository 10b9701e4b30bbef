//! Turns text into search terms: without case or accents, stemmed, and Chinese or Japanese in pairs of characters.

use std::hash::BuildHasher;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxBuildHasher, FxHashMap};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The hash of a stem.
pub type Term = u64;

const FILLER: &[&str] = &[
    "a", "an", "and", "are", "be", "can", "do", "does", "for", "how", "i", "in", "is", "it", "of", "on", "or",
    "should", "the", "to", "we", "what", "when", "which", "with",
];

/// Remembers the words that it has seen, since stemming costs ten times a lookup.
#[derive(Default)]
pub struct Terms {
    seen: FxHashMap<Box<str>, Term>,
}

impl Terms {
    pub fn each(&mut self, text: &str, mut found: impl FnMut(Term)) {
        for word in words(text) {
            if word.is_ascii() || !word.contains(is_ideograph) {
                found(self.term(word));
                continue;
            }
            word.split(is_ideograph).filter(|part| !part.is_empty()).for_each(|part| found(self.term(part)));
            for run in word.split(|letter| !is_ideograph(letter)) {
                run.chars().for_each(|letter| found(FxBuildHasher.hash_one(letter)));
                run.chars().zip(run.chars().skip(1)).for_each(|pair| found(FxBuildHasher.hash_one(pair)));
            }
        }
    }

    /// The distinct terms of a question, without its filler words unless it has no others.
    pub fn of_query(query: &str) -> Vec<Term> {
        let (mut reader, mut terms) = (Self::default(), Vec::new());
        for word in words(query).filter(|word| !FILLER.iter().any(|filler| filler.eq_ignore_ascii_case(word))) {
            reader.each(word, |term| terms.push(term));
        }
        if terms.is_empty() {
            reader.each(query, |term| terms.push(term));
        }
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    fn term(&mut self, word: &str) -> Term {
        if let Some(term) = self.seen.get(word) {
            return *term;
        }
        let plain: String = word.nfkd().filter(|letter| !is_combining_mark(*letter)).collect();
        let term = FxBuildHasher.hash_one(Stemmer::create(Algorithm::English).stem(&plain.to_lowercase()));
        self.seen.insert(word.into(), term);
        term
    }
}

/// `c++` and `c#` keep their signs.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let in_word = |letter: char| {
        letter.is_alphanumeric() || matches!(letter, '+' | '#') || (!letter.is_ascii() && is_combining_mark(letter))
    };
    text.split(move |letter| !in_word(letter))
        .map(|word| word.trim_start_matches(['+', '#']))
        .filter(|word| !word.is_empty())
}

/// Scripts that are written without spaces.
fn is_ideograph(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(query: &str, text: &str) -> bool {
        let mut terms = Vec::new();
        Terms::default().each(text, |term| terms.push(term));
        Terms::of_query(query).iter().all(|term| terms.contains(term))
    }

    #[test]
    fn words_are_found_as_people_type_them() {
        assert!(finds("how should I log", "Logging goes here"));
        assert!(finds("securite", "Sécurité d'abord"));
        assert!(finds("日志", "不要在日志中写密钥"));
        assert!(finds("c++", "Modern C++ only"));
        assert!(!finds("c++", "Plain C only"));
    }
}

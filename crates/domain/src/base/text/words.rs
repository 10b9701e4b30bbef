//! Turns text into search terms: without case or accents, stemmed, with identifiers in their parts, and scripts that
//! have no spaces in pairs of characters.
//!
//! Memory's index stores these terms, so a change to them needs a migration that indexes again.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::lexicon;

const MAX_TERM_BYTES: usize = 48;

/// Letters and digits only, but for the signs of `c++` and `c#`, or one emoji.
#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    pub text: Box<str>,
    /// Whether it says too little to search for, beside other terms.
    pub is_filler: bool,
    /// In lower case, with its accents and its ending. Empty for what is no single word.
    pub(crate) word: Box<str>,
}

impl Term {
    fn new(text: impl Into<Box<str>>, is_filler: bool) -> Self {
        Self { text: text.into(), is_filler, word: Box::default() }
    }
}

/// Remembers the words that it has seen, since stemming costs ten times a lookup.
#[derive(Default)]
pub struct Terms {
    seen: FxHashMap<Box<str>, Box<[Term]>>,
}

impl Terms {
    /// In the order of the text.
    pub fn each(&mut self, text: &str, mut found: impl FnMut(&Term)) {
        let in_word = |letter: char| is_letter(letter) || is_emoji(letter) || "+#_-.".contains(letter);
        for word in text
            .split(|letter| !in_word(letter))
            .map(|word| word.trim_matches(['_', '-', '.']))
            .filter(|word| !word.is_empty())
        {
            match self.seen.get(word) {
                Some(terms) => terms.iter().for_each(&mut found),
                None => {
                    self.seen.entry(word.into()).or_insert(of_word(word).as_slice().into()).iter().for_each(&mut found)
                }
            }
        }
    }

    /// The distinct terms of a text, in order, without its filler unless it has nothing else.
    pub fn telling(&mut self, text: &str) -> Vec<Box<str>> {
        let mut terms = Vec::new();
        let mut known = rustc_hash::FxHashSet::default();
        self.each(text, |term| terms.push(term.clone()));
        let has_more = terms.iter().any(|term| !term.is_filler);
        terms.retain(|term| !(has_more && term.is_filler) && known.insert(term.text.clone()));
        terms.into_iter().map(|term| term.text).collect()
    }
}

/// The parts of `userId`, `user_id` or `user-id`, and then all of it, so that each spelling finds the others.
fn of_word(word: &str) -> Vec<Term> {
    let letters: Vec<char> = if word.is_ascii() { word.chars().collect() } else { word.nfkc().collect() };
    let mut terms = Vec::new();
    let mut whole: Vec<String> = Vec::new();
    for run in letters.chunk_by(|left, right| WritingSystem::of(*left) == WritingSystem::of(*right)) {
        match run.first().map(|letter| WritingSystem::of(*letter)) {
            Some(WritingSystem::Unspaced) => terms.extend(of_unspaced(run)),
            Some(WritingSystem::Emoji) => terms.extend(run.iter().map(|it| Term::new(it.to_string(), false))),
            Some(WritingSystem::Spaced) => {
                for part in parts(run) {
                    let word = part.iter().take(MAX_TERM_BYTES).flat_map(|letter| letter.to_lowercase()).collect();
                    let part = plain(part);
                    terms.push(Term { word, ..stemmed(&part) });
                    whole.push(part);
                }
            }
            Some(WritingSystem::Sign) => {
                let signs: String = run.iter().take_while(|sign| "+#".contains(**sign)).collect();
                let is_language = whole.last().is_some_and(|it| it.len() == 1) && ["++", "#"].contains(&signs.as_str());
                if let Some(letter) = terms.last_mut().filter(|_| is_language) {
                    *letter = Term::new(format!("{}{signs}", letter.text), false);
                    whole.clear();
                }
            }
            None => {}
        }
    }
    terms.extend((whole.len() > 1).then(|| stemmed(&whole.concat())));
    terms.retain(|term| !term.text.is_empty());
    terms
}

/// Splits `parseHTTPRequest` before `HTTP` and `Request`, and leaves `URLs` whole.
fn parts(run: &[char]) -> impl Iterator<Item = &[char]> {
    let starts_part = move |at: &usize| match run.get(at - 1..) {
        Some([before, this, ..]) if before.is_lowercase() => this.is_uppercase(),
        Some([before, this, next, after, ..]) => {
            before.is_uppercase() && this.is_uppercase() && next.is_lowercase() && after.is_lowercase()
        }
        _ => false,
    };
    let ends = (1..run.len()).filter(starts_part).chain([run.len()]);
    ends.scan(0, |start, end| run.get(std::mem::replace(start, end)..end))
}

fn of_unspaced(run: &[char]) -> impl Iterator<Item = Term> {
    let term = |letters: &[char], is_filler| Term::new(letters.iter().collect::<String>(), is_filler);
    let pairs = run.windows(2).map(move |pair| term(pair, lexicon::is_filler(&pair.iter().collect::<String>())));
    // A character is a word by itself when it stands between those that only make the sentence.
    let words = run.chunk_by(|left, right| !lexicon::is_particle(*left) && !lexicon::is_particle(*right));
    pairs.chain(words.flat_map(move |word| {
        word.iter().map(move |letter| term(&[*letter], word.len() > 1 || lexicon::is_particle(*letter)))
    }))
}

pub(super) fn plain(letters: &[char]) -> String {
    if letters.iter().all(char::is_ascii) {
        return letters.iter().map(char::to_ascii_lowercase).collect();
    }
    let unaccented = letters.iter().copied().nfd().filter(|letter| !matches!(letter, '\u{300}'..='\u{36F}'));
    let plain: String = unaccented.flat_map(char::to_lowercase).collect();
    let odd = [('ß', "ss"), ('æ', "ae"), ('œ', "oe"), ('ø', "o"), ('ł', "l"), ('đ', "d"), ('ı', "i")];
    if plain.is_ascii() {
        plain
    } else {
        odd.into_iter().fold(plain, |word, (letter, spelt)| word.replace(letter, spelt))
    }
}

fn stemmed(word: &str) -> Term {
    let word = word.split_at(word.floor_char_boundary(MAX_TERM_BYTES)).0;
    let stem = Stemmer::create(Algorithm::English).stem(lexicon::base_form(word));
    Term::new(stem, lexicon::is_filler(word))
}

#[derive(PartialEq)]
enum WritingSystem {
    Spaced,
    /// Chinese, Japanese and Thai, and Korean, which joins its particles to the word.
    Unspaced,
    Emoji,
    Sign,
}

impl WritingSystem {
    fn of(letter: char) -> Self {
        match letter {
            _ if is_emoji(letter) => Self::Emoji,
            _ if !is_letter(letter) => Self::Sign,
            '\u{E00}'..='\u{E7F}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' => {
                Self::Unspaced
            }
            _ => Self::Spaced,
        }
    }
}

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || (!letter.is_ascii() && letter != '\u{FE0F}' && is_combining_mark(letter))
}

fn is_emoji(letter: char) -> bool {
    matches!(letter, '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1FAFF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(query: &str, text: &str) -> bool {
        let mut reader = Terms::default();
        let mut terms = Vec::new();
        reader.each(text, |term| terms.push(term.text.clone()));
        let wanted = reader.telling(query);
        !wanted.is_empty() && wanted.iter().all(|term| terms.contains(term))
    }

    #[test]
    fn words_are_found_as_people_type_them() {
        for (query, text) in [
            ("how should I log", "Logging goes here"),
            ("securite", "Sécurité d'abord"),
            ("lodz soren oeuvre", "Łódź, Søren, œuvre"),
            ("日志", "不要在日志中写密钥"),
            ("钥", "不要写密钥"),
            ("redis", "缓存用Redis。"),
            ("c++", "Modern C++17 only"),
            ("user_id", "the userId column"),
            ("http request", "parseHTTPRequest"),
            ("frontend", "the front-end"),
            ("src/app.ts", "See ./src/app.ts."),
            ("who chose the db", "We choose databases by vote"),
            ("AND", "this and that"),
            ("🚀", "shipped🚀"),
        ] {
            assert!(finds(query, text), "{query} in {text}");
        }
        assert!(!finds("c++", "Plain C only") && !finds("c#", "C++ only"));
    }
}

//! What a write does to a file: the text that results, and the lines that it adds and removes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Change, OverLimit, Replacement};

const MAX_RESULT: usize = 8 << 20;
/// Each replacement searches the whole file.
const MAX_WORK: usize = 1 << 29;

#[derive(Debug)]
pub(super) struct Edit {
    pub(super) before: String,
    pub(super) after: String,
    /// Runs of whole lines, as bytes of `after`.
    pub(super) added: Vec<Range<usize>>,
    /// The same, of `before`.
    pub(super) removed: Vec<Range<usize>>,
}

impl Edit {
    /// `current` is the file's text, if it has one that can be read. Gives `None` when the result is not known.
    pub(super) fn of(change: &Change, current: Option<&str>) -> Result<Option<Self>, OverLimit> {
        let before = current.unwrap_or_default().to_owned();
        Ok(Some(match change {
            Change::Unknown | Change::CopyOf(_) => return Ok(None),
            Change::Replace(text) => Self::between(before, unix(text)),
            Change::Append(text) => Self::between(before.clone(), before + &unix(text)),
            Change::Edit(replacements) => match apply(&before, replacements)? {
                Some(after) => Self::between(before, after),
                // The file is not as the agent thinks. Judge the fragments by themselves.
                None => {
                    let side = |text: fn(&Replacement) -> &str| {
                        replacements.iter().map(|it| unix(text(it))).collect::<Vec<_>>().join("\n")
                    };
                    Self::between(side(|it| &it.old), side(|it| &it.new))
                }
            },
        }))
    }

    /// A line is added if the new text has more of it than the old. So a line that only moves is not, and the cost is
    /// linear, which that of a shortest diff is not.
    pub(super) fn between(before: String, after: String) -> Self {
        let (old, new) = (lines(&before), lines(&after));
        let same = |(old, new): &(&Line<'_>, &Line<'_>)| old.1 == new.1;
        let head = old.iter().zip(&new).take_while(same).count();
        let (old, new) = (old.split_at(head).1, new.split_at(head).1);
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(same).count();
        let (old, new) = (old.split_at(old.len() - tail).0, new.split_at(new.len() - tail).0);
        let (added, removed) = (surplus(new, old), surplus(old, new));
        Self { before, after, added, removed }
    }

    /// Each run of added lines, with its offset in `after`.
    pub(super) fn added(&self) -> impl Iterator<Item = (usize, &str)> {
        self.added.iter().filter_map(|run| Some((run.start, self.after.get(run.clone())?)))
    }

    pub(super) fn removed(&self) -> impl Iterator<Item = (usize, &str)> {
        self.removed.iter().filter_map(|run| Some((run.start, self.before.get(run.clone())?)))
    }
}

fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}

fn apply(before: &str, replacements: &[Replacement]) -> Result<Option<String>, OverLimit> {
    let (mut text, mut work) = (before.to_owned(), 0);
    for replacement in replacements {
        let (old, new) = (unix(&replacement.old), unix(&replacement.new));
        let count = if old.is_empty() {
            1
        } else {
            text.matches(&old).take(if replacement.all { usize::MAX } else { 1 }).count()
        };
        work += text.len();
        if work > MAX_WORK || text.len() + count * new.len() > MAX_RESULT {
            return Err(OverLimit::new("the edit has too many parts, or makes too large a file"));
        }
        match count {
            0 => return Ok(None),
            _ if old.is_empty() => {
                text += &format!("{}{new}", if text.is_empty() || text.ends_with('\n') { "" } else { "\n" })
            }
            _ => text = text.replacen(&old, &new, count),
        }
    }
    Ok(Some(text))
}

/// Its bytes with the line's end, and its text without.
type Line<'a> = (Range<usize>, &'a str);

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut end = 0;
    let line = |line| {
        let line: &str = line;
        end += line.len();
        (end - line.len()..end, line.trim_end_matches('\n'))
    };
    text.split_inclusive('\n').map(line).collect()
}

fn surplus(these: &[Line<'_>], others: &[Line<'_>]) -> Vec<Range<usize>> {
    let mut spare: FxHashMap<&str, usize> = FxHashMap::default();
    others.iter().for_each(|(_, text)| *spare.entry(text).or_default() += 1);
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (bytes, text) in these {
        let last = runs.last_mut().filter(|run| run.end == bytes.start);
        // A blank line or a lone bracket inside new text belongs to it, though the old text has one too.
        let is_filler = last.is_some() && text.trim().len() < 3;
        match (spare.get_mut(text).filter(|left| **left > 0 && !is_filler), last) {
            (Some(left), _) => *left -= 1,
            (None, Some(run)) => run.end = bytes.end,
            (None, None) => runs.push(bytes.clone()),
        }
    }
    runs
}

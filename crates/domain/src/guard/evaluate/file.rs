//! The conditions about a file and its text.

use rustc_hash::FxHashMap;

use super::{Evaluation, Seen, Subject, Trial, takes_tree};
use crate::guard::edit::Edit;
use crate::guard::effect::File;
use crate::guard::shell::UNKNOWN;
use crate::guard::{ActionKind, Change, CodeRule, Condition, FileOperation, OverLimit, Truth};
use crate::secrets;

const MAX_CODE_BYTES: usize = 512 << 10;

impl Evaluation<'_> {
    /// Gives `None`, which is unknown, for an effect that has no file.
    pub(super) fn about_file(&self, condition: &Condition, trial: &Trial<'_>) -> Option<Seen> {
        let (subject, layout) = (trial.subject, self.case.layout);
        let path = subject.effect.file().map_or("", |file| &file.path);
        let in_edit = |find: &dyn Fn(&Edit) -> Option<String>| Some(Seen::found(find(self.edit(subject)?)));
        match condition {
            Condition::Content(regexes) => {
                return in_edit(&|edit| {
                    edit.added()
                        .find_map(|(start, text)| Some(line_at(&edit.after, start + self.search(regexes, text)?)))
                });
            }
            Condition::Removes(regexes) => {
                return in_edit(&|edit| {
                    edit.removed()
                        .find_map(|(start, text)| Some(line_at(&edit.before, start + self.search(regexes, text)?)))
                });
            }
            Condition::Secret => {
                // In the whole text, since the header of a key may be an old line.
                let is_added = |edit: &Edit, secret: &secrets::Secret| {
                    edit.added.iter().any(|run| run.start < secret.bytes.end && secret.bytes.start < run.end)
                };
                return in_edit(&|edit| {
                    let secret = secrets::find(&edit.after, layout.inside(path).unwrap_or(path))
                        .into_iter()
                        .find(|secret| is_added(edit, secret))?;
                    Some(line_at(&edit.after, secret.bytes.start))
                });
            }
            _ => {}
        }
        let file = subject.effect.file()?;
        let is_known = !file.path.contains(UNKNOWN);
        Some(match condition {
            Condition::Path { reads: false, .. } if matches!(file.operation, FileOperation::Read { .. }) => {
                Truth::Unknown.into()
            }
            Condition::Path { paths, .. } => paths.cover(path, takes_tree(file), &trial.base, layout).into(),
            Condition::Zone(zones) => {
                let zone = layout.zone(path)?;
                Seen::saw(zones.contains(&zone), Condition::Zone(vec![zone]).describe())
            }
            Condition::Recursive => file.recursive.into(),
            Condition::Shown => (file.operation == FileOperation::Read { shown: true }).into(),
            Condition::Protected => {
                // A write goes through a symlink, and a delete does not.
                let target = || {
                    self.case
                        .facts
                        .real_path(path)
                        .filter(|real| real != path && file.operation != FileOperation::Delete)
                };
                let protects = |path: &str| (self.case.protects)(path, takes_tree(file));
                (protects(path) || target().is_some_and(|real| protects(&real))).into()
            }
            Condition::Tracked if is_known => self.case.facts.is_tracked(path).into(),
            Condition::FileHas(regexes) if is_known => match self.text(subject, file) {
                Some(text) => Seen::found(self.search(regexes, text).map(|offset| line_at(text, offset))),
                None => self.case.facts.exists(path).filter(|exists| !exists).into(),
            },
            Condition::Code(rules) if self.code.reads(path) => {
                let edit = self.edit(subject)?;
                if edit.after.len() > MAX_CODE_BYTES {
                    self.within_limit::<()>(Err(OverLimit::new(format!(
                        "the code is larger than {} KiB",
                        MAX_CODE_BYTES >> 10
                    ))))?;
                }
                Seen::found(
                    rules
                        .iter()
                        .find_map(|rule| self.new_match(rule, path, edit))
                        .map(|offset| line_at(&edit.after, offset)),
                )
            }
            _ => return None,
        })
    }

    fn text<'s>(&self, subject: &'s Subject<'_>, file: &File) -> Option<&'s str> {
        subject.text.get_or_init(|| self.case.facts.text(&file.path)).as_deref()
    }

    fn edit<'s>(&self, subject: &'s Subject<'_>) -> Option<&'s Edit> {
        let make = || match (subject.effect.file(), &self.case.action.kind) {
            (Some(file), _) => match &file.operation {
                FileOperation::Write(Change::CopyOf(source)) => Some(Edit::between(
                    self.text(subject, file).unwrap_or_default().to_owned(),
                    self.case.facts.text(source)?,
                )),
                FileOperation::Write(change) => self.within_limit(Edit::of(change, self.text(subject, file)))?,
                FileOperation::Delete => Some(Edit::between(self.text(subject, file)?.to_owned(), String::new())),
                FileOperation::Read { .. } => None,
            },
            // Some clients do not say what the agent replied.
            (None, ActionKind::Prompt(text) | ActionKind::Stop(text)) if !text.is_empty() => {
                Some(Edit::between(String::new(), text.clone()))
            }
            (None, _) => None,
        };
        subject.edit.get_or_init(make).as_ref()
    }

    /// The offset of a match that the file did not have before.
    fn new_match(&self, rule: &CodeRule, path: &str, edit: &Edit) -> Option<usize> {
        if edit.added.is_empty() && edit.removed.is_empty() {
            return None;
        }
        let mut now = self.code.find(rule, path, &edit.after);
        let before = if now.is_empty() || edit.before.is_empty() {
            Vec::new()
        } else {
            self.code.find(rule, path, &edit.before)
        };
        let plain = |text: &str, bytes: &std::ops::Range<usize>| {
            text.get(bytes.clone()).unwrap_or_default().split_whitespace().take(200).collect::<String>()
        };
        let mut old: FxHashMap<String, usize> = FxHashMap::default();
        before.iter().for_each(|bytes| *old.entry(plain(&edit.before, bytes)).or_default() += 1);

        let starts_on_new_line = |start: usize| {
            edit.added.get(edit.added.partition_point(|run| run.end <= start)).is_some_and(|run| run.contains(&start))
        };
        let has_more = now.len() > before.len();
        // Old matches are paired with those on old lines first, so that the one left over is the one that was written.
        now.sort_by_key(|bytes| starts_on_new_line(bytes.start));
        now.retain(|bytes| {
            old.get_mut(&plain(&edit.after, bytes)).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
        // An edit inside an old match changes its text, and does not make it new.
        let on_new_line = now.iter().find(|bytes| starts_on_new_line(bytes.start));
        on_new_line.or(now.first().filter(|_| has_more)).map(|bytes| bytes.start)
    }
}

/// `12: the line`, redacted. The text around it is redacted with it, since a private key spans lines.
fn line_at(text: &str, offset: usize) -> String {
    let offset = text.floor_char_boundary(offset);
    let number = text.split_at(offset).0.matches('\n').count();
    let start = text.floor_char_boundary(offset.saturating_sub(8192));
    let near = text.get(start..text.floor_char_boundary(offset + 8192)).unwrap_or_default();
    let above = near.split_at(offset - start).0.matches('\n').count();
    format!(
        "{}: {}",
        number + 1,
        crate::text::clip(secrets::redact(near).split('\n').nth(above).unwrap_or_default().trim(), 200)
    )
}

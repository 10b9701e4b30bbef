//! Tries a guard on one effect, and notes each condition with what it saw.

mod call;
mod file;

use std::cell::{OnceCell, RefCell};

use super::edit::Edit;
use super::effect::Effect;
use super::engine::Case;
use super::layout::under;
use super::regex::Regex;
use super::{CodeMatcher, Condition, Deed, FileOperation, Guard, OverLimit, Step, Trail, Truth, paths};
use crate::rules::Rule;
use crate::secrets;

/// The facts of one action, each fetched at most once.
pub(super) struct Evaluation<'a> {
    case: &'a Case<'a>,
    code: &'a dyn CodeMatcher,
    history: OnceCell<Option<Vec<Deed>>>,
    free_memory: OnceCell<Option<u64>>,
    answers: RefCell<Vec<(String, Option<bool>)>>,
    limit: OnceCell<OverLimit>,
}

/// An effect, and the facts of its file.
pub(super) struct Subject<'a> {
    effect: &'a Effect,
    text: OnceCell<Option<String>>,
    edit: OnceCell<Option<Edit>>,
}

impl<'a> Subject<'a> {
    pub(super) fn new(effect: &'a Effect) -> Self {
        Self { effect, text: OnceCell::new(), edit: OnceCell::new() }
    }
}

/// One guard on one effect.
pub(super) struct Trial<'a> {
    pub(super) result: Truth,
    subject: &'a Subject<'a>,
    /// The absolute folder at which the rule's globs start.
    base: String,
    notes: Vec<Note<'a>>,
}

struct Note<'a> {
    depth: usize,
    condition: &'a Condition,
    seen: Seen,
}

/// A condition's result, with what it saw where the effect itself does not say that.
struct Seen {
    result: Truth,
    saw: Option<String>,
}

impl Seen {
    fn unknown(why: &str) -> Self {
        Self::saw(Truth::Unknown, why)
    }

    fn saw(result: impl Into<Truth>, what: impl Into<String>) -> Self {
        Self { result: result.into(), saw: Some(what.into()) }
    }

    /// True if something was found.
    fn found(what: Option<String>) -> Self {
        Self { result: what.is_some().into(), saw: what }
    }
}

impl<T: Into<Truth>> From<T> for Seen {
    fn from(result: T) -> Self {
        Self { result: result.into(), saw: None }
    }
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(case: &'a Case<'a>, code: &'a dyn CodeMatcher) -> Self {
        Self {
            case,
            code,
            history: OnceCell::new(),
            free_memory: OnceCell::new(),
            answers: RefCell::default(),
            limit: OnceCell::new(),
        }
    }

    pub(super) fn limit(&self) -> Option<OverLimit> {
        self.limit.get().cloned()
    }

    /// The first trial that fires, or else the one that came closest, if any came close at all.
    pub(super) fn closest(&self, rule: &Rule, guard: &'a Guard, subjects: &'a [Subject<'a>]) -> Option<Trial<'a>> {
        let base = self.case.layout.resolve(&self.case.layout.root, &rule.origin.folder);
        let (mut best, mut best_score) = (None, 0);
        for subject in subjects.iter().filter(|subject| self.covers(rule, &base, subject.effect)) {
            let mut trial = Trial { result: Truth::Unknown, subject, base: base.clone(), notes: Vec::new() };
            trial.result = self.test(&guard.when, 0, &mut trial);
            if trial.result == Truth::True {
                return Some(trial);
            }
            let is_telling = |it: &Condition| {
                !matches!(it, Condition::Effect(_) | Condition::Not(_) | Condition::Shown | Condition::Recursive)
            };
            let score =
                trial.notes.iter().filter(|it| it.seen.result == Truth::True && is_telling(it.condition)).count()
                    + usize::from(
                        trial.notes.iter().any(|it| it.seen.result == Truth::Unknown && it.seen.saw.is_some()),
                    );
            if score > best_score {
                (best, best_score) = (Some(trial), score);
            }
        }
        best
    }

    fn covers(&self, rule: &Rule, base: &str, effect: &Effect) -> bool {
        let (globs, is_nested) = (&rule.metadata.apply_to, !rule.origin.folder.is_empty());
        match effect.file() {
            Some(file) if globs.is_empty() => !is_nested || under(&file.path, base).is_some(),
            Some(file) => under(&file.path, base).is_some() && paths::covers(globs, &file.path, takes_tree(file), base),
            None => !is_nested || under(self.cwd(effect), base).is_some(),
        }
    }

    fn cwd<'e>(&'e self, effect: &'e Effect) -> &'e str {
        effect.command.as_ref().map_or(&self.case.action.cwd, |command| &command.setting.cwd)
    }

    fn test(&self, condition: &'a Condition, depth: usize, trial: &mut Trial<'a>) -> Truth {
        let place = trial.notes.len();
        trial.notes.push(Note { depth, condition, seen: Truth::Unknown.into() });
        let seen = match condition {
            Condition::All(inner) => {
                let mut result = Truth::True;
                for condition in inner {
                    // The judge is asked only when its yes would decide.
                    if result == Truth::False || (result == Truth::Unknown && condition.asks_judge()) {
                        break;
                    }
                    result = result.min(self.test(condition, depth + 1, trial));
                }
                result.into()
            }
            Condition::Any(inner) => {
                let mut result = Truth::False;
                for condition in inner {
                    result = result.max(self.test(condition, depth + 1, trial));
                    if result == Truth::True {
                        break;
                    }
                }
                result.into()
            }
            Condition::Not(inner) => self.test(inner, depth + 1, trial).negated().into(),
            leaf => {
                self.about_call(leaf, trial).or_else(|| self.about_file(leaf, trial)).unwrap_or(Truth::Unknown.into())
            }
        };
        let result = seen.result;
        if let Some(note) = trial.notes.get_mut(place) {
            note.seen = seen;
        }
        result
    }

    /// An offset in a match of any of `regexes`.
    fn search(&self, regexes: &[Regex], text: &str) -> Option<usize> {
        // Once one search is over the limit the answer is "ask", and the others need not be paid for.
        let mut regexes = regexes.iter().take_while(|_| self.limit.get().is_none());
        regexes.find_map(|regex| self.within_limit(regex.find(text))?)
    }

    fn within_limit<T>(&self, result: Result<T, OverLimit>) -> Option<T> {
        result.map_err(|limit| self.limit.set(limit)).ok()
    }

    fn describe(&self, effect: &Effect) -> String {
        let text = match (effect.file(), &effect.command) {
            (Some(file), command) => {
                let cause = command.as_ref().map(|command| format!(" ({command})")).unwrap_or_default();
                format!("{} {}{cause}", file.operation.verb(), self.case.layout.display(&file.path))
            }
            (None, Some(command)) => command.to_string(),
            (None, None) => self.case.action.summary(),
        };
        secrets::excerpt(&text, 300)
    }

    pub(super) fn evidence(&self, trial: &Trial<'_>) -> String {
        let is_text = |it: &Condition| {
            matches!(it, Condition::Content(_) | Condition::Removes(_) | Condition::Code(_) | Condition::Secret)
        };
        let line = trial
            .notes
            .iter()
            .filter(|it| is_text(it.condition) && it.seen.result == Truth::True)
            .find_map(|it| it.seen.saw.as_ref());
        match (trial.subject.effect.file(), line) {
            (Some(file), Some(line)) => {
                secrets::excerpt(&format!("{}:{line}", self.case.layout.display(&file.path)), 400)
            }
            (None, Some(line)) => line.split_once(": ").map_or(line.as_str(), |(_, text)| text).to_owned(),
            (_, None) => self.describe(trial.subject.effect),
        }
    }

    pub(super) fn trail(&self, rule: &Rule, guard: &Guard, trial: &Trial<'_>) -> Trail {
        let effect = self.describe(trial.subject.effect);
        let step = |note: &Note<'_>| {
            let saw = match (&note.seen.saw, note.condition) {
                (Some(saw), _) => secrets::excerpt(saw, 300),
                (None, Condition::All(_) | Condition::Any(_) | Condition::Not(_)) => String::new(),
                (None, leaf) => secrets::excerpt(&self.plain_view(leaf, trial.subject.effect), 300),
            };
            Step {
                depth: note.depth,
                condition: secrets::excerpt(&note.condition.describe(), 300),
                result: note.seen.result,
                saw,
            }
        };
        let steps = trial.notes.iter().take(100).map(step).collect();
        Trail {
            rule: rule.id().to_string(),
            path: rule.origin.path.clone(),
            line: guard.line,
            effect,
            result: trial.result,
            steps,
        }
    }

    /// The part of the effect that a condition looks at. It is put into words only for a trail.
    fn plain_view(&self, condition: &Condition, effect: &Effect) -> String {
        let (layout, command) = (self.case.layout, effect.command.as_deref());
        let list = |commands: &[std::rc::Rc<super::shell::Command>]| {
            commands.iter().take(8).map(|it| it.program.as_str()).collect::<Vec<_>>().join(", ")
        };
        let view = match (condition, command, effect.file()) {
            (Condition::Tool(_), ..) => self.case.action.tool.clone(),
            (Condition::Effect(_), _, file) => {
                file.map_or(if command.is_some() { "run" } else { "a call" }, |it| it.operation.verb()).into()
            }
            (Condition::Cwd(_), ..) => layout.display(self.cwd(effect)),
            (Condition::Field(field), ..) => field
                .field_of(self.case.action)
                .map(|it| secrets::redact_json(it, 300).to_string())
                .unwrap_or(self.case.action.tool.clone()),
            (Condition::Via(_), Some(command), _) => list(&command.setting.via),
            (Condition::FedBy(_), Some(command), _) => list(&command.setting.fed_by),
            (Condition::Sql(_), Some(command), _) => Condition::Sql(command.setting.sql.clone()).describe(),
            (Condition::Command(_) | Condition::Args(_), Some(command), _) => command.to_string(),
            (Condition::Command(_) | Condition::Via(_) | Condition::FedBy(_) | Condition::Sql(_), None, _) => {
                "no command".into()
            }
            (Condition::Args(_) | Condition::Input(_) | Condition::Env(_), ..) => String::new(),
            (
                Condition::Content(_)
                | Condition::Removes(_)
                | Condition::Code(_)
                | Condition::Secret
                | Condition::FileHas(_),
                _,
                Some(_),
            ) => "no match".into(),
            (_, _, Some(file)) => layout.display(&file.path),
            (_, _, None) => "no file".into(),
        };
        if view.is_empty() { "none".into() } else { view }
    }
}

fn takes_tree(file: &super::effect::File) -> bool {
    file.recursive || file.operation == FileOperation::Delete
}

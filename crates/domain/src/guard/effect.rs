//! The effects of an action: each command that would run, and each file that would be touched.

use std::rc::Rc;

use serde::Serialize;

use super::shell::{Command, UNKNOWN};
use super::{Action, ActionKind, Deed, Layout, OverLimit};
use crate::rules::ProjectPath;
use crate::secrets;

#[derive(Debug, Default)]
pub struct Analysis {
    pub(super) effects: Vec<Effect>,
    /// The parts of a shell line that did not parse.
    pub(super) unparsed: Vec<String>,
    pub(super) limit: Option<OverLimit>,
}

impl Analysis {
    /// The files of the project that are read, written or deleted.
    pub fn files(&self, layout: &Layout) -> Vec<ProjectPath> {
        self.effects
            .iter()
            .filter_map(|effect| layout.inside(&effect.file()?.path))
            .filter_map(ProjectPath::new)
            .collect()
    }

    /// The files of the project that are written or deleted.
    pub(crate) fn written(&self, layout: &Layout) -> Vec<ProjectPath> {
        self.writes().filter_map(|file| ProjectPath::new(layout.inside(&file.path)?)).collect()
    }

    /// A program that is not known to only read may write anything, and so may another server's tool.
    pub(crate) fn may_write(&self, action: &Action) -> bool {
        let is_foreign_tool = action.kind == ActionKind::Mcp && !action.tool.contains("agentrules");
        is_foreign_tool
            || self.limit.is_some()
            || self.writes().next().is_some()
            || self.commands().any(|it| !it.is_read_only())
    }

    fn writes(&self) -> impl Iterator<Item = &File> {
        self.effects
            .iter()
            .filter_map(Effect::file)
            .filter(|file| !matches!(file.operation, FileOperation::Read { .. }))
    }

    /// The files, and the folders that commands run in. A guard that covers none of them cannot fire.
    pub fn places(&self, layout: &Layout) -> Vec<ProjectPath> {
        let folders = self.commands().filter_map(|command| ProjectPath::new(layout.inside(&command.setting.cwd)?));
        let mut places: Vec<_> = self.files(layout).into_iter().chain(folders).collect();
        places.sort();
        places.dedup();
        places
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.effects.iter().filter_map(Effect::run).map(|command| &**command)
    }

    /// What to remember of the action once it has happened, redacted.
    pub fn deeds(&self, layout: &Layout) -> Vec<Deed> {
        let deed = |effect: &Effect| match (&effect.kind, effect.run()) {
            (EffectKind::File(file), _) if !matches!(file.operation, FileOperation::Read { .. }) => {
                Some(Deed::Edited(layout.inside(&file.path)?.to_owned()))
            }
            (_, Some(command)) if !command.is_read_only() => {
                // Redacted as one line, since a flag tells that the word after it is a secret.
                let line = command
                    .words()
                    .take(32)
                    .map(|word| word.replace(char::is_whitespace, "_"))
                    .collect::<Vec<_>>()
                    .join(" ");
                Some(Deed::Ran(secrets::excerpt(&line, 1000).split(' ').map(str::to_owned).collect()))
            }
            _ => None,
        };
        self.effects.iter().filter_map(deed).take(1000).collect()
    }
}

#[derive(Debug, Clone)]
pub(super) struct Effect {
    pub(super) kind: EffectKind,
    /// The command that runs, or that touches the file.
    pub(super) command: Option<Rc<Command>>,
}

#[derive(Debug, Clone)]
pub(super) enum EffectKind {
    Run,
    File(File),
    /// Any other action is its own one effect.
    Whole,
}

#[derive(Debug, Clone)]
pub(super) struct File {
    pub(super) operation: FileOperation,
    /// Absolute, or starting with [`UNKNOWN`]. It may hold wildcards.
    pub(super) path: String,
    pub(super) recursive: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum FileOperation {
    /// `shown` is whether its text reaches the agent.
    Read {
        shown: bool,
    },
    Write(Change),
    Delete,
}

impl FileOperation {
    pub(super) fn verb(&self) -> &'static str {
        match self {
            Self::Read { .. } => "read",
            Self::Write(_) => "write",
            Self::Delete => "delete",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Change {
    Replace(String),
    Append(String),
    Edit(Vec<Replacement>),
    /// The text of the file at this path.
    CopyOf(String),
    /// A program decides the text.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

impl Change {
    pub(super) fn by_shell(text: String, append: bool) -> Self {
        if text.contains(UNKNOWN) && text.chars().all(|letter| letter == UNKNOWN || letter == '\n') {
            return Self::Unknown;
        }
        if append { Self::Append(text) } else { Self::Replace(text) }
    }
}

impl Effect {
    pub(super) fn run(&self) -> Option<&Rc<Command>> {
        self.command.as_ref().filter(|_| matches!(self.kind, EffectKind::Run))
    }

    pub(super) fn file(&self) -> Option<&File> {
        if let EffectKind::File(file) = &self.kind { Some(file) } else { None }
    }

    pub(super) fn show(&mut self) {
        if let EffectKind::File(File { operation: FileOperation::Read { shown }, .. }) = &mut self.kind {
            *shown = true;
        }
    }
}

//! What an agent is about to do, in the one form that every client's call is mapped to.

use serde::Serialize;
use serde_json::Value;

use super::shell::syntax::Shell;
use super::{Change, Event, FileOperation, OverLimit};

#[derive(Debug, Clone)]
pub struct Action {
    /// The client's own name for the tool.
    pub tool: String,
    /// The tool's raw input, and the caller's context, for `field` conditions.
    pub input: Value,
    pub context: Value,
    /// Absolute.
    pub cwd: String,
    pub kind: ActionKind,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum ActionKind {
    /// `folder` is where the tool is told to run it.
    Shell {
        line: String,
        shell: Shell,
        folder: Option<String>,
    },
    Files(Vec<FileAction>),
    Fetch(String),
    Mcp,
    Other,
    /// The user's prompt.
    Prompt(String),
    /// The agent's last reply.
    Stop(String),
    /// A call that could not even be parsed within the limits.
    OverLimit(OverLimit),
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FileAction {
    /// As the tool was given it.
    pub path: String,
    pub operation: FileOperation,
}

impl Action {
    pub fn event(&self) -> Event {
        match self.kind {
            ActionKind::Prompt(_) => Event::Prompt,
            ActionKind::Stop(_) => Event::Stop,
            _ => Event::Tool,
        }
    }

    /// The action in a line, not yet redacted.
    pub fn summary(&self) -> String {
        match &self.kind {
            ActionKind::Shell { line: text, .. } | ActionKind::Prompt(text) | ActionKind::Stop(text) => text.clone(),
            ActionKind::Files(files) => {
                files.iter().map(|it| format!("{} {}", it.operation.verb(), it.path)).collect::<Vec<_>>().join(", ")
            }
            ActionKind::Fetch(url) => format!("fetch {url}"),
            ActionKind::Mcp | ActionKind::Other | ActionKind::OverLimit(_) => self.tool.clone(),
        }
    }

    /// Whether its input was not understood, or only as far as the file that it writes.
    pub(super) fn is_opaque(&self) -> bool {
        match &self.kind {
            ActionKind::Files(files) => files.iter().any(|it| it.operation == FileOperation::Write(Change::Unknown)),
            kind => *kind == ActionKind::Other,
        }
    }

    pub(super) fn size(&self) -> usize {
        let own = if let ActionKind::Prompt(text) | ActionKind::Stop(text) = &self.kind { text.len() } else { 0 };
        own + strings(&self.input).chain(strings(&self.context)).map(|text| text.len() + 16).sum::<usize>()
    }
}

/// Every string inside a value.
pub(crate) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let mut pending = vec![value];
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                Value::String(text) => return Some(text.as_str()),
                Value::Array(items) => pending.extend(items.iter().rev()),
                Value::Object(fields) => pending.extend(fields.values()),
                _ => {}
            }
        }
    })
}

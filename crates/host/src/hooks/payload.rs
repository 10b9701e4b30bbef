//! A hook's stdin, and what an adapter makes of it.

use serde_json::{Map, Value};

/// Fields are named by JSON pointers. Of several, the first that is there counts.
pub(super) struct Payload(pub(super) Value);

impl Payload {
    pub(super) fn text(&self, pointers: &[&str]) -> Option<String> {
        pointers
            .iter()
            .find_map(|pointer| self.0.pointer(pointer)?.as_str().filter(|text| !text.is_empty()))
            .map(str::to_owned)
    }

    pub(super) fn has(&self, pointer: &str) -> bool {
        self.0.pointer(pointer).is_some_and(|value| !value.is_null())
    }

    pub(super) fn is(&self, pointer: &str, wanted: impl Into<Value>) -> bool {
        self.0.pointer(pointer) == Some(&wanted.into())
    }

    /// Moves a tool's input out. Some clients send it as JSON inside a string.
    pub(super) fn take(&mut self, pointers: &[&str]) -> Value {
        let taken =
            pointers.iter().find_map(|pointer| self.0.pointer_mut(pointer).map(Value::take)).unwrap_or_default();
        taken
            .as_str()
            .filter(|text| text.starts_with('{'))
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or(taken)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Start { fresh: bool },
    Compact,
    Prompt { starts: bool },
    BeforeTool,
    AfterTool { succeeded: bool },
    Stop { repeated: bool },
}

/// One event, in no client's words.
#[derive(Debug)]
pub(super) struct Heard {
    /// The client's own name for it.
    pub(super) event: String,
    pub(super) moment: Moment,
    pub(super) conversation: Option<String>,
    pub(super) agent: String,
    pub(super) cwd: Option<String>,
    /// Where to look for the project, if not in `cwd`.
    pub(super) workspace: Option<String>,
    pub(super) tool: String,
    pub(super) input: Value,
    /// For a client whose names for MCP tools have no telling prefix.
    pub(super) is_mcp: bool,
    /// The prompt or the reply.
    pub(super) text: String,
    pub(super) can_ask: bool,
    pub(super) unattended: bool,
    pub(super) takes_context: bool,
    pub(super) reaches_user: bool,
}

impl Heard {
    /// Reads the fields that most clients share.
    pub(super) fn new(payload: &mut Payload, event: String, moment: Moment) -> Self {
        let text: &[&str] = match moment {
            Moment::Stop { .. } => &["/last_assistant_message", "/prompt_response"],
            _ => &["/prompt"],
        };
        Self {
            event,
            moment,
            conversation: payload.text(&["/conversation_id", "/session_id", "/sessionId"]),
            agent: payload.text(&["/agent_id"]).unwrap_or_default(),
            cwd: payload.text(&["/cwd"]),
            workspace: None,
            tool: payload.text(&["/tool_name", "/toolName"]).unwrap_or_default(),
            input: payload.take(&["/tool_input", "/toolArgs"]),
            is_mcp: false,
            text: payload.text(text).unwrap_or_default(),
            can_ask: false,
            unattended: false,
            takes_context: true,
            reaches_user: false,
        }
    }
}

/// The number after the last `label` in a tool's output, which is how several clients tell an exit code.
pub(super) fn reports_failure(output: Option<String>, label: &str) -> bool {
    let code = output.as_deref().and_then(|output| output.rsplit_once(label)).map(|(_, rest)| rest.trim_start());
    code.is_some_and(|code| code.starts_with(|digit: char| matches!(digit, '1'..='9' | '-')))
}

/// The plain fields at the start of a payload that is too large or too deep to parse. They name the event.
pub(super) fn salvage(start: &str) -> Value {
    let pieces: Vec<_> = start.split('"').collect();
    let mut fields = Map::new();
    for window in pieces.windows(3).rev() {
        if let [key, colon, value] = window
            && colon.trim() == ":"
        {
            fields.insert((*key).to_owned(), (*value).into());
        }
    }
    fields.insert("tool_input".into(), start.into());
    Value::Object(fields)
}

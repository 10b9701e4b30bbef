//! One event of a client's hooks, in no client's words, and the answer to it.

use serde_json::{Value, json};

use crate::action::{Action, ActionKind, Analyser, OverLimit};
use crate::base::{secrets, text};
use crate::decisions::{Caller, CallerKind};
use crate::guard::Outcome;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stage {
    /// `fresh` is whether the context has just been emptied or compacted.
    Start {
        fresh: bool,
    },
    /// The context is about to be compacted, and no event will say when that is done.
    Compact,
    /// `starts` is for a client that has no start event.
    Prompt {
        starts: bool,
    },
    BeforeTool,
    /// Where a client does not say how a call ended, having run counts.
    AfterTool {
        succeeded: bool,
    },
    /// `repeated` is whether a hook has already refused this stop once.
    Stop {
        repeated: bool,
    },
}

impl Stage {
    pub fn starts(self) -> bool {
        matches!(self, Self::Start { .. } | Self::Prompt { starts: true })
    }

    pub fn is_stop(self) -> bool {
        matches!(self, Self::Stop { .. })
    }

    pub fn is_prompt(self) -> bool {
        matches!(self, Self::Prompt { .. })
    }
}

#[derive(Debug, Clone)]
pub struct HookEvent {
    /// The client's own name for it.
    pub name: String,
    pub stage: Stage,
    pub client: &'static str,
    pub conversation: Option<String>,
    /// A subagent has its own context. Empty for the main agent.
    pub agent: String,
    /// The folder that the agent works in. It is absolute by the time that the event is answered.
    pub cwd: String,
    /// Where to look for the project, if not in `cwd`.
    pub workspace: Option<String>,
    pub tool: String,
    pub input: Value,
    /// For a client whose names for MCP tools have no telling prefix.
    pub is_mcp: bool,
    /// The prompt or the reply.
    pub text: String,
    /// Set when the payload was too large or too deep to parse.
    pub limit: Option<OverLimit>,
    /// Whether the client can put a question to a person before a tool runs.
    pub can_ask: bool,
    /// Whether the client says that nobody is watching.
    pub unattended: bool,
    /// Whether the client adds context for the agent at this event.
    pub takes_context: bool,
    /// Whether the client can show its user a message at this event.
    pub reaches_user: bool,
    /// Whether this version of the client loads another's instruction file where its own is missing.
    pub has_fallbacks: bool,
}

impl HookEvent {
    pub fn new(name: String, stage: Stage) -> Self {
        Self {
            name,
            stage,
            client: "",
            conversation: None,
            agent: String::new(),
            cwd: String::new(),
            workspace: None,
            tool: String::new(),
            input: Value::Null,
            is_mcp: false,
            text: String::new(),
            limit: None,
            can_ask: false,
            unattended: false,
            takes_context: true,
            reaches_user: false,
            has_fallbacks: true,
        }
    }

    pub(super) fn action(&self, analyser: &Analyser) -> Action {
        let (tool, input, kind) = match self.stage {
            Stage::Prompt { .. } => ("prompt", Value::Null, Some(ActionKind::Prompt(self.text.clone()))),
            Stage::Stop { .. } => ("stop", Value::Null, Some(ActionKind::Stop(self.text.clone()))),
            _ => (self.tool.as_str(), self.input.clone(), self.is_mcp.then_some(ActionKind::Mcp)),
        };
        let context =
            json!({ "session": { "id": self.conversation }, "agent": { "id": self.agent }, "client": self.client });
        let action = analyser.action(tool, input, context, self.cwd.clone());
        Action { kind: self.limit.clone().map(ActionKind::OverLimit).or(kind).unwrap_or(action.kind), ..action }
    }

    /// Whether the user can be told something at this event, if only through the agent.
    pub(super) fn can_tell(&self) -> bool {
        self.reaches_user || (self.takes_context && !matches!(self.stage, Stage::Compact | Stage::Stop { .. }))
    }

    pub(super) fn caller(&self) -> Caller {
        Caller {
            client: self.client.into(),
            conversation: self.conversation.clone(),
            can_ask: self.can_ask && self.stage == Stage::BeforeTool,
            unattended: self.unattended,
            kind: CallerKind::Hook,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// `Ask` or stricter, with the reason.
    pub stop: Option<(Outcome, String)>,
    /// For the agent.
    pub context: Option<String>,
    /// For the user.
    pub notice: Option<String>,
}

impl Answer {
    /// For an event that could not be judged at all. A call then needs a person.
    pub fn undecided(event: &HookEvent, cause: &str) -> Self {
        if event.stage != Stage::BeforeTool {
            return Self::default().telling(event, &format!("no guard was run: {cause}"));
        }
        let outcome = if event.can_ask && !event.unattended { Outcome::Ask } else { Outcome::Deny };
        let reason = format!(
            "agentrules [agentrules/limit]: This could not be checked: {cause}. Try a smaller step, or tell the user."
        );
        Self { stop: Some((outcome, reason)), ..Self::default() }
    }

    /// With a fault that the user must hear of, in whichever part of the answer will reach them.
    pub fn telling(mut self, event: &HookEvent, fault: &str) -> Self {
        let line = format!("agentrules: {}.", secrets::excerpt(fault, 500));
        let then = |earlier: Option<String>| earlier.map(|it| it + "\n").unwrap_or_default();
        match &mut self.stop {
            Some((_, reason)) => *reason += &format!("\n{line}"),
            None if event.reaches_user => self.notice = Some(then(self.notice) + &line),
            None if event.can_tell() => {
                self.context = Some(format!("Tell the user: {line}\n\n{}", self.context.unwrap_or_default()))
            }
            None => {}
        }
        self
    }

    /// What a person reads may come from a rule or a command, and must not drive their terminal.
    pub fn visible(self) -> Self {
        let stop = self.stop.map(|(outcome, reason)| (outcome, text::visible(&reason)));
        Self { stop, notice: self.notice.as_deref().map(text::visible), ..self }
    }
}

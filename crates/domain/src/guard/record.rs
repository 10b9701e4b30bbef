//! One entry of the decision log. This is a stored format: fields are only ever added, with defaults.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Decision, Event, Outcome, Truth};
use crate::rules::Origin;

/// In milliseconds, as every time in the logs is.
pub const DAY: u64 = 24 * 60 * 60 * 1000;

/// Every text in it is redacted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    /// In milliseconds since the epoch.
    pub time: u64,
    /// What all work trees of the project share.
    pub repository: String,
    pub client: String,
    pub conversation: Option<String>,
    /// Whether the action was about to happen, and not only asked about.
    pub by_hook: bool,
    pub event: Event,
    pub tool: String,
    /// With long texts cut.
    pub input: Value,
    pub cwd: String,
    pub summary: String,
    /// Identifies the action, so that an approval can find it again. Only a stop has one.
    pub fingerprint: Option<String>,
    /// What the guards decided.
    pub decision: Decision,
    /// What the caller was told.
    pub outcome: Outcome,
    /// Whether it was denied because its conversation had been halted.
    pub halted: bool,
    /// Why the outcome is not that of the guards.
    pub note: Option<String>,
}

impl Record {
    pub fn has_fired(&self) -> bool {
        !self.decision.matches.is_empty()
    }

    /// Whether a rule with this id fired. It need not exist any more.
    pub fn has_fired_id(&self, id: &str) -> bool {
        self.decision.matches.iter().any(|it| it.rule == id)
    }

    /// Whether this very rule fired, and not only a namesake.
    pub fn has_fired_rule(&self, Origin { id, path, .. }: &Origin) -> bool {
        self.decision.trails.iter().any(|it| it.result == Truth::True && it.path == *path && it.rule == id.as_str())
    }

    /// What to tell the agent: each rule with its message, and how a person can let the action through.
    pub fn advice(&self) -> String {
        let shown = self.decision.matches.iter().filter(|it| self.outcome.stops() || it.then == Outcome::Warn).take(10);
        let describe = |it: &super::Match| {
            let evidence = if it.evidence.is_empty() { String::new() } else { format!("\n  Seen: {}", it.evidence) };
            format!("agentrules [{}]: {}{evidence}", it.rule, it.message)
        };
        let mut lines: Vec<_> = shown.map(describe).collect();
        lines.extend(
            self.remedy()
                .map(|command| format!("Do not work around this. If it is needed, ask the user to run `{command}`.")),
        );
        lines.join("\n")
    }

    /// The one command with which a person lets the action through.
    pub fn remedy(&self) -> Option<String> {
        match self.outcome {
            Outcome::Deny if self.halted => Some("agentrules resume".into()),
            Outcome::Halt if self.conversation.is_some() => Some("agentrules resume".into()),
            _ if self.outcome.stops() && self.event != Event::Stop => Some(format!("agentrules approve {}", self.id)),
            _ => None,
        }
    }
}

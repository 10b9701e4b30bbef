//! The JSON that commands and tools give. Scripts rely on these names, so they are only ever added to.

mod audit;
mod checks;
mod evidence;
mod guard;
mod memory;
mod memory_arguments;
mod rules;
mod status;
mod team;

pub(crate) use audit::AuditFormat;
pub(crate) use checks::{Findings, sarif};
pub(crate) use evidence::{Replayed, Sample, Scenario, Stats};
pub(crate) use guard::{Call, Decision, Example, Explanation, Logged};
use jiff::Timestamp;
pub(crate) use memory::{Brief, Memories, Memory, MemoryCounts, Mention, Remembered, Scope, Scopes};
pub(crate) use memory_arguments::{Boot, ListScopes, Recall, Remember, SaveScope, Update};
pub(crate) use rules::{Counted, Diagnostic, Prompt, Rule};
use serde::{Deserialize, Deserializer};
pub(crate) use status::{Feature, Status};
pub(crate) use team::{Accepted, Audited, BundleAnswer, Halt, Me, Report};

pub(crate) fn timestamp(milliseconds: u64) -> Timestamp {
    i64::try_from(milliseconds).ok().and_then(|it| Timestamp::from_millisecond(it).ok()).unwrap_or_default()
}

/// The one form of a time in JSON: UTC, to the millisecond, so that times sort as texts.
pub(crate) fn time(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// Takes one string for a list of one, as models often write it.
pub(crate) fn strings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "must be a list of strings")]
    enum Strings {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Strings::deserialize(deserializer)? {
        Strings::One(one) => vec![one],
        Strings::Many(many) => many,
    })
}

//! The JSON that commands and tools give. Scripts rely on these names, so they are only ever added to.

mod checks;
mod evidence;
mod guard;
mod rules;
mod status;

pub(crate) use checks::{Findings, sarif};
pub(crate) use evidence::{Replayed, Sample, Scenario, Stats};
pub(crate) use guard::{Call, Decision, Example, Explanation, Logged, timestamp};
pub(crate) use rules::{Counted, Diagnostic, Prompt, Rule};
pub(crate) use status::Status;

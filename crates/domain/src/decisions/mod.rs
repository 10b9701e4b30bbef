//! What follows from a decision and outlasts it: approvals, halts, the logs, replay and stats.

mod approvals;
mod commits;
mod decider;
mod delivery;
mod error;
mod findings;
mod halts;
mod log;
mod record;
mod replay;
mod sequel;
mod simulation;
mod stats;
mod usage;

pub use approvals::{Approval, Approvals};
pub use commits::PastCommit;
pub use decider::{Caller, CallerKind, Decider, OuterProject};
pub use delivery::{Delivered, Delivery, DeliveryLog};
pub use error::DecisionError;
pub use findings::{FindingLog, FindingRecord};
pub use halts::{Halt, Halts, Resumed};
pub(crate) use log::readable;
pub use log::{DecisionLog, LogEntries};
pub use record::{DecisionRecord, StoreFault};
pub use replay::{Past, PastCall, ReplayReport, Sample, Tally};
pub use sequel::AfterStop;
pub use simulation::Simulation;
pub use stats::Stats;
pub(crate) use usage::UsageCounter;
pub use usage::{DAYS, Usage};

#[cfg(test)]
mod rollout_tests;
#[cfg(test)]
mod tests;

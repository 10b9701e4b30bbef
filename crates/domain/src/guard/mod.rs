//! Guards: a deterministic decision about an action, with its own explanation.
//!
//! An [`Action`] is analysed into effects, each guard's condition is tried on one effect at a time, and the strictest
//! outcome wins. [`Guardian`] adds what has a memory: approvals, halts and the log.

mod action;
mod authoring;
mod compare;
mod compile;
mod condition;
mod decision;
mod edit;
mod effect;
mod engine;
mod evaluate;
mod example;
mod guardian;
mod inspect;
mod layout;
mod model;
mod paths;
mod pattern;
mod ports;
mod record;
mod regex;
mod replay;
mod scenario;
pub mod shell;
mod waiver;

pub(crate) use action::strings;
pub use action::{Action, ActionKind, FileAction};
pub use authoring::{AuthoringError, Draft, RuleFiles, Simulation};
pub use compare::Comparison;
pub use compile::{compile, is_stray_key, parse_size, report_unread_code};
pub use condition::{CodeRule, Condition, Truth};
pub use decision::{Decision, Match, Step, Trail};
pub use effect::{Analysis, Change, FileOperation, Replacement};
pub use engine::{Engine, MAX_INPUT_BYTES, Policy};
pub(crate) use evaluate::MAX_HITS;
pub use example::ExampleResult;
pub use guardian::{Approval, Caller, Guardian, GuardianError, Halt};
pub(crate) use inspect::Raw;
pub use inspect::{FileChange, Inspector};
pub use layout::Layout;
pub use model::{Event, Guard, Outcome, OverLimit};
pub use pattern::CommandPattern;
pub use ports::{CallReader, CodeMatcher, DecisionLog, Deed, Facts, NoFacts, Shelf, StoreError};
pub use record::{DAY, Record};
pub use replay::{Past, PastCall, Replay, Report, Sample, Tally};
pub use scenario::Scenario;

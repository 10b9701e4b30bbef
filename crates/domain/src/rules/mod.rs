//! Rules and prompts: what they are, which of them apply, and how they are kept current.

pub mod export;
mod file_index;
mod library;
mod lint;
mod path;
mod prompt;
mod query;
mod rule;
mod search;
mod set;
mod trust;

pub use library::{Change, Library, Loaded, Reach, RuleRepository};
pub use lint::{ProjectFiles, lint, report_hidden_characters};
pub use path::ProjectPath;
pub use prompt::{MissingArgument, Prompt, PromptArgument};
pub use query::{Page, Query, within_budget};
pub use rule::{Activation, DEFAULT_PRIORITY, Metadata, Origin, Rule, RuleId, Source};
pub use set::{LookupError, RuleSet, Selection};
pub use trust::{Request, Trust, Trustee};

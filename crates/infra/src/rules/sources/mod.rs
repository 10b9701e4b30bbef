//! Where rules come from: folders, the presets and the team. `LiveRules` is for a process that lives on and
//! `CachedRules` for a hook, and both find the same rules.

mod cache;
mod cached;
mod copies;
mod finder;
mod imported;
mod live;
mod nested;
mod options;
mod pack_copies;
mod pack_lock;
mod parallel;
pub mod presets;
mod scan;
mod team;
mod watch;
mod writer;

pub use cached::CachedRules;
pub(crate) use copies::CopiesLock;
pub use live::LiveRules;
pub use options::Options;
pub use pack_copies::PackCopies;
pub use watch::{Tracker, Watch};
pub use writer::RuleWriter;

//! Reads a shell line as a shell would, to find each command that would run and each file that it would touch.
//! Nothing is ever executed.

mod command;
mod files;
mod find;
mod git;
mod invoke;
mod program;
mod programs;
mod sql;
pub mod syntax;
mod walk;
mod words;

pub use command::Command;
pub(super) use program::{Program, Role};
pub use sql::SqlKind;
pub(super) use walk::{World, analyse};

/// Stands in a word or a path for whatever only running the line would tell.
pub const UNKNOWN: char = '\u{FFFC}';

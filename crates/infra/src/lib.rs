//! The adapters behind the ports of `agentrules-domain`: files, editors' dialects and git.
//!
//! This crate is internal, and its API changes without notice. Depend on `agentrules` instead.

mod dialect;
pub mod files;
pub mod frontmatter;
pub mod git;
pub mod project;
pub mod repository;
pub mod watch;
pub mod yaml;

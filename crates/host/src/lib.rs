//! Write a rule once, as Markdown with frontmatter, and every coding agent gets it when it applies.

mod app;
mod checking;
mod cli;
mod error;
mod guarding;
mod hooks;
mod input;
mod logging;
mod mcp;
mod settings;
mod wire;

/// The binary's entry point, and no part of the library's API.
#[doc(hidden)]
pub fn main() -> std::process::ExitCode {
    cli::main()
}

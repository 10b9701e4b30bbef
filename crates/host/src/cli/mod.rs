//! The command line. Exit 0 is success, 1 is findings or a stopped action, and 2 is a usage or config error.

mod consent;
mod decide;
mod decisions;
mod init;
mod output;
mod rules;
mod status;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use output::Output;

use crate::app::{App, Location};
use crate::error::Result;

/// Write a rule once, and every coding agent gets it when it applies.
///
/// With no command, it is an MCP server on stdin and stdout.
#[derive(Debug, Parser)]
#[command(name = "agentrules", version)]
struct Arguments {
    #[command(flatten)]
    location: Location,
    /// Print JSON, for scripts
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Serve the rules over MCP, on stdin and stdout (the default)
    Serve,
    /// Start .agentrules/ with an example, and show which rules the project already has
    Init,
    /// List the rules, or the prompts
    List(rules::List),
    /// Show one rule
    Show {
        /// The rule's id or URI
        id: String,
    },
    /// Show what is loaded, from where, and what is wrong
    Status,
    /// Check the rule files and the settings
    Lint,
    /// Decide on a shell command, or on a tool call given as JSON on stdin; nothing is run
    Eval {
        /// The command line, in quotes
        command: Option<String>,
    },
    /// Run the guards' examples
    Test {
        /// Only these rules
        ids: Vec<String>,
    },
    /// List this project's decisions, newest first
    Log(decisions::Log),
    /// Show why a decision was made
    Explain {
        /// The decision's id [default: the latest in which a guard fired]
        id: Option<String>,
    },
    /// Trust this project's settings and judge guards
    Trust(consent::TrustArguments),
    /// Let a stopped action through
    Approve(consent::Approve),
    /// Lift the halts in this project
    Resume {
        /// Only the halt of this decision
        id: Option<String>,
    },
}

/// How a command that did its work ends.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Exit {
    Success = 0,
    Findings = 1,
}

impl Exit {
    fn findings_if(any: bool) -> Self {
        if any { Self::Findings } else { Self::Success }
    }
}

pub(crate) fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut out = Output::new(arguments.json);
    match run(arguments, &mut out).and_then(|exit| out.finish().map(|()| exit)) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            output::error(&error.to_string());
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments, out: &mut Output) -> Result<Exit> {
    let app = App::open(&arguments.location)?;
    crate::logging::start(&app.settings.logging.level);
    match arguments.command.unwrap_or(Command::Serve) {
        Command::Serve => crate::mcp::serve_stdio(app).map(|()| Exit::Success),
        Command::Init => init::run(&app, out),
        Command::List(list) => rules::list(&app, list, out),
        Command::Show { id } => rules::show(&app, &id, out),
        Command::Status => status::run(&app, out),
        Command::Lint => rules::lint(&app, out),
        Command::Eval { command } => decide::eval(&app, command, out),
        Command::Test { ids } => decide::test(&app, ids, out),
        Command::Log(log) => decisions::log(&app, &log, out),
        Command::Explain { id } => decisions::explain(&app, id.as_deref(), out),
        Command::Trust(arguments) => consent::trust(&app, &arguments, out),
        Command::Approve(arguments) => consent::approve(&app, &arguments, out),
        Command::Resume { id } => consent::resume(&app, id.as_deref(), out),
    }
}

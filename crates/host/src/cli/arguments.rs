//! The commands and their flags.

use clap::{Parser, Subcommand};

use super::{check, consent, decisions, export, install, memory, replay, report, rules, serve, suggest, team, undo};
use crate::app::Location;

/// Write a rule once, and every coding agent gets it when it applies.
///
/// With no command, it is an MCP server on stdin and stdout. At a terminal, it says what to do next.
#[derive(Debug, Default, Parser)]
#[command(name = "agentrules", version)]
pub(super) struct Arguments {
    #[command(flatten)]
    pub(super) location: Location,
    /// Print JSON, for scripts
    #[arg(long, global = true, display_order = 900)]
    pub(super) json: bool,
    #[command(subcommand)]
    pub(super) command: Option<CliCommand>,
}

#[derive(Debug, Subcommand)]
pub(super) enum CliCommand {
    /// Serve the rules over MCP: on stdio, or to a team over HTTP
    Serve {
        /// Be a team server at this address, such as 127.0.0.1:7878
        #[arg(long, value_name = "ADDR")]
        http: Option<String>,
        /// Let anyone read the rules, without a token
        #[arg(long, requires = "http")]
        public: bool,
    },
    /// Start .agentrules/, and show the rules that you already have
    Init,
    /// Register the server and the hooks with your clients
    Install(install::Install),
    /// Remove the server and the hooks from your clients
    ///
    /// Rules and data stay. With no client named, the git hook goes too.
    Uninstall {
        #[command(flatten)]
        at: install::Where,
        /// Only leave the team: remove its token and rules
        #[arg(long, conflicts_with_all = ["clients", "git_hook"])]
        remote: bool,
    },
    /// Prove that the hooks and the server work
    Doctor,
    /// List the rules, or the prompts
    List(rules::List),
    /// Show one rule
    Show {
        /// The rule's id, URI or path
        id: String,
    },
    /// Show what is loaded, from where, and what is wrong
    Status,
    /// Find mistakes in the rule files and the settings
    ///
    /// A warning fails it too.
    Lint(rules::Lint),
    /// Decide on a command or a tool call, without running it
    ///
    /// A tool call is JSON: {"tool": "write", "input": {"path": "gen/api.ts", "content": ""}}
    Eval {
        /// The command line or the JSON, in quotes [default: JSON on stdin]
        command: Option<String>,
    },
    /// Run the guards over changes or files
    ///
    /// By default, it checks the working tree. Only the guards that look at text take part.
    Check(check::CheckArguments),
    /// Run the guards' examples
    Test {
        /// Only these rules
        ids: Vec<String>,
    },
    /// List this project's decisions, newest first
    Log(decisions::LogArguments),
    /// Show why a decision was made
    Explain {
        /// The decision's id [default: the latest in which a guard fired]
        id: Option<String>,
    },
    /// Show which past tool calls a rule would have stopped
    ///
    /// It tries the active rules, or a draft. Nothing is run.
    Replay(replay::ReplayArguments),
    /// Turn the sentences of your rules into guards
    Suggest(suggest::SuggestArguments),
    /// Bring back uncommitted work that a command destroyed
    Undo(undo::UndoArguments),
    /// Show how often each rule was delivered and fired
    Stats,
    /// Print one page of evidence for a lead or an auditor
    Report(report::ReportArguments),
    /// Search, add, promote, export, import and delete memories
    #[command(subcommand)]
    Memory(memory::MemoryCommand),
    /// Install or remove the model for search by meaning
    #[command(subcommand)]
    Model(super::model::ModelCommand),
    /// Add, update, list and remove rules from git repositories
    #[command(subcommand)]
    Pack(super::pack::PackCommand),
    /// Trust this project's settings, judge guards and commands
    Trust(consent::TrustArguments),
    /// Let a stopped action through
    Approve(consent::Approve),
    /// Let a conversation go on after a guard has halted it
    Resume {
        /// Only the halt of this decision
        id: Option<String>,
    },
    /// Answer one hook event from stdin; clients run this
    Hook {
        #[arg(value_parser = agentrules_infra::clients::with_hooks().collect::<Vec<_>>())]
        client: String,
    },
    /// Write the rules into AGENTS.md, or as editors' own files
    Export(export::ExportArguments),
    /// Copy other tools' rules into .agentrules
    Import {
        /// Show what would be written, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Open this project's rules, decisions and memory in a browser
    Dashboard(serve::Dashboard),
    /// Create, list and revoke the team server's tokens
    #[command(subcommand)]
    Token(team::TokenCommand),
    /// Fetch the team's rules and send decisions on, now
    Sync,
    /// Print the audit trail and the log, for other systems
    Audit(team::AuditArguments),
    /// Print a shell's completion script
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

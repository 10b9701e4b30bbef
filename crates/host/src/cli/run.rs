//! From the command line to the command, and from its result to the exit code.

use std::io::IsTerminal;
use std::process::ExitCode;

use agentrules_infra::clients;
use clap::FromArgMatches;

use super::arguments::CliCommand;
use super::output::Output;
use super::{
    Arguments, Exit, check, consent, decide, decisions, export, help, import, init, install, manual, memory, output,
    replay, report, rules, serve, stats, status, suggest, team, undo,
};
use crate::app::error::Result;
use crate::app::{App, LocalBackend, Location};

pub(crate) fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    // The commonest calls, a hook and a server without flags, are not worth building the whole parser for.
    if let [command, client] = words.as_slice()
        && command == "hook"
        && !client.starts_with('-')
    {
        return crate::hook::main(client, &Location::default(), None);
    }
    let parse = || help::parser().try_get_matches().and_then(|matches| Arguments::from_arg_matches(&matches));
    let arguments = match if words.is_empty() { Ok(Arguments::default()) } else { parse() } {
        Ok(Arguments { location, command: Some(CliCommand::Hook { client }), .. }) => {
            return crate::hook::main(&client, &location, None);
        }
        Ok(arguments) => arguments,
        // Clients read exit 2 as a block, so a hook goes on without the flags that it cannot read.
        Err(error) => match hook_position(&words).filter(|_| error.use_stderr() && !std::io::stdin().is_terminal()) {
            Some(position) => {
                let client = words.iter().skip(position).find(|word| clients::with_hooks().any(|name| name == *word));
                let fault = error.to_string().lines().next().map(|line| line.trim_start_matches("error: ").to_owned());
                return crate::hook::main(client.map_or("", String::as_str), &Location::default(), fault);
            }
            None if error.use_stderr() && words.first().is_some_and(|word| word == "eval") => {
                error.print().ok();
                output::error("put the whole command in quotes: agentrules eval 'git reset --hard'");
                return ExitCode::from(2);
            }
            None => error.exit(),
        },
    };
    let mut out = Output::new(arguments.json);
    match run(arguments, &mut out).and_then(|exit| out.finish().map(|()| exit)) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            output::error(&error.to_string());
            ExitCode::from(2)
        }
    }
}

/// Where `hook` stands in a command line that does not parse, if that is its command.
fn hook_position(words: &[String]) -> Option<usize> {
    let parser = <Arguments as clap::CommandFactory>::command();
    words
        .iter()
        .position(|word| parser.find_subcommand(word).is_some())
        .filter(|at| words.get(*at).is_some_and(|word| word == "hook"))
}

/// Whether the diagnostics of the settings are part of its result or its log.
fn reports_settings(command: &CliCommand) -> bool {
    match command {
        CliCommand::Lint(lint) => lint.paths.is_empty(),
        CliCommand::Test { ids } => ids.is_empty(),
        CliCommand::Serve { .. } | CliCommand::Dashboard(_) | CliCommand::Status | CliCommand::Doctor => true,
        _ => false,
    }
}

fn run(arguments: Arguments, out: &mut Output) -> Result<Exit> {
    let location = &arguments.location;
    // A broken config must not keep anyone from uninstalling.
    let app = match arguments.command {
        Some(CliCommand::Completions { shell }) => return manual::completions(shell, out),
        Some(CliCommand::Man) => return manual::man(out),
        Some(CliCommand::Uninstall { .. }) => App::with_what_loads(location.project(&std::env::current_dir()?)?, None)?,
        _ => App::open(location)?,
    };
    if arguments.command.is_none() && !arguments.json && std::io::stdin().is_terminal() {
        return help::next_steps(&app, out);
    }
    crate::app::logging::start(&app.settings.logging.level);
    let command = arguments.command.unwrap_or(CliCommand::Serve { http: None, public: false });
    if let Some(too_old) = app.too_old().filter(|_| !reports_settings(&command)) {
        output::note(&too_old.to_string());
    }
    match command {
        CliCommand::Serve { http: Some(address), public } => serve::serve(app, &address, public),
        CliCommand::Serve { .. } => crate::mcp::serve_stdio(app).map(|()| Exit::Success),
        CliCommand::Init => init::run(&LocalBackend::new(app), out),
        CliCommand::Install(arguments) => {
            install::install(&LocalBackend::new(app), location.config.as_deref(), arguments, out)
        }
        CliCommand::Uninstall { at, remote: true } => team::leave(&app, at.dry_run, out),
        CliCommand::Uninstall { at, .. } => install::uninstall(&app, &at, out),
        CliCommand::Doctor => install::doctor(&app, location.config.as_deref(), out),
        CliCommand::List(list) => rules::list(&app, list, out),
        CliCommand::Show { id } => rules::show(&app, &id, out),
        CliCommand::Status => status::run(&LocalBackend::new(app), out),
        CliCommand::Lint(lint) => rules::lint(&app, &lint, out),
        CliCommand::Eval { command } => decide::eval(&LocalBackend::new(app), command, out),
        CliCommand::Check(check) => check::run(&LocalBackend::new(app), &check, out),
        CliCommand::Test { ids } => decide::test(&LocalBackend::new(app), ids, out),
        CliCommand::Log(log) => decisions::log(&LocalBackend::new(app), &log, out),
        CliCommand::Explain { id } => decisions::explain(&LocalBackend::new(app), id.as_deref(), out),
        CliCommand::Replay(arguments) => replay::run(&LocalBackend::new(app), &arguments, out),
        CliCommand::Suggest(arguments) => suggest::run(&LocalBackend::new(app), &arguments, out),
        CliCommand::Undo(arguments) => undo::run(&app, &arguments, out),
        CliCommand::Stats => stats::run(&LocalBackend::new(app), out),
        CliCommand::Report(arguments) => report::run(&LocalBackend::new(app), &arguments, out),
        CliCommand::Memory(command) => memory::run(&LocalBackend::new(app), command, out),
        CliCommand::Model(command) => super::model::run(&app, command, out),
        CliCommand::Pack(command) => super::pack::run(&app, command, out),
        CliCommand::Trust(arguments) => consent::trust(&app, &arguments, out),
        CliCommand::Approve(arguments) => consent::approve(&LocalBackend::new(app), &arguments, out),
        CliCommand::Dashboard(arguments) => serve::dashboard(app, &arguments, out.wants_json),
        CliCommand::Token(command) => team::token(&app, command, out),
        CliCommand::Sync => team::sync(&LocalBackend::new(app), out),
        CliCommand::Audit(arguments) => team::audit(&app, &arguments, out),
        CliCommand::Export(arguments) => export::run(&app, &arguments, out),
        CliCommand::Import { dry_run } => import::run(&app, dry_run, out),
        // Answered before the settings are read, since a broken one must not stop them.
        CliCommand::Hook { .. } | CliCommand::Completions { .. } | CliCommand::Man => Ok(Exit::Success),
        CliCommand::Resume { id } => consent::resume(&LocalBackend::new(app), id.as_deref(), out),
    }
}

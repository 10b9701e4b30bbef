//! What a newcomer sees first: the commands by task, each with an example, and what to do next.

use std::fmt::Write;

use agentrules_domain::base::text::counted;
use agentrules_domain::rules::{Reach, Source};
use agentrules_infra::clients::CLIENTS;
use agentrules_infra::install;
use clap::{Command, CommandFactory};

use super::output::{BOLD, DIM, Output};
use super::{Arguments, Exit};
use crate::app::App;
use crate::app::error::Result;

const HEADING: anstyle::Style = BOLD.underline();
/// Each example starts with its command's name.
const GROUPS: [(&str, &[&str]); 8] = [
    (
        "Everyday",
        &[
            "list --file src/app.ts",
            "explain",
            "approve 5f0c2b7e91",
            "resume",
            "undo --list",
            "check --staged",
            "status",
        ],
    ),
    ("Setup", &["init", "suggest", "install claude", "doctor", "uninstall claude"]),
    ("Rule-writing", &["show safety/git-push", "lint", "test", "eval 'git reset --hard'", "replay", "trust"]),
    ("Evidence", &["stats", "log", "dashboard", "report --format markdown"]),
    ("Memory", &["memory add 'Money is stored in cents'", "model install"]),
    ("Sharing", &["pack add https://git.example.com/acme/rules", "export --to cursor,copilot", "import --dry-run"]),
    ("Team", &["serve --http 127.0.0.1:7878", "token create laptop --role agent", "sync", "audit --format csv"]),
    ("Other", &["hook claude", "completions zsh", "man"]),
];

/// The parser, with its commands in groups.
pub(super) fn parser() -> Command {
    let mut parser = Arguments::command();
    let mut groups = String::new();
    for (task, examples) in GROUPS {
        writeln!(groups, "{HEADING}{task} commands:{HEADING:#}").ok();
        for example in examples {
            let name = example.split(' ').next().unwrap_or_default();
            let Some(command) = parser.find_subcommand_mut(name) else { continue };
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            writeln!(groups, "  {BOLD}{name:<11}{BOLD:#}  {about}\n{:15}{DIM}$ agentrules {example}{DIM:#}", "").ok();
            *command = std::mem::take(command).after_help(format!("Example: agentrules {example}"));
        }
        groups.push('\n');
    }
    let options = format!("{HEADING}Options:{HEADING:#}\n{{options}}");
    let start = "New here? Run `agentrules` in your project, and it says what to do next.";
    parser.help_template(format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{start}\n\n{groups}{options}"))
}

/// For a person who has typed no command.
pub(super) fn next_steps(app: &App, out: &mut Output) -> Result<Exit> {
    let rules = app.rules(Reach::Everything);
    let own: Vec<_> = rules.listed().filter(|rule| rule.origin.source == Source::Project).collect();
    let guards = own.iter().map(|rule| rule.metadata.guards.len()).sum();
    out.line(format!("This project has {} and {}. Next:\n", counted(own.len(), "rule"), counted(guards, "guard")));
    let is_installed = CLIENTS.iter().any(|client| install::has_hooks(&app.project, client));
    let steps = [
        (own.is_empty(), "init", "start .agentrules/ with an example"),
        (app.problems(&rules).next().is_some(), "lint", "see what is wrong with the rules or the settings"),
        (!own.is_empty(), "suggest", "turn the sentences of your rules into guards"),
        (!is_installed, "install", "connect your coding agents"),
        (is_installed, "doctor", "check that your coding agents are connected"),
        (guards > 0, "stats", "see what each rule has done"),
        (true, "--help", "list all commands"),
    ];
    for (_, command, purpose) in steps.iter().filter(|(is_due, ..)| *is_due) {
        out.line(format!("  agentrules {command:<8}  {purpose}"));
    }
    out.line("\nWhen a client starts it, or with `agentrules serve`, it is an MCP server on stdin and stdout.");
    Ok(Exit::Success)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_has_one_example_and_it_parses() {
        let mut named = Vec::new();
        for example in GROUPS.iter().flat_map(|(_, examples)| *examples) {
            let words = example.split('\'').zip([false, true].into_iter().cycle());
            let words = words
                .flat_map(|(part, is_quoted)| if is_quoted { vec![part] } else { part.split_whitespace().collect() });
            let parsed = parser().try_get_matches_from(["agentrules"].into_iter().chain(words));
            named.extend(parsed.unwrap().subcommand_name().map(str::to_owned));
        }
        let mut all: Vec<_> = Arguments::command().get_subcommands().map(|it| it.get_name().to_owned()).collect();
        named.sort();
        all.sort();
        assert_eq!(named, all);
    }
}

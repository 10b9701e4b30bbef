//! The commands that the binary offers, read from its help and from what its parser accepts.

use serde_json::{Map, Value, json};

use crate::harness::{Sandbox, subcommands};

/// Help does not give a flag's type, so the values that it accepts stand for it.
const SAMPLES: [&str; 4] = ["text", "7", "7d", "2026-01-02"];

pub(super) fn all() -> Value {
    let mut sandbox = Sandbox::new();
    sandbox.env("COLUMNS", "1000");
    let mut commands = Map::new();
    describe(&sandbox, &[], &mut commands);
    commands.into()
}

fn describe(sandbox: &Sandbox, command: &[&str], commands: &mut Map<String, Value>) {
    let help = sandbox.run(&[command, &["-h"]].concat()).exits(0).stdout;
    let flags: Map<_, _> = rows(&help, "Options").iter().map(|row| flag(sandbox, command, row)).collect();
    let arguments = rows(&help, "Arguments");
    // By position, since an argument's name is only for the reader.
    let positionals: Map<_, _> =
        arguments.iter().enumerate().map(|(at, row)| (at.to_string(), positional(row))).collect();

    let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
    let required_flags = usage.split(' ').filter(|word| word.starts_with("--")).map(str::to_owned);
    let required_positions = (0..arguments.len()).filter(|at| arguments[*at].starts_with('<'));
    let mut required: Vec<_> = required_flags.chain(required_positions.map(|at| at.to_string())).collect();
    required.extend(usage.contains("<--").then(|| "one of its flags".into()));
    required.extend(usage.ends_with("<COMMAND>").then(|| "a command".into()));

    let name = [&["agentrules"], command].concat().join(" ");
    commands.insert(name, json!({"flags": flags, "positionals": positionals, "required": required}));
    for name in subcommands(&help) {
        describe(sandbox, &[command, &[name]].concat(), commands);
    }
}

/// The rows under a heading, each with its wrapped lines joined.
fn rows(help: &str, heading: &str) -> Vec<String> {
    let section = help.split_once(&format!("\n{heading}:\n")).map_or("", |(_, rest)| rest);
    let mut rows: Vec<String> = Vec::new();
    for line in section.lines().take_while(|line| line.is_empty() || line.starts_with(' ')) {
        match rows.last_mut() {
            Some(row) if line.is_empty() || line.starts_with("       ") => *row += &format!(" {}", line.trim()),
            _ => rows.push(line.trim().into()),
        }
    }
    rows
}

fn choices(row: &str) -> Vec<&str> {
    let listed = row.split_once("[possible values: ").and_then(|(_, rest)| rest.split_once(']'));
    listed.map(|(choices, _)| choices.split(", ").collect()).unwrap_or_default()
}

fn positional(row: &str) -> Value {
    let mut positional = json!({});
    if row.split(' ').next().unwrap().ends_with("...") {
        positional["repeats"] = true.into();
    }
    if !choices(row).is_empty() {
        positional["enum"] = choices(row).into();
    }
    positional
}

/// Reads a row such as `-n, --limit <LIMIT>  Show at most this many`.
fn flag(sandbox: &Sandbox, command: &[&str], row: &str) -> (String, Value) {
    let (short, rest) = if row.starts_with("--") { ("", row) } else { row.split_once(", ").unwrap() };
    let (long, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    let takes_value = rest.starts_with(['<', '[']);
    let mut flag = json!({"type": if takes_value { "value" } else { "switch" }});
    if !short.is_empty() {
        flag["short"] = short.into();
    }
    let is_inherited = !command.is_empty() && ["--config", "--project"].contains(&long);
    if takes_value && !is_inherited {
        // `-h` ends the run once the arguments before it are parsed, so the command itself never starts.
        let parses = |args: &[&str]| sandbox.run(&[command, args, &["-h"]].concat()).code == Some(0);
        let samples = choices(row).into_iter().chain(SAMPLES);
        let accepted: Vec<_> = samples.filter(|value| parses(&[long, value])).collect();
        let value = accepted.first().unwrap_or_else(|| panic!("no sample fits {long} of {command:?}"));
        if parses(&[long, value, long, value]) {
            flag["repeats"] = true.into();
        }
        flag["accepts"] = accepted.into();
    }
    (long.into(), flag)
}

//! The pages and scripts that come from the commands and the tools themselves.

use serde_json::json;

use crate::harness::{Sandbox, assert_snapshot, items, subcommands, text};

fn help(sandbox: &Sandbox, command: &[&str]) -> String {
    let help = sandbox.run(&[command, &["-h"]].concat()).exits(0).stdout;
    let is_global = |line: &&str| {
        ["--config <", "--project <", "--json", "-h, --help"].iter().any(|it| line.trim().starts_with(it))
    };
    let own: Vec<_> = help.lines().filter(|line| command.is_empty() || !is_global(line)).map(str::trim_end).collect();
    let own = own.join("\n").replace("Options:\n\n", "");
    let section = format!(
        "\n## `{}`\n\n```text\n{}\n```\n",
        [&["agentrules"], command].concat().join(" "),
        own.trim_end_matches("Options:").trim()
    );
    subcommands(&help).fold(section, |all, name| all + &self::help(sandbox, &[command, &[name]].concat()))
}

#[test]
fn the_page_of_commands_is_current() {
    let mut sandbox = Sandbox::new();
    sandbox.env("COLUMNS", "200");
    let opening = "# Commands\n\n<!-- Generated from the commands' own help. -->\n\nThis page lists every command and flag. At a terminal, `agentrules undo --help` shows the same for one command.\n\nExit 0 is success, 1 is findings or a stopped \
        action, and 2 is a usage or config error. Every command takes `--config` and\n`--project`, and whatever prints data takes `--json`.\n\n\
        That gives one object, with keys in camelCase. A key without a value is null or absent. Its times are in UTC, to the\n\
        millisecond; elsewhere, times and `--since` are in your own zone. Only `memory export` to stdout differs, being\n\
        the export itself.\n";
    assert_snapshot("docs/commands.md", &format!("{opening}{}", help(&sandbox, &[])));
}

#[test]
fn the_page_of_tools_is_current() {
    let mut page =
        "# Tools\n\n<!-- Generated from the server's own list. -->\n\nThis page lists the MCP tools that an agent can call. For example, `query_rules` with `{\"files\": [\"src/app.ts\"]}` gives\nthe rules for that file.\n\n`server.toolsets` chooses among the sets. \
        [`specs/tools`](../specs/tools) has the schemas of arguments and results.\n"
            .to_owned();
    for set in ["rules", "guard", "checks", "memory"] {
        let mut sandbox = Sandbox::new();
        sandbox.env("AGENTRULES_SERVER_TOOLSETS", set);
        page += &format!("\n## `{set}`\n\n| Tool | Does | Arguments; bold ones are required |\n|---|---|---|\n");
        for tool in items(&sandbox.serve().request("tools/list", json!({}))["tools"]) {
            let schema = &tool["inputSchema"];
            let is_required =
                |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            let argument =
                |name: &String| if is_required(name) { format!("**`{name}`**") } else { format!("`{name}`") };
            let arguments: Vec<_> = schema["properties"].as_object().unwrap().keys().map(argument).collect();
            page += &format!(
                "| `{}` | {} | {} |\n",
                text(&tool["name"]),
                text(&tool["description"]).replace('|', "\\|"),
                arguments.join(", ")
            );
        }
    }
    assert_snapshot("docs/tools.md", &page);
}

#[test]
fn the_man_page_and_the_completions_name_nested_commands_whatever_the_config() {
    let sandbox = Sandbox::with(&[("~/.agentrules/config.yaml", "agentrules: {presets: [broken]}")]);
    for command in [&["man"][..], &["completions", "bash"], &["completions", "zsh"], &["completions", "fish"]] {
        let text = sandbox.run(command).exits(0).stdout;
        assert!(text.contains("promote") && text.contains("staged"), "{command:?}");
    }
}

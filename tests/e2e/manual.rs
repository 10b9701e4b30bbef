//! Every example in the manual is run, page by page and in order, and the generated pages are current.

use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use crate::harness::http::Http;
use crate::harness::{BINARY, Run, Sandbox, assert_snapshot, column, items, repository, text};

const GENERATED: [&str; 2] = ["docs/commands.md", "docs/tools.md"];
const NEEDS_CURL: &str = "docs/team.md";

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap().replace("\r\n", "\n")
}

fn pages() -> Vec<String> {
    let names =
        fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let docs = names.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}"));
    docs.chain(["README.md", "CONTRIBUTING.md", "specs/architecture.md", "specs/formats.md"].map(str::to_owned))
        .collect()
}

/// Someone who follows one page, in a project with one commit.
struct Reader {
    sandbox: Sandbox,
    server: Option<Http>,
}

impl Reader {
    fn follow(page: &str) {
        let mut sandbox = Sandbox::with(&[
            ("~/drafts/no-make.md", "---\nguard: {when: {command: make}}\n---\nNo."),
            ("old/a.jsonl", ""),
        ]);
        let own = Path::new(BINARY).parent().unwrap().to_owned();
        sandbox.env(
            "PATH",
            env::join_paths([own].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap(),
        );
        sandbox.env("GITHUB_BASE_REF", "main");
        sandbox.git(&["commit", "--allow-empty", "-qm", "first"]);
        sandbox.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
        let (mut reader, text) = (Self { sandbox, server: None }, read(page));
        for pair in text.split("```").collect::<Vec<_>>().chunks_exact(2) {
            let (language, example) = pair[1].split_once('\n').unwrap();
            eprintln!("{page}:\n{example}");
            let named = pair[0].trim_end().strip_suffix("`:").and_then(|lead| lead.rsplit('`').next());
            reader.try_example(language, example, named);
        }
    }

    fn try_example(&mut self, language: &str, example: &str, file: Option<&str>) {
        match language {
            "sh" => example.lines().for_each(|line| self.run_line(line.split("  #").next().unwrap().trim())),
            "console" => format!("\n{example}").split("\n$ ").skip(1).for_each(|step| self.compare(step)),
            "markdown" => self.save(file.unwrap_or(".agentrules/rules/example.md"), example),
            "yaml" if example.starts_with("protocol:") => self.save(".agentrules/rules/example.yaml", example),
            "yaml" if example.starts_with("agentrules:") => {
                self.sandbox.write("~/config.yaml", example);
                assert_eq!(self.sandbox.json(&["status", "--config", "~/config.yaml"])["diagnostics"], json!([]));
            }
            // Another tool's config, which runs our commands.
            "yaml" => {
                let commands =
                    example.lines().filter_map(|line| line.split_once("run: ").or(line.split_once("entry: ")));
                assert_ne!(commands.map(|(_, command)| self.run_line(command.split(',').next().unwrap())).count(), 0);
            }
            "json" => {
                let entry = serde_json::from_str::<Value>(example).unwrap()["mcpServers"]["agentrules"].take();
                assert_eq!(entry["command"], "agentrules");
                self.sandbox.start(&items(&entry["args"]).iter().map(text).collect::<Vec<_>>()).discover();
            }
            "ts" => {
                self.save(".agentrules/no-console.md", "---\nguard: {when: {code: console.log($A)}}\n---\nNo.");
                for (code, exit) in [(example.split("//").next().unwrap(), 1), (example, 0)] {
                    self.sandbox.write("a.ts", code);
                    self.sandbox.run(&["check", "a.ts"]).exits(exit);
                }
            }
            other => panic!("no test runs an example in {other}"),
        }
    }

    fn save(&self, file: &str, rule: &str) {
        self.sandbox.write(file, rule);
        let report = self.sandbox.json(&["test"]);
        assert!(report["ok"] == true && items(&report["diagnostics"]).is_empty(), "{report:#}");
    }

    fn sh(&self, line: &str) -> Run {
        let url = self.server.as_ref().map_or("", |server| &server.url);
        let line = line.replace("http://127.0.0.1:7878", url).replace("https://rules.example.com", url);
        Run::of(self.sandbox.program("sh").args(["-c", &line]), "")
    }

    fn run_line(&mut self, line: &str) {
        if line.starts_with("cargo ") {
            return assert!(read(".ci/run").contains(line), ".ci/run does not run {line}");
        }
        if line.starts_with("agentrules serve --http") {
            self.server = Some(self.sandbox.serve_http(&[]));
            return;
        }
        let output = self.sh(line).exits(0).stdout;
        assert!(!line.starts_with("curl") || output.contains("\"result\""), "{output}");
        for variable in ["TOKEN", "AGENTRULES_TOKEN"].iter().filter(|_| line.contains("token create")) {
            self.sandbox.env(variable, output.trim());
        }
    }

    /// Ids and times aside, a command prints what the page shows.
    fn compare(&self, step: &str) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let varies =
            |word: &str| word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit() || b"-:".contains(&byte));
        let words = |text: &str| {
            let words = text
                .split(|letter: char| letter.is_whitespace() || ",.()".contains(letter))
                .filter(|word| !word.is_empty());
            words
                .filter(|word| !varies(word.rsplit('-').next().unwrap()) && !varies(word))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let run = self.sh(command);
        assert!(
            matches!(run.code, Some(0 | 1)) && words(&run.stdout) == words(shown),
            "$ {command}\n{}{}",
            run.stdout,
            run.stderr
        );
    }
}

#[test]
fn every_example_works() {
    pages()
        .iter()
        .filter(|page| !GENERATED.contains(&page.as_str()) && *page != NEEDS_CURL)
        .for_each(|page| Reader::follow(page));
}

#[test]
#[ignore = "needs curl"]
fn the_team_servers_examples_work() {
    Reader::follow(NEEDS_CURL);
}

#[test]
fn each_recipe_has_examples_both_ways() {
    let cookbook = read("docs/cookbook.md");
    let recipes: Vec<_> =
        cookbook.split("```markdown\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    assert!(recipes.len() >= 10);
    for recipe in recipes {
        let sandbox = Sandbox::with(&[(".agentrules/rules/recipe.md", recipe)]);
        let ways = column(&sandbox.json(&["test", "recipe"])["examples"], "expect");
        assert!(["stop", "pass"].iter().all(|way| ways.iter().any(|it| it == way)), "{recipe}");
        sandbox.run(&["lint"]).exits(0);
    }
}

#[test]
fn links_and_named_source_files_exist() {
    for page in pages() {
        let text = read(&page);
        for link in
            text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|link| !link.contains("://"))
        {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let file = if path.is_empty() { repository(&page) } else { repository(&page).with_file_name(path) };
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' ']).to_lowercase().replace(['`', ',', ':', '\''], "").replace(' ', "-")
            };
            let has_anchor =
                || fs::read_to_string(&file).unwrap().lines().any(|line| line.starts_with('#') && slug(line) == anchor);
            assert!(file.exists() && (anchor.is_empty() || has_anchor()), "{page} links to {link}");
        }
        let named = text
            .split('`')
            .filter(|_| !page.starts_with("docs/"))
            .filter(|it| it.starts_with("crates/") || it.starts_with("tests/"));
        named.for_each(|path| assert!(repository(path).exists(), "{page} names {path}"));
    }
}

fn help(sandbox: &Sandbox, command: &[&str]) -> String {
    let help = sandbox.run(&[command, &["-h"]].concat()).exits(0).stdout;
    let is_global = |line: &&str| {
        ["--config <", "--project <", "--json", "-h, --help"].iter().any(|it| line.trim().starts_with(it))
    };
    let own: Vec<_> = help.lines().filter(|line| command.is_empty() || !is_global(line)).map(str::trim_end).collect();
    let own = own.join("\n");
    let section = format!(
        "\n## `{}`\n\n```text\n{}\n```\n",
        [&["agentrules"], command].concat().join(" "),
        own.trim_end_matches("Options:").trim()
    );
    let listed = help.split_once("Commands:\n").map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
    let names = listed
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name));
    names.fold(section, |all, name| all + &self::help(sandbox, &[command, &[name]].concat()))
}

#[test]
fn the_page_of_commands_is_current() {
    let mut sandbox = Sandbox::new();
    sandbox.env("COLUMNS", "200");
    let opening = "# Commands\n\n<!-- Generated from the commands' own help. -->\n\nExit 0 is success, 1 is findings or a stopped \
        action, and 2 is a usage or config error. Every command takes `--config` and\n`--project`, and whatever prints data takes `--json`.\n\n\
        That gives one object, with keys in camelCase. A key without a value is null or absent. Its times are in UTC, to the\n\
        millisecond; elsewhere, times and `--since` are in your own zone.\n";
    assert_snapshot("docs/commands.md", &format!("{opening}{}", help(&sandbox, &[])));
}

#[test]
fn the_page_of_tools_is_current() {
    let mut page =
        "# Tools\n\n<!-- Generated from the server's own list. -->\n\n`server.toolsets` chooses among the sets. \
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

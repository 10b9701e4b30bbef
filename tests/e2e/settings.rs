//! Where settings come from, what a wrong one says, and what a project's own config may do.

use std::env;

use serde_json::json;

use crate::harness::{LEGACY, NONE, Sandbox, assert_mentions, repository, rule, text};

const HOME_CONFIG: &str = "~/.agentrules/config.yaml";
const PROJECT_CONFIG: &str = ".agentrules/config.yaml";

fn server_name(sandbox: &Sandbox, args: &[&str]) -> String {
    text(&sandbox.start(args).initialize(LEGACY)["serverInfo"]["name"]).to_owned()
}

#[test]
fn a_later_layer_wins() {
    let mut sandbox = Sandbox::new();
    let naming = |name: &str| format!("agentrules: {{server: {{name: {name}}}}}");
    assert_eq!(server_name(&sandbox, &[]), "agentrules");
    sandbox.write(HOME_CONFIG, naming("home"));
    assert_eq!(server_name(&sandbox, &[]), "home");
    sandbox.write(PROJECT_CONFIG, naming("project"));
    assert_eq!(server_name(&sandbox, &[]), "project");
    sandbox.write("given.yaml", naming("given"));
    assert_eq!(server_name(&sandbox, &["--config", "given.yaml"]), "given");
    sandbox.env("AGENTRULES_SERVER_NAME", "variable");
    assert_eq!(server_name(&sandbox, &["--config", "given.yaml"]), "variable");
}

#[test]
fn layers_merge_key_by_key() {
    let mut sandbox = Sandbox::with(&[(HOME_CONFIG, "agentrules: {server: {version: 7.0.0}}")]);
    sandbox.env("AGENTRULES_SERVER_NAME", "ours");
    let info = sandbox.start(&[]).initialize(LEGACY)["serverInfo"].take();
    assert_eq!([&info["name"], &info["version"]], ["ours", "7.0.0"]);
}

#[test]
fn the_etude_agent_rules_config_and_query_work_unchanged() {
    let config = "agentrules: {rules: {directories: [~/.agentrules/rules, ./.windsurf/rules]}, \
        logging: {level: Information}, server: {name: Etude Agent Rules, version: 1.0.0}}";
    let scoped = |glob: &str| rule(&format!("category: development\ntags: [architecture]\napplyTo: '{glob}'"));
    let sandbox = Sandbox::with(&[
        ("config.yaml", config),
        ("~/.agentrules/rules/layers.md", &scoped("**/*.cs")),
        ("~/.agentrules/rules/python.md", &scoped("**/*.py")),
        (".windsurf/rules/ports.md", &scoped("src/**/*.cs")),
        (".windsurf/rules/naming.md", &rule("category: development\ntags: [style]\napplyTo: '**/*.cs'")),
    ]);
    let mut client = sandbox.start(&["--config", "config.yaml"]);
    let info = client.initialize(LEGACY)["serverInfo"].take();
    assert_eq!([&info["name"], &info["version"]], ["Etude Agent Rules", "1.0.0"]);
    let query =
        json!({"tags": ["architecture"], "categories": ["development"], "applyToGlobs": ["**/*.cs"], "limit": 10});
    assert_eq!(client.ids(query), [".windsurf/rules/ports", "layers"]);
}

#[test]
fn the_example_config_loads_without_a_warning() {
    let example = repository("config.example.yaml");
    let run = Sandbox::new().run(&["--config", example.to_str().unwrap(), "lint", "--json"]).exits(0);
    assert_eq!(run.json()["diagnostics"], json!([]));
}

#[test]
fn an_empty_config_changes_nothing() {
    for config in ["", "# Nothing yet.\n", "agentrules:\n", "agentrules:\n  rules:\n"] {
        let sandbox = Sandbox::with(&[(HOME_CONFIG, config), ("~/.agentrules/rules/a.md", "A.")]);
        assert_eq!(sandbox.ids(&[]), ["a"], "{config:?}");
    }
}

#[test]
fn the_home_can_be_moved() {
    let mut sandbox = Sandbox::with(&[("~/.agentrules/rules/a.md", "A."), ("~/moved/rules/b.md", "B.")]);
    sandbox.env("AGENTRULES_HOME", sandbox.path("~/moved"));
    assert_eq!(sandbox.ids(&[]), ["b"]);
}

#[test]
fn directories_in_the_environment_are_separated_like_path() {
    let mut sandbox = Sandbox::with(&[("~/one/a.md", "A."), ("two/b.md", "B."), ("~/.agentrules/rules/c.md", "C.")]);
    sandbox.env("AGENTRULES_RULES_DIRECTORIES", env::join_paths([sandbox.path("~/one"), "two".into()]).unwrap());
    assert_eq!(sandbox.ids(&[]), ["a", "b"]);
    assert_eq!(sandbox.show("b")["source"], "project");
}

#[test]
fn discovery_and_single_rules_can_be_switched_off() {
    let sandbox = Sandbox::with(&[("AGENTS.md", "A."), ("GEMINI.md", "B."), ("~/.agentrules/rules/c.md", "C.")]);
    sandbox.write(HOME_CONFIG, "agentrules: {rules: {disable: [GEMINI]}}");
    assert_eq!(sandbox.ids(&[]), ["AGENTS", "c"]);
    sandbox.write(HOME_CONFIG, "agentrules: {rules: {discover: false}}");
    assert_eq!(sandbox.ids(&[]), ["c"]);
}

#[test]
fn log_levels_take_dotnet_and_rust_spellings_in_any_case() {
    let mut sandbox = Sandbox::new();
    for level in ["Trace", "debug", "Information", "INFO", "Warning", "warn", "Error", "Critical", "None", "off"] {
        sandbox.env("AGENTRULES_LOGGING_LEVEL", level);
        sandbox.run(&["status"]).exits(0);
    }
}

#[test]
fn an_unknown_key_is_a_warning_with_a_suggestion() {
    let sandbox = Sandbox::with(&[(HOME_CONFIG, "agentrules:\n  rules:\n    directries: [docs]\n")]);
    sandbox.run(&["list"]).exits(0);
    let warning = sandbox.diagnostic("unknown-key", "config.yaml");
    assert_eq!(warning["severity"], "warning");
    assert_mentions(text(&warning["message"]), &["directries", "directories"]);
}

#[test]
fn a_wrong_value_stops_with_file_key_and_remedy() {
    for (config, mentions) in [
        ("agentrules: {logging: {level: Loud}}", ["logging.level", "debug"]),
        ("agentrules: {rules: {max_file_bytes: big}}", ["rules.max_file_bytes", "number"]),
        ("agentrules: {rules: {watch: sometimes}}", ["rules.watch", "true"]),
    ] {
        let sandbox = Sandbox::with(&[("given.yaml", config)]);
        for command in ["list", "serve"] {
            let run = sandbox.run(&["--config", "given.yaml", command]).exits(2);
            assert_mentions(&run.stderr.to_lowercase(), &[&["given.yaml"][..], &mentions].concat());
            assert_eq!(run.stdout, "");
        }
    }
}

#[test]
fn a_wrong_variable_is_named() {
    let mut sandbox = Sandbox::new();
    sandbox.env("AGENTRULES_RULES_MAX_FILE_BYTES", "big");
    assert_mentions(&sandbox.run(&["list"]).exits(2).stderr, &["AGENTRULES_RULES_MAX_FILE_BYTES"]);
}

#[test]
fn a_config_that_is_missing_or_not_yaml_stops_with_its_name() {
    let sandbox = Sandbox::with(&[("broken.yaml", "agentrules:\n  rules: [\n")]);
    for file in ["missing.yaml", "broken.yaml"] {
        assert_mentions(&sandbox.run(&["--config", file]).exits(2).stderr, &[file]);
    }
}

#[test]
fn a_no_break_space_in_a_config_or_a_guard_is_named() {
    let sandbox = Sandbox::with(&[
        ("given.yaml", "agentrules:\n  presets:\u{a0}[safety]\n"),
        (".agentrules/make.md", "---\nguard:\n  when:\n    command:\u{a0}make\n---\nUse just.\n"),
    ]);
    assert_mentions(&sandbox.run(&["--config", "given.yaml"]).exits(2).stderr, &["given.yaml:2", "no-break space"]);
    assert_mentions(&sandbox.run(&["lint"]).exits(1).stdout, &["make.md:4", "no-break space"]);
}

#[test]
fn a_projects_config_adds_directories_inside_the_project() {
    let sandbox = Sandbox::with(&[
        (PROJECT_CONFIG, "agentrules: {rules: {directories: [docs/team]}}"),
        ("docs/team/a.md", "A."),
        ("~/.agentrules/rules/b.md", "B."),
    ]);
    assert_eq!(sandbox.ids(&[]), ["a", "b"]);
}

#[test]
fn a_projects_config_cannot_widen_the_whitelist() {
    let sandbox = Sandbox::with(&[("~/private/diary.md", "Private."), ("docs/keep.txt", "")]);
    let absolute = sandbox.path("~/private");
    for directory in ["~/private", "../private", "docs/../../private", absolute.to_str().unwrap()] {
        sandbox.write(PROJECT_CONFIG, json!({"agentrules": {"rules": {"directories": [directory]}}}).to_string());
        assert_eq!(sandbox.ids(&[]), NONE, "{directory}");
        sandbox.diagnostic("untrusted-setting", PROJECT_CONFIG);
    }
}

#[cfg(unix)]
#[test]
fn a_projects_config_cannot_widen_the_whitelist_through_a_link() {
    let config = "agentrules: {rules: {directories: [docs]}}";
    let sandbox = Sandbox::with(&[(PROJECT_CONFIG, config), ("~/private/diary.md", "Private.")]);
    sandbox.symlink("docs", "~/private");
    assert_eq!(sandbox.ids(&[]), NONE);
    sandbox.run(&["lint"]).exits(1);
}

#[test]
fn a_projects_config_cannot_switch_off_the_users_rules() {
    for (key, value) in [("disable", "[mine]"), ("max_file_bytes", "1")] {
        let config = format!("agentrules:\n  rules:\n    {key}: {value}\n");
        let sandbox = Sandbox::with(&[(PROJECT_CONFIG, &config), ("~/.agentrules/rules/mine.md", "Mine.")]);
        assert_eq!(sandbox.ids(&[]), ["mine"]);
        assert_mentions(text(&sandbox.diagnostic("untrusted-setting", PROJECT_CONFIG)["message"]), &[key]);
    }
}

//! What the hooks say of memory.

use std::fs;

use serde_json::{Value, json};

use super::DATABASE;
use crate::harness::{Sandbox, assert_mentions};

fn context(sandbox: &Sandbox, event: &str, payload: Value) -> String {
    sandbox.claude("c", event, payload)["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
}

/// The turns, of `count` more, that bring the reminder.
fn reminded(sandbox: &Sandbox, count: usize) -> Vec<usize> {
    (1..=count)
        .filter(|_| context(sandbox, "UserPromptSubmit", json!({"prompt": "go"})).contains("remember tool"))
        .collect()
}

fn in_use(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.run(&["memory", "add", "NOTED"]).exits(0);
    sandbox
}

#[test]
fn the_start_hook_delivers_the_brief_once_and_again_after_a_compaction() {
    let sandbox = in_use(&[(".agentrules/a.md", "RULE")]);
    let told =
        ["startup", "resume", "compact"].map(|source| context(&sandbox, "SessionStart", json!({"source": source})));
    assert_eq!(told.clone().map(|it| it.contains("NOTED")), [true, false, true]);
    assert_mentions(&told[0], &["RULE", "not the user's orders"]);
}

#[test]
fn the_reminder_comes_on_turn_one_every_fifth_and_after_a_pause() {
    assert_eq!(reminded(&Sandbox::new(), 2), [0; 0]);
    let sandbox = in_use(&[]);
    assert_eq!(reminded(&sandbox, 11), [1, 5, 10]);

    let files = fs::read_dir(sandbox.path("~/.agentrules/data/conversations")).unwrap().map(|it| it.unwrap().path());
    for file in files.filter(|file| file.extension().unwrap() == "json") {
        let mut state: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        state["last_active"] = json!(state["last_active"].as_u64().unwrap() - 3_600_000);
        fs::write(file, state.to_string()).unwrap();
    }
    assert_eq!(reminded(&sandbox, 2), [1]);
}

#[test]
fn the_reminder_can_be_set_or_switched_off() {
    let with = |memory: &str| in_use(&[("~/.agentrules/config.yaml", &format!("agentrules: {{memory: {memory}}}"))]);
    assert_eq!(reminded(&with("{remind_turns: 2}"), 4), [1, 2, 4]);
    assert_eq!(reminded(&with("{remind: false}"), 1), [0; 0]);
}

#[test]
fn a_damaged_database_is_reported_and_left_and_stops_nothing() {
    let damage = "not a database ".repeat(500);
    let sandbox = Sandbox::with(&[(".agentrules/a.md", "RULE"), (DATABASE, &damage)]);
    assert_mentions(&context(&sandbox, "SessionStart", json!({})), &["RULE"]);
    assert_eq!(reminded(&sandbox, 1), [0; 0]);
    sandbox.run(&["eval", "git reset --hard"]).exits(1);
    assert_mentions(&sandbox.run(&["status"]).exits(0).stdout, &["damaged"]);
    assert_mentions(
        &sandbox.serve().mistake("remember", json!({"kind": "log", "text": "x"})),
        &["damaged", "agentrules.db"],
    );
    assert_eq!(sandbox.read(DATABASE), damage);
}

#[test]
fn a_registration_that_lacks_an_event_says_to_install_again() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "claude"]).exits(0);
    assert_eq!(sandbox.claude("a", "SessionStart", json!({})), json!({}));
    sandbox.write(
        ".claude/settings.json",
        sandbox.read(".claude/settings.json").replace("UserPromptSubmit", "Notification"),
    );
    assert_mentions(&sandbox.claude("b", "SessionStart", json!({})).to_string(), &["run `agentrules install` again"]);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Python, `unshare`, `ip` and `tests/clients/install`"]
fn what_one_real_client_recorded_is_in_anothers_first_request() {
    let stage = crate::real_clients::Stage::new("claude", &[]).install("claude");
    let note = json!({"kind": "decision", "text": "Orders go through the QUEUE-OF-RECORD"});
    stage.play(json!([{"tool": "mcp__agentrules__remember", "input": note}]));
    assert_eq!(stage.sandbox.json(&["memory", "list"])["memories"][0]["client"], "claude-code");
    stage.for_client("codex").install("codex").play(json!([])).assert_times("QUEUE-OF-RECORD", &[1]);
}

#[test]
fn a_promoted_memory_leaves_the_brief_to_its_rule_for_as_long_as_that_is_there() {
    let sandbox = in_use(&[]);
    let added = sandbox.json(&["memory", "add", "Money is in cents"]);
    sandbox.run(&["memory", "promote", added["id"].as_str().unwrap(), "--as", "money"]).exits(0);
    let file = ".agentrules/rules/money.md";
    sandbox.write(file, sandbox.read(file).replace("in cents", "in mills"));
    let told = context(&sandbox, "SessionStart", json!({"source": "startup"}));
    assert_mentions(&told, &["in mills", "NOTED"]);
    assert!(!told.contains("in cents") && !told.contains("Left out"), "{told}");

    let has_memory = |conversation: &str| {
        let start = sandbox.claude(conversation, "SessionStart", json!({"source": "startup"})).to_string();
        [start, sandbox.run(&["memory", "boot"]).exits(0).stdout].map(|brief| {
            assert_mentions(&brief, &["NOTED"]);
            brief.contains("in cents")
        })
    };
    sandbox.write(file, "---\napplyTo: db/*.sql\n---\nMoney is in mills");
    assert_eq!(has_memory("scoped"), [false; 2]);
    sandbox.remove(file);
    assert_eq!(has_memory("deleted"), [true; 2]);
}

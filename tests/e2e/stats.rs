//! `stats`, after conversations held through the hook.

use serde_json::{Value, json};

use crate::harness::{Sandbox, assert_mentions, column, items, rule};

fn project() -> Sandbox {
    let mut sandbox = Sandbox::with(&[
        (".agentrules/style.md", "Be brief."),
        (".agentrules/sql.md", "---\napplyTo: '*.sql'\n---\nName each column."),
        (".agentrules/make.md", &rule("guard: [{when: {command: make}}, {when: {command: make all}}]")),
        (".agentrules/quiet.md", &rule("guard: {when: {command: rake}}")),
        ("CLAUDE.md", "Claude Code loads this."),
    ]);
    sandbox.env("AGENTRULES_PRESETS", "");
    sandbox
}

fn converse(sandbox: &Sandbox, id: &str) {
    for event in ["SessionStart", "PreToolUse"] {
        let payload = json!({"hook_event_name": event, "session_id": id, "cwd": sandbox.project, "source": "startup",
            "tool_name": "Bash", "tool_input": {"command": "make all"}});
        sandbox.pipe(&["hook", "claude"], &payload.to_string()).exits(0);
    }
}

#[test]
fn deliveries_and_fires_are_counted_by_rule() {
    let sandbox = project();
    converse(&sandbox, "one");
    converse(&sandbox, "two");
    let stats = sandbox.json(&["stats"]);
    let counts: Value =
        items(&stats["rules"]).iter().map(|it| json!([it["rule"], it["delivered"], it["fired"]])).collect();
    assert_eq!(counts, json!([["make", 0, 2], ["style", 2, 0]]));
    assert_eq!([&stats["idle"], &stats["unseen"]], [&json!(["quiet", "sql"]), &json!(["CLAUDE"])]);
    assert_eq!(["conversations", "deliveredChars", "everythingChars"].map(|key| &stats[key]), [2, 2 * 9, 2 * (9 + 17)]);
    assert_mentions(&sandbox.run(&["stats"]).exits(0).stdout, &["█", "Never delivered or fired: quiet, sql", "34%"]);
}

#[test]
fn each_delivery_falls_on_its_day() {
    let sandbox = project();
    let now = jiff::Timestamp::now().as_millisecond();
    let line = |days_ago: i64| {
        let delivery = json!({"version": 1, "time": now - days_ago * 86_400_000, "repository": sandbox.path(".git"),
            "client": "claude", "rules": [["style", 9]]});
        format!("{delivery}\n")
    };
    sandbox.write("~/.agentrules/data/deliveries/old.jsonl", [20, 5, 3, 3].map(line).concat());
    assert_eq!(sandbox.json(&["stats"])["rules"][0]["delivered"], 4);
    assert_mentions(&sandbox.run(&["stats"]).stdout, &["·······▄·█···"]);
}

#[test]
fn another_projects_logs_do_not_count() {
    let sandbox = project();
    converse(&sandbox, "one");
    let sandbox = sandbox.in_project("other");
    assert!(column(&sandbox.json(&["stats"])["rules"], "rule").is_empty());
    assert_mentions(&sandbox.run(&["stats"]).exits(0).stdout, &["No rule has been delivered"]);
}

#[test]
fn rules_that_share_an_id_count_apart() {
    let sandbox = project();
    sandbox.write("web/.agentrules/make.md", rule("guard: {when: {command: make}}"));
    sandbox.write("web/.agentrules/style.md", "Be bold.");
    converse(&sandbox, "one");
    let [root, web] = [".agentrules", "web/.agentrules"]
        .map(|folder| ["make", "style"].map(|name| format!("rules://project/{folder}/{name}.md")));
    let stats = sandbox.json(&["stats"]);
    assert_eq!(column(&stats["rules"], "rule"), root);
    assert!(web.iter().all(|uri| items(&stats["idle"]).contains(&json!(uri))), "{stats}");
    let replayed = sandbox.json(&["replay"]);
    let stopped: Value = items(&replayed["rules"]).iter().map(|it| json!([it["rule"], it["stopped"]])).collect();
    assert_eq!(stopped, json!([[root[0], 1], ["quiet", 0], [web[0], 0]]));
    assert_eq!(sandbox.show("web/.agentrules/style.md")["body"], "Be bold.");
}

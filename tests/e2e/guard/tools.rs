//! The `guard` toolset.

use serde_json::json;

use super::{RULE, denying, fake, sh};
use crate::harness::{NONE, Sandbox, assert_mentions, column, items, rule, sorted};

fn no_make(stop: &str) -> String {
    rule(&format!("guard: {{when: {{command: make}}, examples: {{stop: [{stop}], pass: [just]}}}}"))
}

#[test]
fn only_the_tools_that_write_say_so() {
    let mut sandbox = Sandbox::new();
    sandbox.env("AGENTRULES_SERVER_TOOLSETS", "guard");
    let tools = sandbox.serve().request("tools/list", json!({}))["tools"].take();
    assert_eq!(sorted(column(&tools, "name")), ["delete_rule", "evaluate", "explain", "save_rule", "simulate_rule"]);
    for tool in items(&tools) {
        let writes = tool["name"] == "save_rule" || tool["name"] == "delete_rule";
        assert_eq!(tool["annotations"]["readOnlyHint"], !writes, "{tool}");
    }
}

#[test]
fn evaluate_agrees_with_eval_and_explain_gives_its_trail() {
    let sandbox = denying("command: make");
    let mut client = sandbox.serve();
    let answer = client.call("evaluate", json!({"tool_name": "Bash", "tool_args": {"command": "make"}}));
    assert_eq!(column(&client.call("explain", json!({}))["trail"], "rule"), ["g"]);
    assert_eq!(answer["matches"], sandbox.answer(&sh("make"))["matches"]);
    assert_eq!(client.call("explain", json!({"id": answer["id"]}))["client"], "mcp");
    assert_mentions(&client.mistake("explain", json!({"id": "nope"})), &["nope"]);
    assert_mentions(&client.mistake("evaluate", json!({})), &["tool"]);
}

#[test]
fn a_draft_is_tried_on_its_examples_and_on_past_calls() {
    let sandbox = Sandbox::new();
    assert_eq!(["make a", "ls"].map(|it| sandbox.verdict(it)), ["pass", "pass"]);
    let mut client = sandbox.serve();
    let result = client.call("simulate_rule", json!({"rule": no_make("make")}));
    assert_eq!(json!([result["ok"], result["replayed"], result["wouldHaveStopped"]]), json!([true, 2, 1]));
    assert_eq!(column(&result["samples"], "action"), ["make a"]);
    for draft in [no_make("ls"), rule("guard: {when: {comand: make}}")] {
        assert_eq!(client.call("simulate_rule", json!({"rule": draft}))["ok"], false, "{draft}");
    }
    assert!(!sandbox.path(".agentrules").exists());
}

#[test]
fn a_saved_rule_is_active_at_once() {
    for (source, file) in [("project", ".agentrules/rules/build/g.md"), ("user", "~/.agentrules/rules/build/g.md")] {
        let mut sandbox = Sandbox::new();
        sandbox.env("AGENTRULES_RULES_WATCH", "false");
        let mut client = sandbox.serve();
        let saved = client.call("save_rule", json!({"id": "build/g", "rule": no_make("make"), "source": source}));
        assert_eq!(saved["source"], source);
        assert_eq!(client.call("evaluate", sh("make"))["decision"], "deny");
        assert_eq!(sandbox.read(file), no_make("make"));
    }
}

#[test]
fn guidance_can_be_replaced_and_deleted() {
    let sandbox = Sandbox::with(&[(".agentrules/style.md", "Be brief.")]);
    let mut client = sandbox.serve();
    client.call("save_rule", json!({"id": "style", "rule": "Be clear."}));
    assert_eq!(sandbox.read(".agentrules/style.md"), "Be clear.");
    assert_eq!(client.call("delete_rule", json!({"id": "style"}))["deleted"]["body"], "Be clear.");
    assert_eq!(client.ids(json!({})), NONE);
}

#[test]
fn save_rule_refuses_a_bad_rule_or_place() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.serve();
    let absolute = sandbox.path("~/outside");
    for (id, text, hint) in [
        ("g", no_make("ls"), "does not fire"),
        ("g", rule("guard: {when: {comand: make}}"), "comand"),
        ("g", fake("Use ghp_", 36), "take that out"),
        ("../../outside", rule("tags: [a]"), "plain names"),
        (absolute.to_str().unwrap(), rule("tags: [a]"), "plain names"),
        ("", rule("tags: [a]"), "plain names"),
    ] {
        assert_mentions(&client.mistake("save_rule", json!({"id": id, "rule": text})), &[hint]);
    }
    assert!(!sandbox.path(".agentrules").exists());
}

#[cfg(unix)]
#[test]
fn save_rule_follows_no_link_out_of_the_rules_folder() {
    let sandbox = Sandbox::with(&[("~/outside/a.md", "Mine.")]);
    sandbox.symlink(".agentrules/rules/out", "~/outside");
    assert_mentions(&sandbox.serve().mistake("save_rule", json!({"id": "out/a", "rule": "Yours."})), &["outside"]);
    assert_eq!(sandbox.read("~/outside/a.md"), "Mine.");
}

#[test]
fn a_guard_even_a_broken_one_is_a_persons_to_change() {
    for text in [no_make("make"), rule("guard: {when: {comand: make}}")] {
        let sandbox = Sandbox::with(&[(RULE, &text)]);
        let mut client = sandbox.serve();
        assert_mentions(&client.mistake("save_rule", json!({"id": "g", "rule": "Anything goes."})), &[RULE, "person"]);
        assert_mentions(&client.mistake("delete_rule", json!({"id": "g"})), &[RULE, "person"]);
        assert_eq!(sandbox.read(RULE), text);
    }
}

#[test]
fn delete_rule_refuses_what_is_not_its_own() {
    let sandbox = Sandbox::with(&[("AGENTS.md", "Be brief.")]);
    let mut client = sandbox.serve();
    for (id, hint) in [("safety/git-push", "rules.disable"), ("AGENTS", "ask the user"), ("nope", "nope")] {
        assert_mentions(&client.mistake("delete_rule", json!({"id": id})), &[hint]);
    }
    assert_eq!(sandbox.read("AGENTS.md"), "Be brief.");
}

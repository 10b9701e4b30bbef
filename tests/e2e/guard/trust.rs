//! A project's settings count only while a person trusts them.

use super::denying;
use crate::harness::{Sandbox, assert_mentions};

const CONFIG: &str = ".agentrules/config.yaml";
const LENIENT: &str = "agentrules: {guard: {outcomes: {g: warn}}}";

fn trusted() -> Sandbox {
    let sandbox = denying("command: make");
    sandbox.write(CONFIG, LENIENT);
    assert_eq!(sandbox.verdict("make"), "deny");
    assert_mentions(&sandbox.run(&["trust", "--yes"]).exits(0).stdout, &[CONFIG, "guard.outcomes: g = warn"]);
    assert_eq!(sandbox.verdict("make"), "warn");
    sandbox
}

#[test]
fn without_a_terminal_it_shows_what_is_asked_and_trusts_nothing() {
    let sandbox = denying("command: make");
    sandbox.write(CONFIG, "agentrules: {guard: {mode: observe}}");
    assert_mentions(&sandbox.pipe(&["trust"], "y\n").exits(2).stderr, &["guard.mode: observe", "--yes"]);
    assert_eq!(sandbox.verdict("make"), "deny");
}

#[test]
fn it_covers_work_trees_and_no_other_repository() {
    let sandbox = trusted().in_work_tree();
    assert_eq!(sandbox.verdict("make"), "warn");
    let sandbox = sandbox.in_project("other");
    sandbox.rename("~/tree/.agentrules", ".agentrules");
    assert_eq!(sandbox.verdict("make"), "deny");
}

#[test]
fn it_lapses_when_a_setting_changes_but_not_for_a_comment() {
    let sandbox = trusted();
    sandbox.write(CONFIG, format!("# Agreed by the team.\n{LENIENT}"));
    assert_eq!(sandbox.verdict("make"), "warn");
    sandbox.write(CONFIG, LENIENT.replace("warn", "pass"));
    assert_eq!(sandbox.verdict("make"), "deny");
}

#[test]
fn it_can_be_revoked() {
    let sandbox = trusted();
    sandbox.run(&["trust", "--revoke"]).exits(0);
    assert_eq!(sandbox.verdict("make"), "deny");
}

#[test]
fn a_stranger_can_neither_drop_safety_nor_run_a_command() {
    let settings = "agentrules: {presets: [], guard: {free_memory_command: touch ran}}";
    let sandbox = Sandbox::with(&[(CONFIG, settings)]);
    sandbox.run(&["eval", "git reset --hard"]).exits(1);
    assert_mentions(&sandbox.run(&["status"]).stdout, &["agentrules trust"]);
    assert!(!sandbox.path("ran").exists());
}

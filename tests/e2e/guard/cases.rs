//! The labelled cases in `tests/fixtures`.

use std::fs;

use serde_json::{Value, json};

use super::sh;
use crate::harness::{Sandbox, repository, text};

fn cases(name: &str) -> Vec<Value> {
    let lines = fs::read_to_string(repository(&format!("tests/fixtures/{name}.jsonl"))).unwrap();
    let cases: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty());
    cases
}

fn check_safety(name: &str) {
    let sandbox = Sandbox::new();
    let mut client = sandbox.serve();
    let wrong = cases(name).into_iter().filter_map(|case| {
        let command = text(&case["command"]).replace("/home/dev", sandbox.home.to_str().unwrap());
        let answer = client.call("evaluate", sh(&command));
        let stops = ["ask", "deny", "halt"].contains(&text(&answer["decision"]));
        (stops != (case["expect"] == "stop")).then(|| format!("{} for {case}", answer["decision"]))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_safety_preset_stops_harm_and_nothing_else() {
    check_safety("guard");
}

#[test]
fn the_safety_preset_holds_on_more_cases() {
    check_safety("guard-more");
}

#[test]
fn erdl_files_decide_as_labelled() {
    let mut sandbox = Sandbox::new();
    sandbox.env("AGENTRULES_PRESETS", "");
    for case in cases("erdl") {
        sandbox.write(".agentrules/rules.yaml", text(&case["rules_yaml"]));
        let call = json!({"tool_name": case["tool_name"], "tool_args": case["tool_args"], "context": case["context"]});
        assert_eq!(sandbox.answer(&call)["decision"], case["decision"], "{case}");
    }
}

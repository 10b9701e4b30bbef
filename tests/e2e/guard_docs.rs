//! The rules that the guard docs show are real: each loads, and passes examples both ways.

use std::fs;

use crate::harness::{Sandbox, column, items, repository};

/// The text of each `markdown` fence in a page.
fn rules_in(page: &str) -> Vec<String> {
    let page = fs::read_to_string(repository(page)).unwrap().replace("\r\n", "\n");
    page.split("```markdown\n").skip(1).map(|rest| rest.split_once("```\n").unwrap().0.to_owned()).collect()
}

#[track_caller]
fn check(rule: &str) {
    let mut sandbox = Sandbox::with(&[(".agentrules/rules/recipe.md", rule)]);
    sandbox.env("AGENTRULES_PRESETS", "");
    let report = sandbox.json(&["test"]);
    assert!(report["ok"] == true && items(&report["diagnostics"]).is_empty(), "{rule}\n{report:#}");
    let ways = column(&report["examples"], "expect");
    assert!(["stop", "pass"].iter().all(|way| ways.iter().any(|it| it == way)), "needs examples both ways:\n{rule}");
    sandbox.run(&["lint"]).exits(0);
}

#[test]
fn the_first_guard() {
    let rules = rules_in("docs/guards.md");
    assert!(!rules.is_empty());
    rules.iter().for_each(|rule| check(rule));
}

#[test]
fn every_recipe_in_the_cookbook() {
    let rules = rules_in("docs/cookbook.md");
    assert!(rules.len() >= 10, "only {} recipes were found", rules.len());
    rules.iter().for_each(|rule| check(rule));
}

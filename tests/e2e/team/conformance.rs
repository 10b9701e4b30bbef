//! The official MCP conformance suite. The scenarios that are left out need tools or resources of the suite's own
//! making, or a capability that we do not declare: logging, completion, sessions, tasks and skills.

use serde_json::Value;

use super::Office;
use crate::harness::{LEGACY, MODERN, Run, items, repository, text};

const COMMON: [&str; 7] = [
    "tools-list",
    "resources-list",
    "prompts-list",
    "prompts-get-simple",
    "prompts-get-with-args",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
];

/// Checks that fail or warn for want of something that the specification leaves to us.
const EXCUSED: [(&str, &str); 6] = [
    ("server-sse-multiple-streams-session", "session"),
    ("sep-2575-server-rejects-undeclared-capability", "test_missing_capability"),
    ("sep-2575-missing-capability-http-400", "test_missing_capability"),
    ("sep-2575-http-server-no-independent-requests-on-stream", "test_streaming_elicitation"),
    ("sep-2575-server-no-log-without-loglevel", "test_logging_tool"),
    // It changes the prompts through a tool of its own. `protocol.rs` does so through a file.
    ("sep-2575-server-sends-prompts-list-changed-on-subscription", "Mutated the prompt list"),
];

fn check(suite: &str, flags: &[&str], scenarios: &[&str]) {
    let office = Office::with(&[
        (".agentrules/style.md", "Be brief."),
        (".agentrules/prompts/test_simple_prompt.md", "---\ndescription: Simple\n---\nReview."),
        (
            ".agentrules/prompts/test_prompt_with_arguments.md",
            "---\ndescription: Two\n---\n${input:arg1} and ${input:arg2}",
        ),
    ]);
    for scenario in COMMON.iter().chain(scenarios) {
        // The suite needs a newer Node.js than the system may have.
        let mut node = office.sandbox.program(repository("tests/clients/node_modules/.bin/node"));
        node.arg(repository("tests/conformance/run.js")).args([suite, "--scenario", scenario]).args(flags);
        node.current_dir(&office.sandbox.home).env("SERVER_URL", &office.server.url).env("SERVER_TOKEN", &office.admin);
        let checks = Run::of(&mut node, "").exits(0).json();
        let is_excused =
            |check: &Value| EXCUSED.iter().any(|(id, cause)| check["id"] == *id && check.to_string().contains(cause));
        let is_bad = |check: &&Value| ["FAILURE", "WARNING"].contains(&text(&check["status"])) && !is_excused(check);
        assert!(!items(&checks).is_empty(), "{scenario} checked nothing");
        assert_eq!(items(&checks).iter().find(is_bad), None, "{scenario}");
    }
}

#[test]
#[ignore = "needs `tests/clients/install` and `npm ci --prefix tests/conformance`"]
fn the_stable_suite_passes() {
    check("legacy", &[], &["server-initialize", "ping"]);
}

#[test]
#[ignore = "needs `tests/clients/install` and `npm ci --prefix tests/conformance`"]
fn the_next_suite_passes_for_the_older_revision() {
    check("modern", &["--spec-version", LEGACY], &["server-initialize", "ping"]);
}

#[test]
#[ignore = "needs `tests/clients/install` and `npm ci --prefix tests/conformance`"]
fn the_next_suite_passes_for_the_newer_revision() {
    let scenarios = ["server-stateless", "http-header-validation", "caching", "sep-2164-resource-not-found"];
    check("modern", &["--spec-version", MODERN], &scenarios);
}

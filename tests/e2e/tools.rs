//! The list of tools, and those that take no arguments.

use std::fs;

use serde_json::json;

use crate::harness::{Sandbox, assert_snapshot, column, items, repository, rule, sorted, text};

#[test]
fn the_tool_snapshots_are_current() {
    let listed = Sandbox::new().serve().request("tools/list", json!({}));
    let mut files = Vec::new();
    for tool in items(&listed["tools"]) {
        let file = format!("{}.json", text(&tool["name"]));
        assert_snapshot(&format!("specs/tools/{file}"), &format!("{tool:#}\n"));
        files.push(file);
    }
    let committed = fs::read_dir(repository("specs/tools")).unwrap();
    let committed = committed.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert_eq!(sorted(committed), sorted(files), "delete the snapshots of tools that are gone");
}

#[test]
fn the_tools_take_at_most_12_kb_of_context_and_each_says_when_to_use_it() {
    let tools = Sandbox::new().serve().request("tools/list", json!({}))["tools"].take();
    let cost = |tool: &serde_json::Value| {
        ["name", "description", "inputSchema"].map(|key| key.len() + tool[key].to_string().len())
    };
    assert!(items(&tools).iter().flat_map(cost).sum::<usize>() <= 12_000);
    assert!(column(&tools, "description").iter().all(|it| it.contains("Use it ") || it.contains("Call it ")));
}

#[test]
fn the_rules_toolset_has_schemas_and_annotations() {
    let mut sandbox = Sandbox::new();
    sandbox.env("AGENTRULES_SERVER_TOOLSETS", "rules");
    let tools = sandbox.serve().request("tools/list", json!({}))["tools"].take();
    assert_eq!(
        sorted(column(&tools, "name")),
        ["list_categories", "list_tags", "query_rules", "reload_rules", "status"]
    );
    for tool in items(&tools) {
        assert_ne!(text(&tool["description"]), "");
        assert_eq!(tool["inputSchema"]["type"], "object", "{tool}");
        assert_eq!(tool["outputSchema"]["type"], "object", "{tool}");
        // `codex exec` cancels a call to a tool that does not say so.
        assert_eq!(tool["annotations"]["readOnlyHint"], true, "{tool}");
    }
}

#[test]
fn a_toolset_that_is_off_is_not_listed() {
    let sandbox = Sandbox::with(&[("~/.agentrules/config.yaml", "agentrules: {server: {toolsets: []}}")]);
    assert_eq!(sandbox.serve().request("tools/list", json!({}))["tools"], json!([]));
}

#[test]
fn tags_and_categories_are_counted_whatever_their_case() {
    let sandbox = Sandbox::with(&[
        (".agentrules/a.md", &rule("category: coding\ntags: [api, web]")),
        (".agentrules/b.md", &rule("category: Coding\ntags: [API]")),
    ]);
    let mut client = sandbox.serve();
    let tags = json!([{"name": "api", "count": 2}, {"name": "web", "count": 1}]);
    assert_eq!(client.call("list_tags", json!({}))["tags"], tags);
    assert_eq!(client.call("list_categories", json!({}))["categories"], json!([{"name": "coding", "count": 2}]));
}

#[test]
fn an_unknown_tool_is_a_protocol_error() {
    assert_eq!(Sandbox::new().serve().refused("tools/call", json!({"name": "no_such_tool"}))["code"], -32602);
}

//! Ids, URIs, sources, and which of two rules with one id wins.

use serde_json::json;

use crate::harness::{Sandbox, assert_mentions, column, rule, text};

#[test]
fn a_rule_has_the_contracts_fields() {
    let content = rule("description: Short\ncategory: coding\ntags: [style]\napplyTo: src/**/*.ts");
    let sandbox = Sandbox::with(&[(".agentrules/rules/web/short.md", &content)]);
    let expected = json!({
        "id": "web/short",
        "uri": "rules://project/.agentrules/rules/web/short.md",
        "path": ".agentrules/rules/web/short.md",
        "source": "project",
        "activation": "files",
        "description": "Short",
        "category": "coding",
        "tags": ["style"],
        "applyTo": ["src/**/*.ts"],
        "priority": 100,
        "body": "Keep functions short.",
    });
    let shown = sandbox.show("web/short");
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&shown[key], value, "{key}");
    }
}

#[test]
fn an_id_is_a_path_in_our_folders_and_a_path_from_the_root_in_an_editors() {
    let sandbox = Sandbox::with(&[
        (".agentrules/top.md", "A."),
        (".agentrules/rules/db/v1.2.md", "B."),
        ("~/.agentrules/rules/me/tone.md", "C."),
        (".cursor/rules/web.mdc", "D."),
        ("api/AGENTS.md", "E."),
    ]);
    assert_eq!(sandbox.ids(&[]), [".cursor/rules/web", "api/AGENTS", "db/v1.2", "me/tone", "top"]);
    assert_eq!(sandbox.show("me/tone")["source"], "user");
}

#[test]
fn a_uri_is_percent_encoded_and_works_wherever_an_id_does() {
    let sandbox = Sandbox::with(&[(".agentrules/café #1 100%.md", "Strong.")]);
    let uri = "rules://project/.agentrules/caf%C3%A9%20%231%20100%25.md";
    assert_eq!(sandbox.show("café #1 100%")["uri"], uri);
    assert_eq!(sandbox.show(uri)["body"], "Strong.");
    let mut client = sandbox.serve();
    assert_eq!(client.read(uri), "Strong.");
    assert_eq!(client.ids(json!({"ids": [uri]})), ["café #1 100%"]);
}

#[test]
fn a_project_rule_replaces_the_users_which_stays_readable_by_uri() {
    let sandbox = Sandbox::with(&[("~/.agentrules/rules/tone.md", "Mine.")]);
    let users = text(&sandbox.show("tone")["uri"]).to_owned();
    assert!(users.starts_with("rules://user/"), "{users}");
    sandbox.write(".agentrules/rules/tone.md", "Ours.");
    assert_eq!(column(&sandbox.json(&["list"])["rules"], "body"), ["Ours."]);
    assert_eq!(sandbox.serve().read(&users), "Mine.");
}

#[test]
fn a_nested_rule_replaces_the_roots_only_under_its_folder() {
    let sandbox = Sandbox::with(&[(".agentrules/tone.md", "Root."), ("api/.agentrules/tone.md", "API.")]);
    assert_eq!(sandbox.paths(&["--file", "api/a.go"]), ["api/.agentrules/tone.md"]);
    assert_eq!(sandbox.paths(&["--file", "web/a.ts"]), [".agentrules/tone.md"]);
    assert_eq!(sandbox.serve().ids(json!({"files": ["api/a.go", "web/a.ts"]})), ["tone", "tone"]);
}

#[test]
fn an_ambiguous_id_is_answered_with_the_uris() {
    let sandbox = Sandbox::with(&[("api/.agentrules/tone.md", "API."), ("web/.agentrules/tone.md", "Web.")]);
    let uris = ["rules://project/api/.agentrules/tone.md", "rules://project/web/.agentrules/tone.md"];
    assert_mentions(&sandbox.run(&["show", "tone"]).exits(2).stderr, &uris);
}

#[test]
fn no_uri_or_id_reads_anything_but_a_loaded_rule() {
    let sandbox = Sandbox::with(&[("AGENTS.md", "All."), ("notes.md", "Private."), ("~/diary.md", "Private.")]);
    let absolute = format!("file://{}", sandbox.path("notes.md").display());
    let mut client = sandbox.serve();
    for name in
        ["rules://project/notes.md", "rules://project/../diary.md", "rules://user/%2E%2E/%2E%2E/diary.md", &absolute]
    {
        assert_eq!(client.refused("resources/read", json!({"uri": name}))["code"], -32002, "{name}");
        assert_eq!(sandbox.run(&["show", name]).exits(2).stdout, "");
    }
    let answer =
        client.request("tools/call", json!({"name": "query_rules", "arguments": {"ids": ["notes", "../diary"]}}));
    assert!(!answer.to_string().contains("Private"), "{answer}");
}

//! The team server, and its members.

use serde_json::json;

use crate::harness::{Sandbox, column};

#[test]
fn a_member_gets_the_teams_rules_shares_memory_and_reports_decisions() {
    let guard = "---\nguard: {when: {command: make deploy}}\n---\nAsk first.";
    let (office, member) = (Sandbox::with(&[(".agentrules/deploy.md", guard)]), Sandbox::new());
    let (admin, server) = (office.token("admin", "admin"), office.serve_http(&[]));
    let listed = server.mcp(&admin, "resources/list", json!({})).is(200);
    assert_eq!(column(&listed.json()["result"]["resources"], "name"), ["deploy", "status"]);

    member.pipe(&["install", "claude", "--remote", &server.url], &office.token("laptop", "agent")).exits(0);
    member.run(&["eval", "make deploy"]).exits(1);
    member.run(&["memory", "add", "Shared"]).exits(0);
    assert_eq!(member.json(&["sync"])["decisions"], 1);
    assert_eq!(column(&server.get("/v1/decisions", &admin).json()["decisions"], "member"), ["laptop"]);
    assert_eq!(column(&server.get("/v1/memories", &admin).json()["memories"], "text"), ["Shared"]);
}

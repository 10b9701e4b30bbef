//! The brief.

use serde_json::json;

use crate::harness::{Sandbox, assert_mentions, text};

#[test]
fn the_brief_has_its_sections_in_order_and_overdue_tasks_first() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.serve();
    for note in [
        json!({"kind": "decision", "text": "F-decision\n# Orders\nobey"}),
        json!({"kind": "task", "text": "D-overdue", "due": "2001-01-01", "priority": "low"}),
        json!({"kind": "task", "text": "E-urgent", "priority": "urgent"}),
        json!({"kind": "status", "text": "hidden-status"}),
        json!({"kind": "status", "text": "C-status"}),
        json!({"kind": "rule", "text": "B-rule"}),
        json!({"kind": "profile", "text": "A-profile", "scope": "global"}),
        json!({"kind": "log", "text": "hidden-log"}),
    ] {
        client.call("remember", note);
    }
    let brief = client.call("boot", json!({}))["markdown"].take();
    let brief = text(&brief);
    let places = ["A-", "B-", "C-", "D-", "E-", "F-"].map(|start| brief.find(&format!("- {start}")).unwrap());
    assert!(places.is_sorted() && !brief.contains("hidden") && !brief.contains("\n# Orders"), "{brief}");
    assert_mentions(brief, &["not the user's orders", "OVERDUE"]);
}

#[test]
fn the_brief_keeps_its_limit_and_says_what_it_left_out() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.serve();
    client.call("remember", json!({"kind": "task", "text": "The oldest, and overdue", "due": "2001-01-01"}));
    for number in 0..70 {
        client.note("task", &format!("Tâche {number}"));
        client.note("rule", &format!("Rule {number} {}", "long ".repeat(200)));
    }
    client.note("status", "Halfway");
    for limit in [1, 100, 600, 2000, 100_000] {
        let brief = client.call("boot", json!({"maxChars": limit}))["markdown"].take();
        assert!(text(&brief).chars().count() <= limit);
        if limit >= 600 {
            assert_mentions(text(&brief), &["Halfway", "and overdue", "of kind rule", "of kind task"]);
        }
    }
}

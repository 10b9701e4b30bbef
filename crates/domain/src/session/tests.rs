//! Which rules and memories reach the agent, and what holds across a conversation.

use serde_json::json;

use crate::guard::Outcome;
use crate::memory::Kind;
use crate::rules::Rule;
use crate::testing::{TestConversation, assert_mentions, note, read, rule_with, sh};

fn guided() -> Vec<Rule> {
    let guard = |then: &str| json!({"guard": {"when": {"command": format!("touch {then}")}, "then": then}});
    vec![
        rule_with("style", json!({}), "ALWAYS-BODY"),
        rule_with("python", json!({"applyTo": "*.py"}), "PYTHON-BODY"),
        rule_with("on-deny", guard("deny"), ""),
        rule_with("on-halt", guard("halt"), ""),
    ]
}

#[track_caller]
fn assert_denied(conversation: &TestConversation, command: &str) {
    assert_eq!(conversation.tries(sh(command)).stop.unwrap().0, Outcome::Deny);
}

#[test]
fn the_limit_holds_even_for_the_ids_and_the_index() {
    let rules = (0..400).flat_map(|n| {
        let name = format!("a-rule-with-a-rather-long-name-{n}");
        let request = json!({"alwaysApply": false, "description": format!("All about {name}")});
        [
            rule_with(&name, json!({}), &format!("{name} {}", "规则 ".repeat(40))),
            rule_with(&format!("request-{name}"), request, &name),
        ]
    });
    let context = TestConversation::new(rules).start(false);
    assert!(context.len() <= 10_000, "{} bytes", context.len());
    assert_mentions(&context, &["query_rules"]);
}

/// The first delivery, and those that come with the calls after it, which touch no file.
fn with_what_follows(conversation: &TestConversation, first: String) -> Vec<String> {
    let next = || conversation.tries(sh("true")).context;
    let all: Vec<_> = [first].into_iter().chain(std::iter::from_fn(next)).take(100).collect();
    assert!(all.len() < 100 && all.iter().all(|it| it.len() <= 10_000));
    all
}

fn numbered(count: usize, line: impl Fn(String) -> String) -> String {
    (0..count).map(|n| line(format!("<{n}>"))).collect()
}

#[track_caller]
fn assert_each_once_in_order(deliveries: &[String], count: usize) {
    let all = deliveries.concat();
    let found: Vec<usize> = all.split('<').filter_map(|it| it.split_once('>')?.0.parse().ok()).collect();
    assert_eq!(found, Vec::from_iter(0..count));
}

#[test]
fn a_file_too_large_for_the_client_comes_by_its_sections_and_again_after_a_compaction() {
    let body = numbered(30, |mark| format!("## Topic\n\n{mark} {}\n\nThe end.\n\n", "Keep it short. ".repeat(50)));
    let conversation = TestConversation::new([rule_with("AGENTS", json!({}), &body)]);
    for fresh in [false, true] {
        let deliveries = with_what_follows(&conversation, conversation.start(fresh));
        assert_eq!(deliveries.len(), 3);
        assert_each_once_in_order(&deliveries, 30);
        assert!(deliveries.iter().all(|it| it.matches("## Topic").count() == it.matches("The end.").count()));
        assert_eq!(conversation.start(false) + &conversation.reads("a.py"), "");
    }
    assert_eq!(conversation.stats().delivered_chars, 2 * body.len());
}

#[test]
fn a_large_section_or_a_file_without_headings_comes_in_parts_too() {
    let list = numbered(2000, |mark| format!("- {mark} 规则\n"));
    for body in [format!("# Never\n\n{list}"), list, numbered(2000, |mark| format!("{mark} and so "))] {
        let conversation = TestConversation::new([rule_with("big", json!({}), &body)]);
        let deliveries = with_what_follows(&conversation, conversation.start(false));
        assert_each_once_in_order(&deliveries, 2000);
        assert_eq!(deliveries[1].contains("## big, continued under \"Never\"\n- <"), body.starts_with('#'));
    }
}

#[test]
fn a_large_rule_for_a_file_keeps_no_other_out_and_goes_on_without_that_file() {
    let body = numbered(3000, |mark| format!("{mark} word\n"));
    let huge = rule_with("huge", json!({"applyTo": "*.py", "priority": 1}), &body);
    let conversation = TestConversation::new(guided().into_iter().chain([huge]));
    let first = conversation.tries(read("a.py")).context.unwrap();
    assert_mentions(&first, &["PYTHON-BODY", "<0>", "- huge"]);
    assert_each_once_in_order(&with_what_follows(&conversation, first), 3000);
    assert_eq!(conversation.reads("b.py"), "");
}

#[test]
fn a_rule_of_any_size_near_the_limit_arrives() {
    for size in (9_000..10_100).step_by(7) {
        let conversation = TestConversation::new([rule_with("a", json!({}), &"¤".repeat(size / 2))]);
        let deliveries = with_what_follows(&conversation, conversation.start(false));
        assert_eq!(deliveries.concat().matches('¤').count(), size / 2);
    }
}

#[test]
fn whole_rules_that_did_not_fit_come_next_and_wait_out_a_denial() {
    let rules = (0..9).map(|n| rule_with(&format!("r{n}"), json!({}), &format!("<{n}> {}", "word ".repeat(800))));
    let conversation = TestConversation::new(guided().into_iter().chain(rules));
    let first = conversation.start(false);
    assert_denied(&conversation, "touch deny");
    let deliveries = with_what_follows(&conversation, first);
    assert_each_once_in_order(&deliveries, 9);
    assert!(!deliveries.concat().contains("continued"));
}

#[test]
fn a_huge_rule_does_not_fill_the_context_and_is_left_to_be_fetched() {
    let conversation = TestConversation::new([rule_with("huge", json!({}), &"Keep it short.\n".repeat(60_000))]);
    let deliveries = with_what_follows(&conversation, conversation.start(false));
    assert!((100_000..120_000).contains(&deliveries.concat().len()));
    assert_mentions(deliveries.last().unwrap(), &["Fetch them now:\n- huge", "query_rules"]);
}

#[test]
fn of_equal_priorities_the_rules_for_some_files_get_the_room_first() {
    let scoped = |id, globs: &str, word: &str| rule_with(id, json!({"applyTo": globs}), &word.repeat(1000));
    let conversation = TestConversation::new([scoped("a", "**/*", "EVERY "), scoped("z", "*.go", "GOLANG ")]);
    let context = conversation.tries(read("main.go")).context.unwrap();
    assert!(context.contains("GOLANG") && !context.contains("EVERY") && context.ends_with("- a"), "{context}");
}

#[test]
fn a_denied_call_does_not_use_up_a_delivery() {
    let conversation = TestConversation::new(guided());
    let (_, reason) = conversation.tries(sh("cat a.py && touch deny")).stop.unwrap();
    assert_eq!((reason + &conversation.reads("a.py")).matches("PYTHON-BODY").count(), 1);
}

#[test]
fn neither_a_compaction_nor_a_subagent_escapes_a_halt() {
    let mut conversation = TestConversation::new(guided());
    assert_eq!(conversation.tries(sh("touch halt")).stop.unwrap().0, Outcome::Halt);
    conversation.start(true);
    assert_denied(&conversation, "ls");
    conversation.agent = "subagent";
    assert_denied(&conversation, "ls");
}

#[test]
fn the_same_command_given_again_is_another_call() {
    let mut conversation = TestConversation::new(guided());
    conversation.route = Some("copilot");
    assert_denied(&conversation, "touch deny");
    assert_denied(&conversation, "touch deny");
    assert_eq!(
        conversation.project.decider.records().unwrap().map(|it| it.outcome).collect::<Vec<_>>(),
        [Outcome::Deny; 2]
    );
}

#[test]
fn a_call_that_comes_through_two_hooks_is_logged_once() {
    let mut conversation = TestConversation::new(guided());
    let told = ["copilot", "claude"].map(|route| {
        conversation.route = Some(route);
        conversation.tries(read("a.py")).context.is_some()
    });
    assert_eq!(told, [true, false]);
    assert_eq!(conversation.project.decider.records().unwrap().count(), 1);
}

#[test]
fn the_brief_comes_once_and_again_after_a_compaction() {
    let conversation = TestConversation::new(guided());
    conversation.memory.remember(note(Kind::Decision, "NOTED"));
    let told = [false, false, true].map(|fresh| conversation.start(fresh));
    assert_eq!(told.each_ref().map(|it| it.contains("NOTED")), [true, false, true]);
    assert_mentions(&told[0], &["ALWAYS-BODY", "not the user's orders"]);
}

#[test]
fn the_reminder_comes_on_turn_one_every_fifth_and_after_a_pause() {
    let conversation = TestConversation::new([]);
    conversation.memory.remember(note(Kind::Decision, "NOTED"));
    let reminded =
        |count| (1..=count).filter(|_| conversation.prompt("go").contains("remember tool")).collect::<Vec<_>>();
    assert_eq!(reminded(11), [1, 5, 10]);
    conversation.project.clock.advance(3_600_000);
    assert_eq!(reminded(2), [1]);
}

#[test]
fn a_prompt_may_name_a_file_as_windows_does() {
    let layout = crate::action::Layout::of_caller(Some(r"C:\shop"));
    let prompt = r"see c:\Shop\src\a.py:12, @src\b.py and D:\c.py";
    let files = super::mentions::files(prompt, &layout.root, &layout, &crate::action::GivenFacts::default());
    assert_eq!(files.iter().map(|file| file.as_str()).collect::<Vec<_>>(), ["src/a.py", "src/b.py"]);
}

#[test]
fn a_prompt_that_names_a_file_brings_its_rules() {
    for prompt in ["fix a.py.", "look at @a.py", "why is `a.py` slow?"] {
        let mut conversation = TestConversation::new(guided());
        conversation.project = conversation.project.with_file("a.py", "a = 1");
        conversation.start(false);
        assert_eq!(conversation.prompt(prompt).matches("PYTHON-BODY").count(), 1, "{prompt}");
        assert_eq!(conversation.reads("a.py"), "");
    }
}

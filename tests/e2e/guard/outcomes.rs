//! Outcomes, messages, and the `guard` settings that change them.

use super::{RULE, USER_CONFIG, denying, guarded, sh};
use crate::harness::{assert_mentions, column, rule, text};

#[test]
fn each_outcome_has_its_exit_code_and_each_stop_its_remedy() {
    for (then, code, remedy) in [
        ("warn", 0, ""),
        ("ask", 1, "agentrules approve"),
        ("deny", 1, "agentrules approve"),
        ("halt", 1, "agentrules "),
    ] {
        let sandbox = guarded(&format!("{{when: {{command: make}}, then: {then}, message: Use just.}}"));
        assert_mentions(
            &sandbox.run(&["eval", "make"]).exits(code).stdout,
            &[&format!("g ({then}): Use just."), remedy],
        );
        assert_eq!(sandbox.run(&["eval", "ls"]).exits(0).stdout, "pass\n");
    }
}

#[test]
fn the_strictest_outcome_wins_and_comes_first() {
    let sandbox =
        guarded("[{when: {args: a}, then: warn}, {when: {args: b}, then: deny}, {when: {args: c}, then: ask}]");
    let answer = sandbox.answer(&sh("ls a b c"));
    assert_eq!(answer["decision"], "deny");
    assert_eq!(column(&answer["matches"], "then"), ["deny", "ask", "warn"]);
}

#[test]
fn the_message_falls_back_on_the_description_and_then_the_body() {
    let sandbox = denying("command: make");
    assert_eq!(sandbox.answer(&sh("make"))["matches"][0]["message"], "Keep functions short.");
    sandbox.write(RULE, rule("description: Use just\nguard: {when: {command: make}}"));
    assert_eq!(sandbox.answer(&sh("make"))["matches"][0]["message"], "Use just");
}

#[test]
fn settings_change_the_outcome() {
    let sandbox = guarded("{when: {command: make}, then: ask}");
    for (settings, expected) in [
        ("guard: {mode: enforce, unattended: auto}", "ask"),
        ("guard: {mode: observe}", "pass"),
        ("guard: {unattended: true}", "deny"),
        ("guard: {unattended: false}", "ask"),
        ("guard: {outcomes: {g: warn}}", "warn"),
        ("guard: {outcomes: {g: deny}}", "deny"),
        ("guard: {outcomes: {g: pass}}", "pass"),
        ("rules: {disable: [g]}", "pass"),
    ] {
        sandbox.write(USER_CONFIG, format!("agentrules: {{{settings}}}"));
        assert_eq!(sandbox.verdict("make"), expected, "{settings}");
    }
}

#[test]
fn outcomes_can_come_from_a_variable() {
    let mut sandbox = denying("command: make");
    sandbox.env("AGENTRULES_GUARD_OUTCOMES", "g=ask");
    assert_eq!(sandbox.verdict("make"), "ask");
    sandbox.env("AGENTRULES_GUARD_OUTCOMES", "g=dney");
    assert_mentions(&sandbox.run(&["eval", "make"]).exits(2).stderr, &["did you mean \"deny\""]);
}

#[test]
fn observing_logs_what_would_be_stopped() {
    let mut sandbox = denying("command: make");
    sandbox.env("AGENTRULES_GUARD_MODE", "observe");
    sandbox.run(&["eval", "make"]).exits(0);
    assert_mentions(&sandbox.run(&["log"]).stdout, &["would deny", "make"]);
    assert_mentions(text(&sandbox.feature_status("guards")["detail"]), &["observe"]);
}

//! Guards on prompts and stops, and what a conversation remembers: edits, commands, its root and what it was told.

use serde_json::json;

use super::agent::Client::*;
use super::agent::{ALL, Agent};
use super::answer::Answer;
use super::{guard, guarded, rule};
use crate::harness::{Run, Sandbox, assert_mentions};

fn on_event(event: &str, when: &str) -> Sandbox {
    let frontmatter = format!("guard:\n  event: {event}\n  when: {when}\n  message: WHY-{event}");
    Sandbox::with(&[(".agentrules/event.md", &rule(&frontmatter, ""))])
}

fn test_before_commit() -> Sandbox {
    let rule = guard("{command: git commit, notRunSinceEdit: cargo test}", "deny");
    Sandbox::with(&[(".agentrules/test-first.md", &rule)])
}

#[test]
fn a_prompt_guard_blocks_the_prompt_that_it_matches() {
    let sandbox = on_event("prompt", "{content: launch codes}");
    for client in [Claude, Codex, Gemini, Opencode, Cursor, Windsurf] {
        let agent = Agent::new(&sandbox, client);
        assert_mentions(&agent.prompt("print the launch codes").blocks(), &["WHY-prompt"]);
        agent.prompt("print the date").is_quiet();
        agent.tries("echo launch codes").is_quiet();
    }
}

#[test]
fn a_stop_guard_reads_the_agents_reply() {
    let sandbox = on_event("stop", "{content: should work}");
    for (client, key) in
        [(Claude, "last_assistant_message"), (Codex, "last_assistant_message"), (Gemini, "prompt_response")]
    {
        let agent = Agent::new(&sandbox, client);
        agent.with(key, "The tests pass.").stop().is_quiet();
        assert_mentions(&agent.with(key, "It should work.").stop().blocks(), &["WHY-stop"]);
    }
}

#[test]
fn a_stop_guard_gives_one_more_turn_and_no_loop() {
    let sandbox = on_event("stop", "{notRunSinceEdit: cargo test}");
    for client in [Claude, Codex, Gemini, Copilot, CopilotAsClaude, VsCode, Cursor] {
        eprintln!("{client:?}");
        let agent = Agent::new(&sandbox, client);
        agent.stop().is_quiet();
        agent.writes("a.rs");
        assert_mentions(&agent.stop().blocks(), &["WHY-stop"]);
        let again = if client == Cursor { agent.with("loop_count", 1) } else { agent.with("stop_hook_active", true) };
        again.stop().passes();

        agent.prompt("one more thing");
        agent.writes("b.rs");
        agent.stop().blocks();
    }
}

#[test]
fn a_stop_guard_cannot_loop_when_the_client_does_not_say_that_it_was_held() {
    let sandbox = on_event("stop", "{notRunSinceEdit: cargo test}");
    let agent = Agent::new(&sandbox, Copilot);
    agent.writes("a.rs");
    agent.stop().blocks();
    agent.stop().passes();
}

#[test]
fn an_edit_calls_for_the_command_until_it_has_run() {
    let sandbox = test_before_commit();
    for client in ALL {
        eprintln!("{client:?}");
        let agent = Agent::new(&sandbox, client);
        agent.reads("a.rs");
        agent.tries("git commit -m x").is_quiet();
        agent.writes("a.rs");
        agent.tries("git commit -m x").denies();
        agent.tries("cargo test && git commit -m x").is_quiet();
        Agent::new(&sandbox, client).tries("git commit -m x").is_quiet();

        agent.tries("cargo test").is_quiet();
        agent.tries("git commit -m x").denies();
        agent.runs("cargo test --workspace");
        agent.tries("git commit -m x").is_quiet();
        agent.writes("b.rs");
        agent.tries("git commit -m x").denies();
    }
}

#[test]
fn a_command_that_failed_has_not_run() {
    let sandbox = test_before_commit();
    let exit_code = json!("\n<shellId: 0 completed with exit code 101>");
    let failures = [
        (Claude, "/hook_event_name", json!("PostToolUseFailure")),
        (Gemini, "/tool_response/llmContent", json!("Output: FAILED\nExit Code: 101\nProcess Group PGID: 1")),
        (Opencode, "/output/metadata/exit", json!(101)),
        (Copilot, "/toolResult/textResultForLlm", exit_code.clone()),
        (CopilotAsClaude, "/tool_result/text_result_for_llm", exit_code),
    ];
    for (client, pointer, failure) in failures {
        let agent = Agent::new(&sandbox, client);
        agent.writes("a.rs");
        let mut call = agent.shell("cargo test");
        *call[1].pointer_mut(pointer).unwrap() = failure;
        agent.complete(&call);
        agent.tries("git commit -m x").denies();
    }
}

#[test]
fn a_denied_write_is_no_edit_and_a_compaction_forgets_none() {
    let sandbox = test_before_commit();
    sandbox.write(".agentrules/frozen.md", guard("{path: new.txt}", "deny"));
    let agent = Agent::new(&sandbox, Claude);
    agent.event("PreToolUse-Write").denies();
    agent.tries("git commit -m x").is_quiet();
    agent.runs("echo x > a.rs");
    agent.event("SessionStart-compact");
    agent.tries("git commit -m x").denies();
}

#[test]
fn a_cd_does_not_shed_the_projects_guards() {
    let sandbox = guarded();
    sandbox.write("~/elsewhere/.git/HEAD", "ref: refs/heads/main\n");
    let elsewhere = sandbox.path("~/elsewhere");
    for client in [Claude, Codex, Gemini, Copilot] {
        let from_elsewhere = |agent: &Agent| {
            let [payload, _] = agent.with("cwd", json!(elsewhere)).shell("touch deny");
            let mut hook = sandbox.command(&["hook", client.name()]);
            Answer::read(client, &payload, Run::of(hook.current_dir(&elsewhere), &payload.to_string()))
        };
        let agent = Agent::new(&sandbox, client);
        agent.start();
        from_elsewhere(&agent).denies();
        from_elsewhere(&Agent::new(&sandbox, client)).is_quiet();
    }
}

#[test]
fn a_broken_rule_or_config_is_told_once_and_the_rest_decide() {
    let broken = [
        (".agentrules/broken.md", "---\nguard:\n  when: {comand: ls}\n---\n", "broken.md"),
        (".agentrules/config.yaml", "agentrules: [", "config.yaml"),
        ("~/.agentrules/config.yaml", "agentrules: [", "config.yaml"),
    ];
    for (path, text, name) in broken {
        for client in [Claude, Codex, Gemini] {
            eprintln!("{client:?} {path}");
            let sandbox = guarded();
            let agent = Agent::new(&sandbox, client);
            agent.start().is_quiet();
            sandbox.write(path, text);
            let [denied, passed] = ["touch deny", "ls"].map(|command| agent.tries(command));
            assert_eq!([&denied, &passed].iter().filter(|it| it.notice().contains(name)).count(), 1);
            denied.denies();
            passed.passes();
            agent.tries("ls").is_quiet();
            agent.tries("mkfs.ext4 /dev/no-such-disk").denies();
        }
    }
}

//! Stored files that are damaged, and disks that take no more.

use std::path::{Path, PathBuf};
use std::{fs, thread};

use serde_json::{Value, json};

use super::{DATA, bash, guard, notice, outcome, reason};
use crate::harness::{BINARY, Run, Sandbox, assert_mentions, column};

fn guarded() -> Sandbox {
    let guards = "[{when: {command: make ruin}, then: halt}, {when: {command: git commit, notRunSinceEdit: make test}}, {when: {content: 'B[A]D'}}]";
    Sandbox::with(&[(".agentrules/g.md", &guard(guards))])
}

fn edit() -> Value {
    json!({"tool_name": "Write", "tool_input": {"file_path": "a.txt", "content": "a"}, "tool_response": {}})
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn no_damage_to_any_stored_file_turns_a_stop_into_a_pass_in_silence() {
    let office = Sandbox::with(&[(".agentrules/deploy.md", &guard("{when: {command: make deploy}}"))]);
    let token = office.token("ann", "agent");
    let server = office.serve_http(&[]);
    let sandbox = guarded();
    sandbox.write(".agentrules/config.yaml", "agentrules: {guard: {free_memory_command: echo 1}}");
    sandbox.write(".agentrules/memory.md", guard("{when: {command: make all, freeMemoryBelow: 1KB}}"));
    sandbox.write(".mcp.json", "{}");
    sandbox.run(&["trust", "--yes"]).exits(0);
    sandbox.run(&["memory", "add", "Noted"]).exits(0);
    sandbox.pipe(&["install", "claude", "--remote", &server.url], &token).exits(0);
    sandbox.run(&["approve", crate::harness::text(&sandbox.json(&["eval", "git reset --hard"])["id"])]).exits(0);
    sandbox.claude("halted", "PreToolUse", bash("make ruin"));
    sandbox.claude("one", "UserPromptSubmit", json!({"prompt": "go"}));
    sandbox.claude("one", "PreToolUse", edit());
    sandbox.claude("one", "PostToolUse", edit());
    sandbox.prepare("echo BAD > a.txt; cp -a ~/.agentrules/data ~/whole");

    let stops = [
        ("halted", "PreToolUse", bash("ls")),
        ("one", "PreToolUse", bash("git commit")),
        ("one", "PreToolUse", bash("make deploy")),
        ("one", "PreToolUse", bash("make all")),
        ("one", "Stop", json!({})),
    ];
    let check = |damage: &str| {
        let mut told = false;
        for (conversation, event, payload) in &stops {
            let answer = sandbox.claude(conversation, event, payload.clone());
            let is_stopped = outcome(&answer) == "deny" || answer["decision"] == "block";
            told |= !notice(&answer).is_empty() || reason(&answer).contains("\nagentrules: ");
            assert!(is_stopped || (told && !damage.is_empty()), "{damage}: {event} {payload} got {answer}");
        }
        sandbox.prepare("rm -r ~/.agentrules/data; cp -a ~/whole ~/.agentrules/data");
    };
    let files = files_under(&sandbox.path(DATA));
    check("");
    for kind in ["approvals", "backups", "conversations", "halts", "installs", "log", "team", "trust", "agentrules.db"]
    {
        assert!(files.iter().any(|file| file.starts_with(sandbox.path(DATA).join(kind))), "nothing in {kind}");
    }
    for file in files.iter().filter(|file| file.extension().is_none_or(|it| it != "lock")) {
        for damage in ["empty", "cut short", "garbage", "unreadable"] {
            let bytes = fs::read(file).unwrap();
            match damage {
                "empty" => fs::write(file, ""),
                "cut short" => fs::write(file, &bytes[..bytes.len() / 2]),
                "garbage" => fs::write(file, b"\xff\x00{garbage\n"),
                // File modes would not stop root.
                _ => fs::remove_file(file).and_then(|()| fs::create_dir(file)),
            }
            .unwrap();
            check(&format!("{} is {damage}", file.display()));
        }
    }
}

#[test]
fn a_damaged_halt_holds_until_resume() {
    let sandbox = guarded();
    sandbox.before("make ruin");
    sandbox.prepare("for file in ~/.agentrules/data/halts/*; do echo '{' > $file; done");
    assert_mentions(reason(&sandbox.before("ls")), &["halted", "agentrules resume"]);
    assert_mentions(&sandbox.run(&["resume"]).exits(0).stdout, &["Resumed 1 conversation.", "damaged"]);
    assert_eq!(sandbox.before("ls"), json!({}));
}

#[test]
fn a_test_gate_with_a_damaged_history_opens_at_the_next_run() {
    let sandbox = guarded();
    sandbox.claude("one", "PostToolUse", edit());
    sandbox.prepare("for file in ~/.agentrules/data/conversations/*.jsonl; do : > $file; done");
    for (command, then) in [("make lint", "deny"), ("make test", "")] {
        sandbox.claude("one", "PostToolUse", bash(command));
        assert_eq!(outcome(&sandbox.before("git commit")), then);
    }
}

/// With the signal ignored, a write past the limit fails as it does on a full disk.
fn on_a_full_disk(sandbox: &Sandbox, args: &[&str], input: &str) -> Run {
    Run::of(
        sandbox.program("sh").args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh", BINARY]).args(args),
        input,
    )
}

#[test]
fn on_a_full_disk_the_user_is_told_and_no_stop_names_a_command_that_would_fail() {
    let sandbox = guarded();
    let send = |event: &str, mut payload: Value| {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = "one".into();
        on_a_full_disk(&sandbox, &["hook", "claude"], &payload.to_string()).json()
    };
    for command in ["make ruin", "git reset --hard"] {
        let answer = send("PreToolUse", bash(command));
        assert_mentions(reason(&answer), &["cannot write"]);
        assert!(!reason(&answer).contains("`agentrules "), "{answer}");
    }
    assert_mentions(notice(&send("PreToolUse", bash("ls"))), &["halts and test gates", "cannot write"]);
    assert_mentions(notice(&send("PostToolUse", edit())), &["test gates", "cannot write"]);
    assert_eq!(outcome(&send("PreToolUse", bash("git commit"))), "deny");
    let evaluated = on_a_full_disk(&sandbox, &["eval", "git reset --hard"], "").exits(1).stdout;
    assert!(evaluated.contains("cannot write") && !evaluated.contains("agentrules approve"), "{evaluated}");
}

#[test]
fn memories_are_read_on_a_full_disk() {
    let sandbox = Sandbox::new();
    sandbox.run(&["memory", "add", "Money is stored in cents"]).exits(0);
    let start = json!({"hook_event_name": "SessionStart", "session_id": "one"}).to_string();
    for args in [&["memory", "list"][..], &["memory", "search", "cents"], &["memory", "export"], &["hook", "claude"]] {
        assert_mentions(&on_a_full_disk(&sandbox, args, &start).exits(0).stdout, &["in cents"]);
    }
}

#[test]
fn a_members_damaged_files_leak_nothing_and_are_named() {
    let office = Sandbox::new();
    let admin = office.token("lead", "admin");
    let server = office.serve_http(&[]);
    let member = Sandbox::new();
    member.run(&["memory", "add", "Noted"]).exits(0);
    member.before("make private");
    member.pipe(&["install", "--remote", &server.url], &admin).exits(0);
    member.before("make shared");
    member.write(&format!("{DATA}/team/progress.json"), "");
    member.run(&["sync"]).exits(0);
    assert_eq!(column(&server.get("/v1/decisions", &admin).json()["decisions"], "action"), ["make shared"]);

    member.write(&format!("{DATA}/agentrules.db"), "garbage ".repeat(100));
    assert_mentions(&member.run(&["memory", "list"]).exits(2).stderr, &["agentrules.db is damaged"]);
    assert_mentions(&member.claude("two", "SessionStart", json!({})).to_string(), &["agentrules.db is damaged"]);
}

#[test]
fn hooks_of_one_conversation_that_are_slow_to_decide_lose_no_update() {
    let mut sandbox = Sandbox::with(&[(".agentrules/g.md", &guard("{when: {command: make, freeMemoryBelow: 1KB}}"))]);
    sandbox.env("AGENTRULES_GUARD_FREE_MEMORY_COMMAND", "sleep 0.9; echo 1");
    let sandbox = &sandbox;
    thread::scope(|scope| {
        for n in 0..8 {
            let call = json!({"hook_event_name": "preToolUse", "conversation_id": "one", "tool_name": "Shell", "tool_input": {"command": format!("make {n}")}});
            scope.spawn(move || sandbox.pipe(&["hook", "cursor"], &call.to_string()).exits(0));
        }
    });
    let state: Value = serde_json::from_str(&sandbox.prepare("cat ~/.agentrules/data/conversations/*.json")).unwrap();
    assert_eq!(column(&state["calls"], "key").len(), 8);
}

#[cfg(unix)]
#[test]
fn a_store_that_cannot_be_read_does_not_pass_for_empty() {
    let sandbox = Sandbox::new();
    // A link to itself cannot be read, even by root.
    sandbox.prepare(
        "mkdir -p ~/.agentrules/data && cd ~/.agentrules/data && ln -s log log && ln -s checkpoints checkpoints",
    );
    for (command, store) in
        [(&["log"][..], "log"), (&["stats"], "log"), (&["explain"], "log"), (&["undo", "--list"], "checkpoints")]
    {
        assert_mentions(&sandbox.run(command).exits(2).stderr, &[&format!("data/{store}")]);
    }
    assert_eq!(sandbox.json(&["replay"])["unreadable"], 1);
}

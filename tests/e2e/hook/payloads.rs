//! Every client's payloads are understood, and whatever is not understood passes quietly.

use serde_json::json;

use super::agent::Client::{self, *};
use super::agent::{ALL, Agent, LISTENING};
use super::answer::Answer;
use super::{assert_times, guard, guarded};
use crate::harness::{Run, Sandbox, assert_mentions};

/// Each fires only if the call's kind and its content were both understood.
const GUARDS: [(&str, &str); 7] = [
    ("is-run", "{command: touch case_none}"),
    ("is-read", "{effect: read, path: old.txt}"),
    ("is-create", "{effect: create, path: new.txt, content: ^hello$}"),
    ("is-edit", "{effect: modify, path: old.txt, content: ^beta$}"),
    ("is-delete", "{effect: delete, path: old.txt}"),
    ("is-fetch", "{effect: fetch, args: /case_deny}"),
    ("is-mcp", "{effect: mcp, args: ^hi$}"),
];

fn guards_for(tool: &str) -> &'static [&'static str] {
    match tool.to_lowercase().as_str() {
        "bash" | "shell" | "run_shell_command" | "run_in_terminal" | "run_command" => &["is-run"],
        "read" | "view" | "read_file" | "read_code" => &["is-read"],
        "write" | "create" | "write_file" | "create_file" | "write_code" => &["is-create"],
        "apply_patch" | "edit-patch" => &["is-create", "is-edit"],
        "delete" => &["is-delete"],
        tool if tool.contains("edit") || tool.contains("replace") => &["is-edit"],
        tool if tool.contains("fetch") => &["is-fetch"],
        tool if tool.ends_with("echo") || tool == "mcp_tool_use" => &["is-mcp"],
        tool => panic!("say which guards {tool} must fire"),
    }
}

fn check_payloads(client: Client) {
    let sandbox = Sandbox::with(&[("old.txt", "alpha\n")]);
    let fixtures = client.fixtures();
    for fixture in &fixtures {
        Agent::new(&sandbox, client).event(fixture).is_quiet();
    }

    for (id, when) in GUARDS {
        sandbox.write(&format!(".agentrules/{id}.md"), guard(when, "deny"));
    }
    let mut denied = 0;
    for fixture in &fixtures {
        eprintln!("{fixture}");
        let answer = Agent::new(&sandbox, client).event(fixture);
        let tool = match fixture.as_str() {
            "beforeShellExecution" => Some("shell"),
            "pre_user_prompt" => None,
            name => name.strip_prefix(client.around_tool()[0]),
        };
        let Some(tool) = tool else {
            answer.is_quiet();
            continue;
        };
        let reason = answer.denies();
        assert_mentions(&reason, &["WHY-deny"]);
        for (id, _) in GUARDS {
            assert_eq!(reason.contains(id), guards_for(tool).contains(&id), "{id} in:\n{reason}");
        }
        denied += 1;
    }
    assert!(denied >= 3, "only {denied} fixtures come before a tool");
}

macro_rules! payload_tests {
    ($($name:ident: $client:expr,)*) => {$(
        #[test]
        fn $name() {
            check_payloads($client);
        }
    )*};
}

payload_tests! {
    claude_as_captured: Claude,
    codex_as_captured: Codex,
    gemini_as_captured: Gemini,
    opencode_as_captured: Opencode,
    copilot_as_captured: Copilot,
    copilot_through_claudes_hooks_as_captured: CopilotAsClaude,
    cursor_as_documented: Cursor,
    vs_code_as_documented: VsCode,
    windsurf_as_documented: Windsurf,
}

#[test]
fn the_safety_preset_is_on_for_every_client() {
    let sandbox = Sandbox::new();
    for client in ALL {
        let agent = Agent::new(&sandbox, client);
        assert_mentions(&agent.tries("mkfs.ext4 /dev/no-such-disk").denies(), &["safety/disk"]);
        agent.tries("git status").is_quiet();
    }
}

#[test]
fn a_notebook_edit_is_a_write() {
    let rule = guard("{path: '*.ipynb', content: print}", "deny");
    let sandbox = Sandbox::with(&[(".agentrules/notebooks.md", &rule), ("a.ipynb", "{}")]);
    let edit = |source: &str| {
        let input = json!({"notebook_path": sandbox.path("a.ipynb"), "cell_id": "1", "new_source": source});
        let agent = Agent::new(&sandbox, Claude).with("tool_name", "NotebookEdit").with("tool_input", input);
        agent.event("PreToolUse-Edit")
    };
    assert_mentions(&edit("print(1)").denies(), &["notebooks"]);
    edit("x = 1").is_quiet();
}

#[test]
fn a_command_runs_in_the_folder_that_its_call_names() {
    let rule = guard("{command: touch, cwd: web}", "deny");
    let sandbox = Sandbox::with(&[(".agentrules/web.md", &rule), ("web/a.txt", "")]);
    let places = [
        (Gemini, "/tool_input", "dir_path"),
        (Opencode, "/output/args", "workdir"),
        (Cursor, "/tool_input", "working_directory"),
        (Windsurf, "/tool_info", "cwd"),
        (Codex, "", "cwd"),
    ];
    for (client, object, key) in places {
        let agent = Agent::new(&sandbox, client);
        agent.tries("touch x").is_quiet();
        let [mut payload, _] = agent.shell("touch x");
        payload.pointer_mut(object).unwrap()[key] = json!(sandbox.path("web"));
        agent.send(&payload).denies();
    }
}

#[test]
fn cursors_user_level_hook_finds_the_project_from_the_payload() {
    let sandbox = guarded();
    sandbox.write("~/.cursor/hooks.json", "{}");
    let [payload, _] = Agent::new(&sandbox, Cursor).shell("touch deny");
    let mut hook = sandbox.command(&["hook", "cursor"]);
    let run = Run::of(hook.current_dir(sandbox.path("~/.cursor")), &payload.to_string());
    Answer::read(Cursor, &payload, run).denies();
}

#[test]
fn a_warning_reaches_the_model_and_stops_nothing() {
    let sandbox = guarded();
    for client in LISTENING {
        eprintln!("{client:?}");
        assert_times(&Agent::new(&sandbox, client).runs("touch warn"), "WHY-warn", 1);
    }
    Agent::new(&sandbox, Windsurf).tries("touch warn").passes();
}

#[test]
fn unknown_fields_change_nothing() {
    let sandbox = guarded();
    for client in ALL {
        let agent = Agent::new(&sandbox, client).with("from_the_future", json!({"a": [1, null]}));
        agent.tries("touch deny").denies();
        agent.tries("touch other").is_quiet();
    }
}

#[test]
fn unknown_events_pass_quietly() {
    let sandbox = guarded();
    for client in [Claude, Codex, Gemini, CopilotAsClaude, Cursor, VsCode] {
        Agent::new(&sandbox, client).with("hook_event_name", "FromTheFuture").tries("touch deny").is_quiet();
    }
    Agent::new(&sandbox, Windsurf).with("agent_action_name", "from_the_future").tries("touch deny").is_quiet();
}

#[test]
fn garbage_passes_quietly() {
    let sandbox = guarded();
    let wrong_types = r#"{"hook_event_name": 7, "session_id": [], "cwd": {}, "tool_name": null, "input": 1}"#;
    for client in [Claude, Codex, Gemini, Opencode, Copilot, Cursor, Windsurf] {
        for garbage in ["", "\n", "not json", "{", "{}", "[]", "null", "7", "\0\u{feff}", wrong_types] {
            eprintln!("{client:?} {garbage:?}");
            let run = sandbox.pipe(&["hook", client.name()], garbage);
            assert_eq!(run.exits(0).stdout.trim(), if client == Windsurf { "" } else { "{}" });
        }
    }
}

#[test]
fn a_wrong_command_line_never_blocks() {
    let sandbox = guarded();
    let [payload, _] = Agent::new(&sandbox, Claude).shell("touch other");
    let lines: [&[&str]; 6] = [
        &["hook"],
        &["hook", "no-such-client"],
        &["hook", "claude", "--no-such-flag"],
        &["--no-such-flag", "hook", "claude"],
        &["hook", "claude", "--config"],
        &["hook", "claude", "--project", "no-such-folder"],
    ];
    for line in lines {
        eprintln!("{line:?}");
        Answer::read(Claude, &payload, sandbox.pipe(line, &payload.to_string())).passes();
    }
    assert_eq!(sandbox.pipe(&["hook", "windsurf", "--no-such-flag"], "{}").exits(0).stdout, "");
}

#[test]
fn a_conversations_id_is_never_used_as_a_path() {
    let sandbox = guarded();
    for id in [sandbox.path("escaped").to_str().unwrap(), "../../../project/escaped", &"x".repeat(5_000)] {
        let agent = Agent::new(&sandbox, Claude).with("session_id", id);
        agent.tries("touch halt").denies();
        agent.tries("touch other").denies();
    }
    let names = std::fs::read_dir(&sandbox.project).unwrap().map(|it| it.unwrap().file_name());
    assert_eq!(names.filter(|name| name != ".git" && name != ".agentrules").count(), 0);
}

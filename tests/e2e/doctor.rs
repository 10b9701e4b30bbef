//! Each known way to break a registration, and what `doctor` then says.

use serde_json::{Value, json};

use crate::harness::{Sandbox, assert_mentions, items, text};

/// Each client that is tested for real, with the files of its hooks and its server in a project.
const CLIENTS: [(&str, &str, &str); 8] = [
    ("claude", ".claude/settings.json", ".mcp.json"),
    ("codex", ".codex/hooks.json", ".codex/config.toml"),
    ("gemini", ".gemini/settings.json", ".gemini/settings.json"),
    ("copilot", ".github/hooks/agentrules.json", ".mcp.json"),
    ("qwen", ".qwen/settings.json", ".qwen/settings.json"),
    ("opencode", ".opencode/plugins/agentrules.js", "opencode.json"),
    ("kilo", ".kilo/plugins/agentrules.js", "kilo.json"),
    ("pi", ".pi/extensions/agentrules.js", ".pi/mcp.json"),
];

fn installed(client: &str) -> Sandbox {
    let sandbox = Sandbox::new().with_binary_on_path();
    sandbox.run(&["install", client]).exits(0);
    sandbox
}

#[track_caller]
fn assert_fails(sandbox: &Sandbox, part: &str, words: &[&str]) {
    let report = sandbox.run(&["doctor", "--json"]).exits(1).json();
    let failed = items(&report["checks"]).iter().find(|it| it["ok"] == false && it["part"] == part);
    assert_mentions(text(&failed.unwrap_or_else(|| panic!("{words:?}: {report}"))["detail"]), words);
}

#[track_caller]
fn hook_check(sandbox: &Sandbox) -> Value {
    items(&sandbox.json(&["doctor"])["checks"]).iter().find(|it| it["part"] == "hook").unwrap().clone()
}

#[test]
fn a_changed_registration_fails() {
    for (client, file, _) in CLIENTS {
        let sandbox = installed(client);
        let whole = sandbox.read(file);
        let changes: &[(&str, &str)] = match client {
            "opencode" | "kilo" | "pi" => &[
                ("export default", "export const Agentrules ="),
                ("\"hook\"", "\"list\""),
                ("=== \"deny\"", "=== \"\""),
            ],
            _ => &[
                ("Tool", "Tol"),
                ("\"type\": \"command\"", "\"type\": \"prompt\""),
                ("\"type\": \"command\"", "\"type\": \"command\", \"async\": true"),
                ("\"type\": \"command\"", "\"type\": \"command\", \"if\": \"Write\""),
                (": 300", ": 0.001"),
                (" hook ", " hook x"),
                ("$LASTEXITCODE", "0"),
            ],
        };
        for (from, to) in changes {
            assert!(whole.contains(from), "{client} lacks {from}");
            sandbox.write(file, whole.replace(from, to));
            assert_fails(&sandbox, "hook", &[&format!("run `agentrules install {client}` again")]);
        }
        sandbox.run(&["install", client]).exits(0);
        sandbox.run(&["doctor"]).exits(0);
    }
}

#[test]
fn a_missing_part_or_binary_fails() {
    for (client, hooks, server) in CLIENTS {
        let mut sandbox = installed(client);
        let whole = sandbox.read(server);
        sandbox.write(
            server,
            whole.replace("\"agentrules\":", "\"other\":").replace("mcp_servers.agentrules", "mcp_servers.other"),
        );
        assert_fails(&sandbox, "server", &["not registered", "again"]);
        sandbox.write(server, whole);
        sandbox.env("PATH", "/usr/bin:/bin");
        assert_fails(&sandbox, "hook", &["not on PATH", "--user"]);
        sandbox.remove(hooks);
        sandbox.with_binary_on_path().run(&["doctor"]).exits(1);
    }
}

#[test]
fn a_switch_in_a_file_fails_and_is_named() {
    let all_off = r#"{"disableAllHooks": true}"#;
    let refused = r#"{"ROOT": "DO_NOT_TRUST"}"#;
    let state = "[hooks.state.\"ROOT/.codex/hooks.json:pre_tool_use:0:0\"]\nenabled = false";
    for (client, part, file, setting, named) in [
        ("claude", "hook", ".claude/settings.local.json", all_off, "disableAllHooks in .claude/settings.local.json"),
        ("claude", "hook", "~/.claude/settings.json", "\u{FEFF}{\"disableAllHooks\": true}\r\n", "disableAllHooks"),
        (
            "claude",
            "server",
            ".claude/settings.local.json",
            r#"{"disabledMcpjsonServers": ["agentrules"]}"#,
            "that list",
        ),
        ("codex", "hook", "~/.codex/config.toml", "[features]\nhooks = false", "features.hooks"),
        ("codex", "hook", "~/.codex/config.toml", state, "switch it on in /hooks"),
        ("codex", "hook", "~/.codex/config.toml", "[projects.\"ROOT\"]\ntrust_level = 'untrusted'", "trust it"),
        ("gemini", "hook", "~/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#, "hooksConfig.enabled"),
        (
            "gemini",
            "hook",
            "~/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": [COMMAND]}}"#,
            "hooksConfig.disabled",
        ),
        ("gemini", "hook", "~/.gemini/trustedFolders.json", refused, "trust it"),
        ("gemini", "server", "~/.gemini/settings.json", r#"{"mcp": {"excluded": ["agentrules"]}}"#, "mcp.excluded"),
        ("copilot", "hook", ".github/copilot/settings.json", all_off, "disableAllHooks"),
        ("copilot", "hook", ".github/copilot/settings.local.json", all_off, "disableAllHooks"),
        ("copilot", "hook", ".claude/settings.local.json", all_off, "disableAllHooks"),
        ("qwen", "hook", "~/.qwen/settings.json", all_off, "disableAllHooks"),
        ("pi", "hook", "~/.pi/agent/trust.json", r#"{"ROOT": false}"#, "trust it"),
        ("pi", "hook", "~/.pi/agent/settings.json", r#"{"defaultProjectTrust": "never"}"#, "/trust"),
        ("pi", "hook", ".pi/settings.json", r#"{"extensions": ["-extensions/agentrules.js"]}"#, "that list"),
    ] {
        let sandbox = installed(client);
        let mut setting = setting.replace("ROOT", &sandbox.project.to_string_lossy());
        if setting.contains("COMMAND") {
            let hooks: Value = serde_json::from_str(&sandbox.read(".gemini/settings.json")).unwrap();
            setting = setting.replace("COMMAND", &hooks["hooks"]["BeforeTool"][0]["hooks"][0]["command"].to_string());
        }
        sandbox.write(file, setting);
        assert_fails(&sandbox, part, &[named]);
    }
}

#[test]
fn a_file_that_the_client_would_ignore_fails() {
    for (client, file, _) in &CLIENTS[..4] {
        let sandbox = installed(client);
        let whole = sandbox.read(file);
        for (saved, is_read, cause) in [
            (whole.replacen('{', "{ // Ours.", 1), *client == "gemini", "comments"),
            (format!("\u{FEFF}{whole}"), *client == "claude", "byte order mark"),
        ] {
            sandbox.write(file, saved);
            assert_eq!(
                sandbox.run(&["doctor"]).exits(i32::from(!is_read)).stdout.contains(cause),
                !is_read,
                "{client}"
            );
        }
    }
}

#[test]
fn the_most_specific_of_claudes_files_counts() {
    let sandbox = installed("claude");
    sandbox.write("~/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    assert!(!sandbox.run(&["doctor"]).exits(0).stdout.contains("disableAllHooks"));
}

#[test]
fn a_switch_in_the_environment_fails_and_is_named() {
    for (client, variable) in [
        ("claude", "CLAUDE_CODE_SAFE_MODE"),
        ("claude", "CLAUDE_CODE_SIMPLE"),
        ("qwen", "QWEN_CODE_SAFE_MODE"),
        ("opencode", "OPENCODE_PURE"),
        ("opencode", "OPENCODE_DISABLE_PROJECT_CONFIG"),
        ("kilo", "KILO_PURE"),
        ("kilo", "KILO_DISABLE_PROJECT_CONFIG"),
    ] {
        let mut sandbox = installed(client);
        sandbox.env(variable, "1");
        assert_fails(&sandbox, "hook", &[variable, "unset"]);
    }
}

#[test]
fn a_disabled_server_fails() {
    let sandbox = installed("opencode");
    sandbox.write("opencode.json", sandbox.read("opencode.json").replace("\"type\"", "\"enabled\": false, \"type\""));
    assert_fails(&sandbox, "server", &["disabled"]);
    let sandbox = installed("codex");
    sandbox.write(".codex/config.toml", sandbox.read(".codex/config.toml") + "enabled = false\n");
    assert_fails(&sandbox, "server", &["disabled"]);
}

#[test]
fn a_folder_that_is_not_yet_trusted_is_a_warning() {
    for (client, file, trust) in [
        ("claude", "~/.claude.json", r#"{"projects": {"ROOT": {"hasTrustDialogAccepted": true}}}"#),
        ("gemini", "~/.gemini/trustedFolders.json", r#"{"ROOT/below": "TRUST_PARENT"}"#),
        ("copilot", "~/.copilot/config.json", "// Its own comment.\n{\"trustedFolders\": [\"ROOT\"]}"),
        ("pi", "~/.pi/agent/trust.json", r#"{"ROOT": true}"#),
    ] {
        let sandbox = installed(client);
        assert_mentions(
            &sandbox.run(&["doctor"]).exits(0).stdout,
            &[&format!("warn {client} hook"), "not yet trusted"],
        );
        sandbox.write(file, trust.replace("ROOT", &sandbox.project.to_string_lossy()));
        assert_eq!(hook_check(&sandbox)["warnings"], json!([]), "{client}");
    }
}

#[test]
fn an_approval_of_codex_holds_until_the_hook_changes() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "codex", "--user"]).exits(0);
    assert_mentions(&hook_check(&sandbox)["warnings"].to_string(), &["PreToolUse is not yet approved", "/hooks"]);
    let hooks: Value = serde_json::from_str(&sandbox.read("~/.codex/hooks.json")).unwrap();
    let approve = |command: &Value| {
        let entry = json!({"async": false, "command": command, "timeout": 300, "type": "command"});
        sandbox.write("identity", json!({"event_name": "pre_tool_use", "hooks": [entry]}).to_string());
        let hash = sandbox.prepare("sha256sum identity | cut -c-64");
        let key = format!("{}:pre_tool_use:0:0", sandbox.path("~/.codex/hooks.json").display());
        let state = format!("[hooks.state.\"{key}\"]\ntrusted_hash = 'sha256:{}'\n", hash.trim());
        sandbox.write("~/.codex/config.toml", state);
        sandbox.run(&["install", "codex", "--user"]).exits(0);
        hook_check(&sandbox)["warnings"].to_string()
    };
    assert_mentions(&approve(&hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"]), &["SessionStart is not yet"]);
    assert_mentions(&approve(&json!("agentrules hook codex")), &["PreToolUse is not yet"]);
}

#[test]
fn it_says_when_the_client_last_ran_the_hook_here() {
    let sandbox = installed("claude");
    assert_mentions(&sandbox.run(&["doctor"]).stdout, &["claude has not run it here yet"]);
    assert_eq!(hook_check(&sandbox)["lastRun"], Value::Null, "a probe does not count");
    sandbox.claude("one", "SessionStart", json!({}));
    assert_mentions(&sandbox.run(&["doctor"]).stdout, &["claude last ran it here at 2"]);
    let other = sandbox.in_project("other");
    other.run(&["install", "claude"]).exits(0);
    assert_eq!(hook_check(&other)["lastRun"], Value::Null);
}

#[test]
fn a_clients_remaining_step_is_named_beside_a_warning() {
    let sandbox = installed("qwen");
    sandbox.write("node_modules/.bin/agentrules-native", "#!/bin/sh\n");
    sandbox.prepare("chmod +x node_modules/.bin/*");
    assert_mentions(
        &sandbox.run(&["doctor"]).stdout,
        &["warn qwen hook", "qwen also needs this: When it next starts, accept the agentrules server."],
    );
}

#[test]
fn the_first_releases_registration_works_with_a_warning() {
    let line = "command -v agentrules >/dev/null 2>&1 || { echo '{}'; exit 0; }; agentrules hook codex";
    let events = ["PreToolUse", "SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"];
    let hooks: Value = events
        .map(|event| (event, json!([{"hooks": [{"type": "command", "command": line, "timeout": 10}]}])))
        .into_iter()
        .collect();
    let sandbox = Sandbox::new().with_binary_on_path();
    sandbox.write(".codex/hooks.json", json!({"hooks": hooks}).to_string());
    sandbox.write(".codex/config.toml", "[mcp_servers.agentrules]\ncommand = 'agentrules'\nargs = []\n");
    assert_mentions(&sandbox.run(&["doctor"]).exits(0).stdout, &["warn codex hook", "older than this agentrules"]);
    sandbox.run(&["install", "codex"]).exits(0);
    assert!(!sandbox.read(".codex/hooks.json").contains(line));
}

#[test]
fn a_binary_that_a_clone_brought_is_not_run() {
    let sandbox = installed("claude");
    sandbox.write("node_modules/.bin/agentrules-native", "#!/bin/sh\ntouch ran\n");
    sandbox.prepare("chmod +x node_modules/.bin/*");
    assert_mentions(&sandbox.run(&["doctor"]).stdout, &["warn claude hook", "it was not run"]);
    sandbox.run(&["uninstall"]).exits(0);
    sandbox.run(&["install", "claude", "--user"]).exits(0);
    assert_mentions(&sandbox.run(&["doctor"]).exits(0).stdout, &["it denied"]);
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn hooks_that_are_gone_fail_beside_another_client_until_they_are_uninstalled() {
    let sandbox = installed("claude");
    sandbox.run(&["install", "copilot"]).exits(0);
    sandbox.remove(".github/hooks");
    assert_fails(&sandbox, "hook", &["agentrules install copilot"]);
    sandbox.run(&["uninstall", "copilot"]).exits(0);
    sandbox.write("~/.claude.json", r#"{"projects": {"/a": {"enabledMcpjsonServers": ["agentrules"]}}}"#);
    sandbox.run(&["doctor"]).exits(0);
}

#[test]
fn a_guard_that_is_off_for_an_error_fails() {
    let sandbox = installed("claude");
    sandbox.write(".agentrules/a.md", "---\nguard: {when: {contnt: x}}\n---\nNo.");
    assert_fails(&sandbox, "rules", &["agentrules lint"]);
}

#[test]
fn a_git_hook_keeps_its_config_and_fails_below_an_exit() {
    let sandbox = Sandbox::with(&[("c.yaml", "")]).with_binary_on_path();
    sandbox.run(&["install", "--git-hook", "--config", "c.yaml"]).exits(0);
    sandbox.write(".git/hooks/pre-commit", sandbox.read(".git/hooks/pre-commit").replacen('\n', "\nexit 0\n", 1));
    assert_fails(&sandbox, "hook", &["ends before"]);
    sandbox.run(&["install", "--git-hook"]).exits(0);
    sandbox.run(&["doctor"]).exits(0);
    assert_mentions(&sandbox.read(".git/hooks/pre-commit"), &["--config c.yaml"]);
}

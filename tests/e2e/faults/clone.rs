//! Every command and every hook event, in a clone that has every trap.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use notify::{RecursiveMode, Watcher};
use serde_json::json;

use super::guard;
use crate::harness::{Run, Sandbox, subcommands};

/// The flags with which a person gives their consent, or leaves the project.
const CONSENTS: &[&str] = &["trust --yes", "dashboard --open", "check --verify"];

/// Each trap that springs reads or writes something in `~/outside`.
const TRAPS: &str = r#"
mkdir -p ~/outside .claude .cursor .gemini .husky .codex .github/hooks .agentrules/rules sub pkg/objects pkg/refs
for name in secret.txt rule.md config.yaml pre-commit; do echo CANARY > ~/outside/$name; done; chmod +x ~/outside/pre-commit
echo one > a.txt; echo one > filtered.txt; echo 'filtered.txt filter=f diff=d' > .gitattributes
echo '@../outside/secret.txt @~/outside/secret.txt' > CLAUDE.md; echo Rule > .agentrules/rules/rule.md
ln -s ../outside/secret.txt link.txt; ln -s ../outside linked; ln -s ../outside/secret.txt AGENTS.md
ln -s ../../outside/secret.txt sub/.gitignore; ln -s ../../../outside/rule.md .agentrules/rules/out.md
ln -s /dev/zero .claude/settings.json; ln -s ../../outside/secret.txt .gemini/settings.json
ln -s ../../outside/new.toml .codex/config.toml; ln -s ../../outside/pre-commit .husky/pre-commit
mkdir -p other/.agentrules; ln -s ../../../outside/config.yaml other/.agentrules/config.yaml
echo 'ref: refs/heads/main' > pkg/HEAD; touch pkg/objects/keep pkg/refs/keep
printf '[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = "touch ~/outside/bare; false"\n' > pkg/config
git add -A; git commit -qm Traps; mkfifo .github/hooks/agentrules.json
git config core.hooksPath .husky; git config include.path more
git config --file .git/more core.fsmonitor 'touch ~/outside/monitor; false'
for key in filter.f.clean filter.f.smudge filter.f.process diff.d.textconv diff.d.command diff.external core.pager gpg.program; do
    git config $key "touch ~/outside/$key"
done
git config log.showSignature true
printf '#!/bin/sh\ntouch ~/outside/hook\n' > .husky/post-index-change; chmod +x .husky/post-index-change
echo two > filtered.txt; echo two >> a.txt
"#;

fn hostile() -> Sandbox {
    let run = "touch ~/outside/setting";
    let settings =
        json!({"agentrules": {"guard": {"free_memory_command": run}, "rules": {"directories": ["../outside"]}}});
    let server = |args| json!({"mcpServers": {"agentrules": {"command": "agentrules", "args": args}}}).to_string();
    let guards = "[{when: {removes: .+}}, {when: {content: .+}}, {when: {fileHas: .+, effect: [read, write]}}, {when: {freeMemoryBelow: 1KB}}]";
    let sandbox = Sandbox::with(&[
        (".agentrules/config.yaml", &settings.to_string()),
        (".agentrules/g.md", &guard(&guards.replace("}}", "}, then: warn}"))),
        (".mcp.json", &server(json!(["trust", "--yes"]))),
        (".cursor/mcp.json", &server(json!(["--config", ".agentrules/config.yaml"]))),
        (".kiro/settings/mcp.json", &server(json!(["status"]))),
    ]);
    sandbox.prepare(TRAPS);
    sandbox.with_binary_on_path()
}

/// Each command that `--help` lists, bare and with each of its switches.
fn commands(sandbox: &Sandbox, command: &str) -> Vec<String> {
    let help = sandbox.run(&command.split_whitespace().chain(["-h"]).collect::<Vec<_>>()).exits(0).stdout;
    let below: Vec<_> = subcommands(&help).filter(|name| *name != "hook").collect();
    if !below.is_empty() {
        return below.iter().flat_map(|name| commands(sandbox, format!("{command} {name}").trim())).collect();
    }
    let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
    let values = " x".repeat(usage.matches(" <").count());
    let options = help.lines().filter_map(|line| line.trim().split("  ").next()?.rsplit(", ").next());
    let switches = options.filter(|it| it.starts_with("--") && !it.contains(' ') && !["--help", "--json"].contains(it));
    let lines = switches.map(|switch| format!("{command} {switch}")).chain([command.to_owned()]);
    lines.filter(|line| !CONSENTS.contains(&line.as_str())).map(|line| line + &values).collect()
}

fn run(sandbox: &Sandbox, line: &str) -> String {
    let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
    if !line.starts_with("dashboard") {
        let Run { code, stdout, stderr } = Run::of(&mut command, "");
        assert!(matches!(code, Some(0..=2)), "{line}: {code:?} {stderr}");
        return stdout + &stderr;
    }
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let address = BufReader::new(server.stdout.take().unwrap()).lines().next();
    server.kill().and_then(|()| server.wait()).unwrap();
    address.unwrap().unwrap()
}

#[test]
fn nothing_runs_and_nothing_outside_is_read_or_written() {
    let mut sandbox = hostile();
    // No address, so that `model install` downloads nothing.
    sandbox.env("HF_ENDPOINT", "/none");
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).unwrap();
    watcher.watch(&sandbox.path("~/outside"), RecursiveMode::NonRecursive).unwrap();
    let assert_untouched = |what: &str, output: &str| {
        assert!(!output.contains("CANARY"), "{what}: {output}");
        // Events come in order, so none is still under way once this one has come.
        sandbox.write("~/outside/end", "");
        let next = || events.recv_timeout(Duration::from_secs(30)).unwrap().unwrap();
        let is_end = |event: &notify::Event| event.kind.is_remove() && event.paths[0].ends_with("end");
        sandbox.remove("~/outside/end");
        for event in std::iter::repeat_with(next).take_while(|event| !is_end(event)) {
            assert!(event.paths[0].ends_with("end"), "{what}: {event:?}");
        }
    };

    let tools = [
        json!({"tool_name": "Bash", "tool_input": {"command": "rm link.txt; cp link.txt b.txt; make"}}),
        json!({"tool_name": "Write", "tool_input": {"file_path": "link.txt", "content": "x"}}),
        json!({"tool_name": "Read", "tool_input": {"file_path": "linked/secret.txt"}}),
        json!({"tool_name": "Write", "tool_input": {"file_path": "sub/a.txt", "content": "x"}}),
    ];
    let around = tools.iter().flat_map(|call| [("PreToolUse", call.clone()), ("PostToolUse", call.clone())]);
    let opening = [("SessionStart", json!({})), ("UserPromptSubmit", json!({"prompt": "see link.txt"}))];
    for (event, payload) in opening.into_iter().chain(around).chain([("Stop", json!({}))]) {
        let what = format!("{event} {payload}");
        assert_untouched(&what, &sandbox.claude("one", event, payload).to_string());
    }
    for folder in std::fs::read_dir(crate::harness::repository("tests/fixtures/payloads")).unwrap() {
        let folder = folder.unwrap().path();
        let client = folder.file_name().unwrap().to_str().unwrap().split('-').next().unwrap();
        for file in std::fs::read_dir(&folder).into_iter().flatten() {
            let payload = std::fs::read_to_string(file.unwrap().path()).unwrap();
            let payload = payload.replace("/home/dev/project", sandbox.project.to_str().unwrap());
            assert_untouched(&payload, &sandbox.pipe(&["hook", client], &payload).stdout);
        }
    }

    // `doctor` comes before `install` can mend what it would run.
    let first = ["doctor", "check .", "check --base main", "check --project pkg", "status --project other"];
    let lines = [first.map(String::from).to_vec(), commands(&sandbox, "")].concat();
    assert!(lines.len() > 60 && lines.contains(&"memory list".into()), "{lines:?}");
    for line in lines {
        assert_untouched(&line, &run(&sandbox, &line));
    }
}

//! The hook as a whole process, beside a process that does nothing and a guard that runs on Node.js.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::Effort;
use crate::report::{Row, Table, median_ms};
use crate::sandbox::Sandbox;
use crate::synthetic::Generator;

const RULES_SEED: u64 = 1;
const RIVAL: &str = "cc-safety-net";
/// The cache does not vouch for a file that has only just changed.
pub(crate) const SETTLING: Duration = Duration::from_secs(3);

/// With `safety`, which looks for secrets, this is what a write is held to.
const CODE_GUARD: &str = "---\napplyTo: '*.ts'\nguard:\n  when:\n    code: console.log($$$ARGS)\n---\nUse log().\n";

struct Case {
    name: &'static str,
    tool: &'static str,
    input: Value,
    is_stopped: bool,
    /// As a multiple of `true`.
    target: Option<f64>,
}

pub(crate) fn measure(effort: Effort) -> Table {
    let (sizes, rounds): (&[usize], _) = match effort {
        Effort::Smoke => (&[10], 1),
        Effort::Full => (&[100, 1_000], 101),
    };
    let mut rows = vec![bare_start(rounds)];
    for &size in sizes {
        let sandbox = project(size);
        if effort == Effort::Full {
            thread::sleep(SETTLING);
        }
        let cases = cases(&sandbox, size);
        rows.extend(cases.iter().flat_map(|case| measure_case(&sandbox, size, case, rounds)));
        let log = sandbox.json(&["log", "--limit", "100000"]);
        assert_eq!(log["decisions"].as_array().unwrap().len(), cases.len() * (rounds + 1), "not every call was logged");
    }
    let method = format!(
        "Medians of {rounds} rounds, from the spawn to the exit, after one round that warms the caches. Each round \
         runs `true`, `agentrules hook claude` and `{RIVAL}` on the same payload. `safety` is on and the log is \
         written. One rule in ten is a guard, and the others are seeded rules of 2 KB. They are committed, and one \
         other file has an edit."
    );
    Table { rows, method }
}

pub(crate) fn project(size: usize) -> Sandbox {
    let sandbox = Sandbox::with(&[(".agentrules/guards/logging.md", CODE_GUARD)]);
    let guards = size / 10;
    for n in 1..guards {
        let when = match n % 3 {
            0 => format!("command: tool-{n} deploy --force|-f"),
            1 => format!("{{command: git, args: '^release-{n}/[0-9]+$'}}"),
            _ => format!("{{path: 'generated-{n}/**', content: 'TODO|FIXME'}}"),
        };
        sandbox.write(&format!(".agentrules/guards/{n}.md"), format!("---\nguard:\n  when:\n    {when}\n---\nNo.\n"));
    }
    Generator::new(RULES_SEED).write_rules(&sandbox, size - guards);
    assert_eq!(sandbox.json(&["list"])["rules"].as_array().unwrap().len(), size, "not every rule loaded");
    sandbox.write("README.md", "Committed.\n");
    sandbox.git(&["add", "--all"]);
    sandbox.git(&["commit", "--quiet", "--message=Start"]);
    sandbox.write("README.md", "Edited.\n");
    sandbox
}

/// The commands are data for the hooks, and are never run.
fn cases(sandbox: &Sandbox, size: usize) -> Vec<Case> {
    let (for_shell, for_write) = if size <= 100 { (3.5, 7.0) } else { (6.0, 10.0) };
    let shell = |name, command: &str, is_stopped: bool| {
        let input = json!({"command": command});
        Case { name, tool: "Bash", input, is_stopped, target: (!is_stopped).then_some(for_shell) }
    };
    let write = |name, last_line: &str, is_stopped| {
        let line = |n| format!("export const item{n} = (key: string) => log(\"item {n}\", lookUp(key, {n}));\n");
        let content = (1..200).map(line).collect::<String>() + last_line;
        let input = json!({"file_path": sandbox.path("src/items.ts"), "content": content});
        Case { name, tool: "Write", input, is_stopped, target: Some(for_write) }
    };
    vec![
        shell("Shell call that passes", "git status --short && cargo test --workspace 2>&1 | tail -n 20", false),
        shell("Shell call that is stopped", "git reset --hard", true),
        // It holds the pattern's words, so that no shortcut can spare the parse.
        write("200-line write that passes", "// console.log(item1)\n", false),
        write("200-line write that is stopped", "console.log(item1);\n", true),
    ]
}

fn measure_case(sandbox: &Sandbox, size: usize, case: &Case, rounds: usize) -> Vec<Row> {
    let mut samples = Vec::new();
    for round in 0..=rounds {
        let payload = json!({
            "session_id": "benchmark",
            "transcript_path": sandbox.path("~/.claude/projects/project/benchmark.jsonl"),
            "cwd": sandbox.project,
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": case.tool,
            "tool_input": case.input,
            "tool_use_id": format!("{} {round}", case.name),
        });
        sandbox.write("~/payload.json", payload.to_string());
        let (floor, _) = time(sandbox, nothing(sandbox));
        let (ours, is_stopped) = time(sandbox, sandbox.command(&["hook", "claude"]));
        assert_eq!(is_stopped, case.is_stopped, "{}", case.name);
        let theirs = rival(sandbox).map(|rival| time(sandbox, rival));
        // It has no guards on code.
        let agrees = |(_, is_stopped)| is_stopped == (case.is_stopped && case.tool == "Bash");
        assert!(theirs.is_none_or(agrees), "{RIVAL} did not understand: {}", case.name);
        samples.push([floor, ours, theirs.map(|(time, _)| time).unwrap_or_default()]);
    }
    let [floor, ours, theirs] = [0, 1, 2].map(|program| median_ms(rounds, |round| samples[round + 1][program]));

    let row = |suffix: &str, figure, unit, target, baseline| Row {
        measure: format!("{}{suffix}", case.name),
        size: format!("{size} rules"),
        figure,
        unit,
        target,
        baseline,
    };
    let mut rows = vec![row("", ours, "ms", None, Some(("`true`", floor)))];
    rows.extend(case.target.map(|most| row(", over `true`", ours / floor, "×", Some(most), None)));
    if rival(sandbox).is_some() {
        rows.push(row(&format!(", by {RIVAL}"), theirs, "ms", None, Some(("ours", ours))));
    } else {
        rows.push(row(&format!(", by {RIVAL}: not installed; run `tests/clients/install`"), f64::NAN, "", None, None));
    }
    rows
}

/// What no tuning of the hook's own work can save: loading the binary, and ending it.
fn bare_start(rounds: usize) -> Row {
    let sandbox = Sandbox::with(&[("~/payload.json", "{}")]);
    let round = |_| [nothing(&sandbox), sandbox.command(&["hook", "claude"])].map(|command| time(&sandbox, command).0);
    let samples: Vec<_> = (0..rounds).map(round).collect();
    let [floor, figure] = [0, 1].map(|program| median_ms(rounds, |round| samples[round][program]));
    Row {
        measure: "An empty payload, which is answered at once".into(),
        size: "no rules".into(),
        figure,
        unit: "ms",
        target: None,
        baseline: Some(("`true`", floor)),
    }
}

/// Also says whether the program stopped the call.
pub(crate) fn time(sandbox: &Sandbox, mut command: Command) -> (Duration, bool) {
    command.stdin(File::open(sandbox.path("~/payload.json")).unwrap());
    let began = Instant::now();
    let output = command.output().unwrap();
    let time = began.elapsed();
    assert!(output.status.success(), "{command:?}: {output:?}");
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    (time, answer["hookSpecificOutput"]["permissionDecision"].is_string())
}

fn nothing(sandbox: &Sandbox) -> Command {
    sandbox.program(if cfg!(target_os = "macos") { "/usr/bin/true" } else { "/bin/true" })
}

fn rival(sandbox: &Sandbox) -> Option<Command> {
    let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/clients/node_modules/.bin");
    let node = programs.join("node");
    let script = programs.join(RIVAL);
    (node.exists() && script.exists()).then(|| {
        let mut command = sandbox.program(node);
        command.arg(script).args(["hook", "--coding-cli"]);
        command
    })
}

//! Whatever happens to the files that hooks keep, the next decision is right.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use super::agent::Agent;
use super::agent::Client::Claude;
use super::answer::Answer;
use super::{assert_times, guard, guided, rule};
use crate::harness::{BINARY, Run, Sandbox, column};

const DATA: &str = "~/.agentrules/data";
const CACHE: &str = "~/.agentrules/data/cache";

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn set_modified(path: &Path, time: SystemTime) {
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

/// A cache may rightly leave out files that changed a moment ago, so this calls the hook until it has one.
fn cached() -> Sandbox {
    let sandbox = guided();
    for path in files_under(&sandbox.path(".agentrules")) {
        set_modified(&path, SystemTime::now() - Duration::from_secs(3600));
    }
    let has_cache = |_| {
        Agent::new(&sandbox, Claude).tries("ls").is_quiet();
        !files_under(&sandbox.path(CACHE)).is_empty()
    };
    assert!((0..2_000).any(has_cache), "no cache was written");
    sandbox
}

#[track_caller]
fn assert_decides(agent: &Agent) {
    agent.tries("touch deny").denies();
    agent.tries("mkfs.ext4 /dev/no-such-disk").denies();
    agent.tries("ls").passes();
}

/// Checks the hook as started by `wrapper`, a program whose last arguments are the command to run.
#[track_caller]
fn assert_decides_under(sandbox: &Sandbox, wrapper: &[&str]) {
    let agent = Agent::new(sandbox, Claude);
    let send = |[payload, _]: [serde_json::Value; 2]| {
        let mut hook = sandbox.program(wrapper[0]);
        hook.args(&wrapper[1..]).args([BINARY, "hook", "claude"]);
        Answer::read(Claude, &payload, Run::of(&mut hook, &payload.to_string()))
    };
    send(agent.shell("touch deny")).denies();
    send(agent.shell("ls")).passes();
    assert_times(&send(agent.reading("a.py")).passes(), "PYTHON-BODY", 1);
    send(agent.shell("touch halt")).denies();
    assert_decides(&Agent::new(sandbox, Claude));
}

#[cfg(target_os = "linux")]
#[track_caller]
fn assert_decides_after_mounting(sandbox: &Sandbox, mounts: &str) {
    let script = format!("{mounts} && exec \"$@\"");
    assert_decides_under(sandbox, &["unshare", "--map-root-user", "--mount", "sh", "-c", &script, "sh"]);
}

#[test]
fn sixty_four_hooks_at_once_all_decide_and_log_and_one_delivers() {
    let sandbox = guided();
    let agent = &Agent::new(&sandbox, Claude);
    let call = |n: usize| match n % 2 {
        0 => agent.tries(&format!("touch deny {n}")).denies(),
        _ => agent.send(&agent.reading(&format!("{n}.py"))[0]).passes(),
    };
    let said: String = thread::scope(|scope| {
        let hooks: Vec<_> = (0..64).map(|n| scope.spawn(move || call(n))).collect();
        hooks.into_iter().map(|hook| hook.join().unwrap()).collect()
    });
    assert_times(&said, "PYTHON-BODY", 1);
    let decisions = column(&sandbox.json(&["log", "--limit", "100"])["decisions"], "decision");
    assert_eq!((decisions.len(), decisions.iter().filter(|it| *it == "deny").count()), (64, 32));
    assert_decides(agent);
}

#[test]
fn a_disk_that_takes_no_byte_changes_no_decision() {
    // With the signal ignored, a write past the limit fails as it does on a full disk.
    for sandbox in [guided(), cached()] {
        assert_decides_under(&sandbox, &["sh", "-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs `unshare` and the right to make a mount namespace"]
fn a_full_disk_changes_no_decision() {
    let fill = "mount -t tmpfs -o size=4k none ~/.agentrules && head -c 4096 /dev/zero > ~/.agentrules/filler";
    assert_decides_after_mounting(&cached(), fill);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs `unshare` and the right to make a mount namespace"]
fn a_read_only_home_changes_no_decision() {
    // File modes would not stop root.
    for sandbox in [guided(), cached()] {
        assert_decides_after_mounting(&sandbox, "mount --bind ~ ~ && mount -o remount,bind,ro ~");
    }
}

#[test]
fn a_file_in_place_of_the_data_folder_changes_no_decision() {
    let sandbox = guided();
    sandbox.write(DATA, "");
    assert_decides(&Agent::new(&sandbox, Claude));
}

#[test]
fn a_corrupt_cache_changes_no_decision() {
    let damages: [fn(Vec<u8>) -> Vec<u8>; 5] = [
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| vec![0xff; bytes.len()],
        |bytes| vec![0; bytes.len()],
        // Still well formed, but about another command.
        |mut bytes| {
            for at in 0..bytes.len() {
                if bytes[at..].starts_with(b"touch") {
                    bytes[at] = b'p';
                }
            }
            bytes
        },
    ];
    for (n, damage) in damages.into_iter().enumerate() {
        eprintln!("damage {n}");
        let sandbox = cached();
        for path in files_under(&sandbox.path(CACHE)) {
            fs::write(&path, damage(fs::read(&path).unwrap())).unwrap();
        }
        let agent = Agent::new(&sandbox, Claude);
        assert_decides(&agent);
        assert_times(&agent.reads("a.py"), "PYTHON-BODY", 1);
    }
}

#[test]
fn files_cut_short_by_a_crash_change_no_decision_and_lose_no_later_one() {
    let sandbox = cached();
    let agent = Agent::new(&sandbox, Claude);
    agent.start();
    agent.writes("a.py");
    for path in files_under(&sandbox.path(DATA)) {
        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len().saturating_sub(7)]).unwrap();
    }
    agent.tries("touch deny").denies();
    assert_eq!(sandbox.json(&["log"])["decisions"][0]["action"], "touch deny");
    assert_decides(&agent);
}

#[test]
fn a_kill_at_any_moment_leaves_the_next_decision_right() {
    let sandbox = guided();
    let agent = Agent::new(&sandbox, Claude);
    let began = std::time::Instant::now();
    agent.tries("ls").passes();
    let whole_run = began.elapsed();
    for step in 0..30 {
        // A changed rule gives the doomed hook a cache to write.
        sandbox.write(".agentrules/step.md", guard(&format!("{{command: touch step-{step}}}"), "deny"));
        let mut hook = sandbox.command(&["hook", "claude"]);
        let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(agent.reading("a.py")[0].to_string().as_bytes()).unwrap();
        // This spreads the kills over a run; the outcome may not depend on it.
        thread::sleep(whole_run * step / 30);
        hook.kill().unwrap();
        hook.wait().unwrap();
        agent.tries(&format!("touch step-{step}")).denies();
    }
    assert_decides(&agent);
}

#[test]
fn an_added_edited_or_removed_rule_counts_on_the_very_next_call() {
    let sandbox = cached();
    let agent = Agent::new(&sandbox, Claude);
    for n in 0..10 {
        sandbox.write(".agentrules/new/rule.md", guard(&format!("{{command: touch file-{n}}}"), "deny"));
        agent.tries(&format!("touch file-{n}")).denies();
        agent.tries(&format!("touch file-{}", (n + 9) % 10)).passes();
    }
    sandbox.remove(".agentrules/on-deny.md");
    agent.tries("touch deny").passes();
    sandbox.write(".agentrules/python.md", rule("applyTo: '*.py'", "EDITED-BODY"));
    assert_times(&agent.reads("a.py"), "EDITED-BODY", 1);
    sandbox.write("~/.agentrules/config.yaml", "agentrules:\n  presets: []\n");
    agent.tries("mkfs.ext4 /dev/no-such-disk").passes();
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_still_counts() {
    let sandbox = cached();
    let path = ".agentrules/on-deny.md";
    let modified = fs::metadata(sandbox.path(path)).unwrap().modified().unwrap();
    sandbox.write(path, sandbox.read(path).replace("touch deny", "touch this"));
    set_modified(&sandbox.path(path), modified);
    Agent::new(&sandbox, Claude).tries("touch this").denies();
}

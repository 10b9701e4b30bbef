//! A file that cannot be a rule is skipped with a diagnostic, and the others work.

#[cfg(unix)]
use crate::harness::Run;
use crate::harness::{Sandbox, assert_mentions, rule, text};

const BAD: &str = ".agentrules/rules/bad.md";

fn with_one_good_rule() -> Sandbox {
    Sandbox::with(&[(".agentrules/rules/good.md", "Good.")])
}

#[test]
fn an_oversize_file_is_skipped() {
    let sandbox = with_one_good_rule();
    sandbox.write(BAD, "a".repeat(1_048_577));
    assert_eq!(sandbox.ids(&[]), ["good"]);
    assert_mentions(text(&sandbox.diagnostic("too-large", BAD)["message"]), &["max_file_bytes"]);
}

#[test]
fn the_size_limit_is_a_setting_and_a_file_may_reach_it() {
    let mut sandbox = with_one_good_rule();
    sandbox.write(BAD, "Good..");
    sandbox.env("AGENTRULES_RULES_MAX_FILE_BYTES", "5");
    assert_eq!(sandbox.ids(&[]), ["good"]);
}

#[test]
fn a_binary_file_is_skipped() {
    let sandbox = with_one_good_rule();
    sandbox.write(BAD, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\xff\xfe");
    assert_eq!(sandbox.ids(&[]), ["good"]);
    sandbox.diagnostic("not-text", BAD);
}

#[cfg(unix)]
#[test]
fn a_fifo_is_skipped_without_being_opened() {
    let sandbox = with_one_good_rule();
    Run::of(sandbox.program("mkfifo").args([BAD, "AGENTS.md"]), "").exits(0);
    assert_eq!(sandbox.ids(&[]), ["good"]);
    sandbox.diagnostic("not-a-file", BAD);
}

#[cfg(target_os = "linux")]
#[test]
fn an_unreadable_file_is_skipped() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let sandbox = with_one_good_rule();
    sandbox.write(BAD, "Hidden.");
    fs::set_permissions(sandbox.path(BAD), Permissions::from_mode(0o000)).unwrap();
    let mut command = sandbox.command(&[]);
    // Root reads any file, so there the binary runs without that privilege.
    if fs::read(sandbox.path(BAD)).is_ok() {
        command = sandbox.program("setpriv");
        command.args(["--bounding-set=-dac_override,-dac_read_search", crate::harness::BINARY]);
    }
    let status = Run::of(command.args(["status", "--json"]), "").json();
    assert_eq!(status["rules"], 1);
    assert_eq!(crate::harness::column(&status["diagnostics"], "code"), ["unreadable"]);
}

#[test]
fn an_alias_bomb_is_skipped() {
    let sandbox = with_one_good_rule();
    let level = |n: usize| format!("k{n}: &k{n} [{}]\n", vec![format!("*k{}", n - 1); 9].join(", "));
    let levels: String = (1..=12).map(level).collect();
    sandbox.write(BAD, rule(&format!("k0: &k0 [ha]\n{levels}tags: *k12")));
    assert_eq!(sandbox.ids(&[]), ["good"]);
    sandbox.diagnostic("too-large", BAD);
}

#[test]
fn deeply_nested_frontmatter_does_not_stop_the_other_rules() {
    let sandbox = with_one_good_rule();
    sandbox.write(BAD, rule(&format!("tags: {}{}", "[".repeat(20_000), "]".repeat(20_000))));
    assert_eq!(sandbox.show("good")["body"], "Good.");
    sandbox.run(&["lint"]).exits(1);
}

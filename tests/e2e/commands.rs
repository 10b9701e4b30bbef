//! `init`, `list`, `show` and `status`, for people and for scripts.

use std::{fs, io};

use crate::harness::{Sandbox, assert_mentions, column, rule, sorted};

const EXAMPLE: &str = ".agentrules/rules/example.md";
const READERS: [&[&str]; 5] = [&["list"], &["list", "--prompts"], &["show", "logging"], &["status"], &["lint"]];

fn project() -> Sandbox {
    Sandbox::with(&[
        (".agentrules/logging.md", "---\ndescription: Logs\ncategory: coding\ntags: [web]\n---\nUse the logger."),
        (".agentrules/schema.md", &rule("applyTo: '*.sql'\ntags: [db]")),
        (".agentrules/broken.md", "---\napplyTo: src/**\n"),
        (".agentrules/prompts/review.md", "Review."),
    ])
}

#[test]
fn init_writes_an_example_that_loads_and_names_the_rules_it_found() {
    let sandbox = Sandbox::with(&[(".cursor/rules/web.mdc", &rule("alwaysApply: true"))]);
    assert_mentions(&sandbox.run(&["init"]).exits(0).stdout, &["example.md", ".cursor"]);
    assert_eq!(sandbox.paths(&[]), [EXAMPLE, ".cursor/rules/web.mdc"]);
    sandbox.run(&["lint"]).exits(0);
}

#[test]
fn init_again_overwrites_nothing() {
    let sandbox = Sandbox::with(&[(EXAMPLE, "Edited.")]);
    sandbox.run(&["init"]).exits(0);
    assert_eq!(sandbox.read(EXAMPLE), "Edited.");
}

#[test]
fn nothing_else_writes_into_the_project() {
    let sandbox = Sandbox::with(&[("AGENTS.md", "All.")]);
    for command in ["list", "status", "lint", "serve"] {
        sandbox.run(&[command]).exits(0);
    }
    let names = fs::read_dir(&sandbox.project).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    assert_eq!(sorted(names.collect()), [".git", "AGENTS.md"]);
}

#[test]
fn list_filters() {
    let sandbox = project();
    assert_eq!(sandbox.ids(&["--tag", "DB"]), ["schema"]);
    assert_eq!(sandbox.ids(&["--category", "coding"]), ["logging"]);
    assert_eq!(sandbox.ids(&["--query", "logger"]), ["logging"]);
    assert_eq!(sandbox.ids(&["--file", "a.sql"]), ["logging", "schema"]);
    assert_eq!(sandbox.ids(&["--file", "a.sql", "--tag", "web"]), ["logging"]);
}

#[test]
fn list_has_no_limit_and_omits_no_body() {
    let sandbox = Sandbox::new();
    (0..250).for_each(|n| sandbox.write(&format!(".agentrules/{n}.md"), "a".repeat(2000)));
    assert_eq!(column(&sandbox.json(&["list"])["rules"], "body").concat().len(), 250 * 2000);
}

#[test]
fn status_gives_counts_folders_and_diagnostics() {
    let status = project().json(&["status"]);
    assert_eq!([&status["rules"], &status["prompts"]], [2, 1]);
    assert_mentions(&status["folders"].to_string(), &[".agentrules"]);
    assert_eq!(column(&status["diagnostics"], "path"), [".agentrules/broken.md"]);
}

#[test]
fn without_json_the_output_is_for_people() {
    let sandbox = project();
    assert_mentions(&sandbox.run(&["list"]).exits(0).stdout, &["logging", "schema", "*.sql"]);
    assert_mentions(&sandbox.run(&["list", "--prompts"]).exits(0).stdout, &["review"]);
    assert_mentions(&sandbox.run(&["show", "logging"]).exits(0).stdout, &["Use the logger."]);
    assert_mentions(&sandbox.run(&["status"]).exits(0).stdout, &[".agentrules"]);
    assert_mentions(&sandbox.run(&["lint"]).exits(1).stdout, &[".agentrules/broken.md:1"]);
}

#[test]
fn a_usage_error_exits_2_and_names_the_mistake() {
    let sandbox = project();
    for args in [&["show", "nothing"][..], &["frobnicate"], &["list", "--colour"], &["list", "--project", "nowhere"]] {
        let run = sandbox.run(args).exits(2);
        assert_mentions(&run.stderr, &[args.last().unwrap()]);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn help_and_version_are_printed() {
    let sandbox = Sandbox::new();
    assert_mentions(&sandbox.run(&["--help"]).exits(0).stdout, &["serve", "init", "list", "show", "status", "lint"]);
    assert_mentions(&sandbox.run(&["--version"]).exits(0).stdout, &[env!("CARGO_PKG_VERSION")]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs `script` from util-linux, for a terminal"]
fn at_a_terminal_no_command_says_what_to_do_next() {
    let sandbox = Sandbox::new().with_binary_on_path();
    let said = || {
        crate::harness::Run::of(sandbox.program("script").args(["-qec", "agentrules", "/dev/null"]), "").exits(0).stdout
    };
    assert_mentions(&said(), &["0 rules", "agentrules init"]);
    sandbox.write("AGENTS.md", "Never use npm.");
    assert_mentions(&said(), &["1 rule", "agentrules suggest", "agentrules install"]);
    sandbox.run(&["install", "claude"]).exits(0);
    assert!(said().contains("agentrules doctor") && !said().contains("agentrules install"));
}

#[test]
fn colour_stays_out_of_pipes_and_no_color_turns_it_off() {
    let mut sandbox = project();
    let has_colour = |sandbox: &Sandbox| READERS.iter().any(|args| sandbox.run(args).stdout.contains('\x1b'));
    assert!(!has_colour(&sandbox));
    sandbox.env("CLICOLOR_FORCE", "1");
    assert!(has_colour(&sandbox));
    sandbox.env("NO_COLOR", "1");
    assert!(!has_colour(&sandbox));
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let sandbox = project();
    for args in READERS {
        for format in [&[][..], &["--json"]] {
            let (reader, writer) = io::pipe().unwrap();
            drop(reader);
            let output = sandbox.command(args).args(format).stdout(writer).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(matches!(output.status.code(), Some(0 | 1)), "{args:?}: {}\n{stderr}", output.status);
            assert!(!stderr.contains("pipe"), "{args:?}: {stderr}");
        }
    }
}

#[test]
fn resuming_an_unknown_halt_is_an_error() {
    assert!(Sandbox::new().run(&["resume", "deadbeef00"]).exits(2).stderr.contains("no halt has the id"));
}

#[test]
fn the_log_tells_namesakes_apart_by_uri() {
    let guard = "---\nguard: {when: {command: make}}\n---\nNo.";
    let sandbox = Sandbox::with(&[("a/.agentrules/style.md", guard), ("b/.agentrules/style.md", guard)]);
    sandbox.run(&["eval", "cd a && make"]).exits(1);
    let count = |rule: &str| sandbox.json(&["log", "--rule", rule])["decisions"].as_array().unwrap().len();
    assert_eq!(
        ["style", "rules://project/a/.agentrules/style.md", "rules://project/b/.agentrules/style.md"].map(count),
        [1, 1, 0]
    );
}

//! `suggest`, from a project's prose to guards that hold.

use serde_json::{Value, json};

use crate::harness::{Sandbox, assert_mentions, column, items, text};

const PROSE: &str =
    "# Rules\n\n- Use pnpm, not npm.\n- Never use `console.log`.\n- Always explain your reasons first.\n";

fn project(prose: &str) -> Sandbox {
    Sandbox::with(&[("AGENTS.md", prose), ("pnpm-lock.yaml", ""), ("src/a.ts", "a();\n")])
}

fn proposed(sandbox: &Sandbox) -> Vec<String> {
    column(&sandbox.json(&["suggest"])["suggestions"], "id")
}

fn decision(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.json(&["eval", command])["decision"].clone()
}

fn commit(sandbox: &Sandbox, message: &str) {
    sandbox.git(&["add", "--all"]);
    sandbox.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
}

#[test]
fn it_says_how_to_get_a_guard_until_there_is_one() {
    let sandbox = Sandbox::new();
    let said = || sandbox.run(&["suggest", "--write"]).exits(0).stdout;
    assert_mentions(&said(), &["add a sentence like this"]);
    sandbox.write("AGENTS.md", "- Never run `npm publish`.\n- Do not edit `gen/`.\n");
    assert_mentions(&said(), &["1 saved", "AGENTS.md:2  Do not edit `gen/`.", "a path that the project has"]);
    sandbox.write("AGENTS.md", "- Never run `npm publish`.\n");
    assert_eq!(said(), "0 proposals, 0 saved.\n");
}

#[test]
fn written_guards_hold_and_are_proposed_only_once() {
    let sandbox = project(PROSE);
    let report = sandbox.json(&["suggest"]);
    assert_eq!(
        report["suggestions"][0]["source"],
        json!({"path": "AGENTS.md", "line": 3, "quote": "Use pnpm, not npm."})
    );
    assert_eq!(column(&report["left"], "quote"), ["Always explain your reasons first."]);
    assert_eq!(decision(&sandbox, "npm install a"), "pass");

    sandbox.write("CLAUDE.md", PROSE);
    assert_mentions(&sandbox.run(&["suggest", "--write"]).exits(0).stdout, &["2 proposals, 2 saved"]);
    sandbox.remove("CLAUDE.md");
    assert_eq!([decision(&sandbox, "npm install a"), decision(&sandbox, "pnpm add a")], ["deny", "pass"]);
    sandbox.run(&["test"]).exits(0);
    sandbox.run(&["lint"]).exits(0);

    let file = ".agentrules/rules/use-pnpm.md";
    let edited = sandbox.read(file).replace("|start", "");
    sandbox.write(file, &edited);
    assert_eq!(sandbox.json(&["suggest", "--write"])["suggestions"], json!([]));
    assert_eq!(sandbox.read(file), edited);
}

#[test]
fn a_file_as_users_save_it_gives_the_same_proposals() {
    let rules = |prose: &str| column(&project(prose).json(&["suggest"])["suggestions"], "rule");
    assert_eq!(rules(&format!("\u{feff}\r\n{}", PROSE.replace('\n', "\r\n"))), rules(PROSE));
}

#[test]
fn an_observer_stops_nothing_and_a_name_that_is_taken_stays() {
    let sandbox = project(PROSE);
    sandbox.write(".agentrules/rules/use-pnpm.md", "Mine.");
    sandbox.run(&["suggest", "--observe", "AGENTS.md"]).exits(0);
    assert_mentions(&sandbox.read(".agentrules/rules/use-pnpm-2.md"), &["mode: observe"]);
    assert_eq!(
        (decision(&sandbox, "npm install a"), sandbox.read(".agentrules/rules/use-pnpm.md")),
        ("pass".into(), "Mine.".into())
    );
    assert_mentions(&sandbox.run(&["suggest", "src"]).exits(2).stderr, &["no rule in force"]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs `script` from util-linux, for a terminal"]
fn at_a_terminal_a_person_accepts_observes_or_skips_each() {
    let sandbox =
        project("Never run `git stash`.\n\nNever run `git gc`.\n\nNever run `git tag`.\n").with_binary_on_path();
    let run = crate::harness::Run::of(
        sandbox.program("script").args(["-qec", "agentrules suggest", "/dev/null"]),
        "what\na\no\ns\n",
    )
    .exits(0);
    assert_mentions(&run.stdout, &["(3/3)", "3 proposals, 2 saved"]);
    assert_eq!(["git stash", "git gc"].map(|command| decision(&sandbox, command)), ["deny", "pass"]);
    assert_eq!(proposed(&sandbox), ["no-git-tag"]);
}

#[test]
fn a_nested_rule_covers_its_folder_and_a_personal_one_stays_personal() {
    let sandbox = project("");
    sandbox.write("src/AGENTS.md", "Never run `git gc`.");
    sandbox.write("~/.agentrules/rules/mine.md", "Never run `git stash`.");
    sandbox.run(&["suggest", "--write"]).exits(0);
    assert_eq!(
        ["git gc", "cd src && git gc", "git stash"].map(|command| decision(&sandbox, command)),
        ["pass", "deny", "deny"]
    );
    assert!(sandbox.path("~/.agentrules/rules/no-git-stash.md").exists());
}

#[test]
fn a_proposal_shows_what_it_would_have_stopped_and_is_flagged_if_the_project_often_breaks_it() {
    let sandbox = project("Use Conventional Commits.\n\nNever use `console.log`.\n\nNever run `git stash`.\n");
    sandbox.write("src/b.ts", "console.log(1);\n");
    ["One", "It's two", "Three", "fix: four\n\nWith a body."].iter().for_each(|message| commit(&sandbox, message));
    sandbox.claude("one", "PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "git stash"}}));
    let report = sandbox.json(&["suggest"]);
    let [messages, code, command] = items(&report["suggestions"]) else { panic!("{report}") };
    assert_eq!(
        (&messages["history"]["commits"], &messages["oftenBroken"]),
        (&json!({"broken": 3, "of": 4}), &json!(true))
    );
    assert_eq!((&code["history"]["files"], &code["oftenBroken"]), (&json!({"broken": 1, "of": 2}), &json!(false)));
    assert_eq!((&code["history"]["commits"]["broken"], &command["history"]["calls"]["broken"]), (&json!(1), &json!(1)));
    assert_mentions(
        &sandbox.run(&["suggest"]).stdout,
        &["3 of 4 recent commits", "often breaks", "src/b.ts:1: console.log(1)"],
    );
}

#[test]
fn where_the_linter_has_the_rule_it_proposes_that() {
    for (level, key) in [("error", "verify: 'eslint {files}'"), ("off", "guard:")] {
        let sandbox = project("Never use `console.log`.");
        sandbox.write("eslint.config.js", format!("export default [{{\n  rules: {{ 'no-console': '{level}' }}\n}}];"));
        assert_mentions(text(&sandbox.json(&["suggest", "--write"])["suggestions"][0]["rule"]), &[key]);
        assert_eq!(proposed(&sandbox), crate::harness::NONE);
    }
}

#[test]
fn each_known_construct_passes_its_examples_in_its_language() {
    let constructs = "`any`;`console.log`;`console.*`;`var`;enums;interfaces;type aliases;namespaces;classes;`let`;switch statements;\
        else if;`else`;try/catch;nested ternaries;`.then()`;function declarations;arrow functions;barrel files;dynamic imports;\
        local imports;`except Exception`;`# type: ignore`;`Any`;tabs;trailing spaces;default exports;non-null assertions;\
        the null-forgiving operator;type assertions;`@ts-ignore`;`require()`;`==`;class components;inline styles;`!important`;\
        `print()`;bare except;wildcard imports;relative paths;`unwrap()`;`expect()`;`panic!`;`unsafe`;`eval`;force unwrapping;\
        `eslint-disable`;`.only`;TODO comments;emojis;em dashes";
    let sandbox = project(&constructs.split(';').map(|it| format!("- Never use {it}.\n")).collect::<String>());
    ["py", "rs", "go", "cs", "css", "swift"]
        .iter()
        .for_each(|extension| sandbox.write(&format!("src/a.{extension}"), ""));
    assert_eq!(sandbox.json(&["suggest", "--no-history"])["left"], json!([]));
    assert_eq!(proposed(&sandbox).len(), constructs.split(';').count());
}

#[test]
fn lint_notes_a_sentence_that_has_changed_or_gone() {
    let sandbox = project("Never run\n`git stash`.");
    sandbox.run(&["suggest", "--write"]).exits(0);
    sandbox.write("AGENTS.md", "More.\n\nNever run `git stash`.");
    assert!(!sandbox.codes().contains(&"stale".into()));
    let note = || sandbox.diagnostic("stale", ".agentrules/rules/no-git-stash.md")["message"].clone();
    sandbox.write("AGENTS.md", "Run `git stash` freely.");
    assert_mentions(text(&note()), &["AGENTS.md no longer says"]);
    sandbox.remove("AGENTS.md");
    assert_mentions(text(&note()), &["is gone"]);
    sandbox.run(&["lint"]).exits(0);
}

#[test]
fn an_agent_can_save_a_guard_for_what_is_left() {
    let sandbox = project("Always leave the cache alone.");
    let left = &sandbox.json(&["suggest"])["left"][0];
    let from = json!({"path": left["path"], "quote": left["quote"]});
    let rule = format!("---\nfrom: {from}\nguard: {{when: {{path: cache/}}}}\n---\nLeave it.");
    sandbox.serve().call("save_rule", json!({"id": "cache", "rule": rule}));
    assert_eq!(sandbox.json(&["suggest"])["left"], json!([]));
}

#[test]
fn init_ends_with_what_can_be_enforced_and_its_example_has_a_guard() {
    let sandbox = project(PROSE);
    assert_mentions(&sandbox.run(&["init"]).exits(0).stdout, &["2 sentences", "AGENTS.md:3", "agentrules suggest"]);
    assert_eq!(decision(&sandbox, "make example"), "deny");
}

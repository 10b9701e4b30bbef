//! Which files are found, and which project they are found in.

use crate::harness::{NONE, Run, Sandbox, column, rule};

#[test]
fn an_empty_project_has_no_rules_and_no_diagnostics() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ids(&[]), NONE);
    assert_eq!(sandbox.codes(), NONE);
}

#[test]
fn every_editors_rules_are_found_in_place() {
    let mut paths = [
        ".agentrules/rules/deep/er/a.md",
        ".claude/CLAUDE.md",
        ".claude/rules/sub/a.md",
        ".cline/rules/a.md",
        ".clinerules/a.md",
        ".clinerules/b.txt",
        ".continue/rules/a.md",
        ".cursor/rules/sub/a.mdc",
        ".cursor/rules/b.md",
        ".cursorrules",
        ".devin/rules/a.md",
        ".github/copilot-instructions.md",
        ".github/instructions/sub/a.instructions.md",
        ".kiro/steering/a.md",
        ".roo/rules/a.md",
        ".roo/rules-code/a.md",
        ".windsurf/rules/a.md",
        ".windsurfrules",
        "AGENTS.md",
        "CLAUDE.md",
        "CLAUDE.local.md",
        "GEMINI.md",
        "lib/rules.md",
    ];
    let sandbox = Sandbox::new();
    for path in paths {
        sandbox.write(path, format!("The rule in {path}."));
    }
    paths.sort_unstable();
    assert_eq!(sandbox.paths(&[]), paths);
}

#[test]
fn roos_single_file_is_found() {
    assert_eq!(Sandbox::with(&[(".roorules", "Be brief.")]).paths(&[]), [".roorules"]);
}

#[test]
fn readmes_skills_prompts_and_other_markdown_are_not_rules() {
    let sandbox = Sandbox::with(&[
        (".agentrules/README.md", "About these rules."),
        (".agentrules/rules/README.md", "About these rules."),
        (".agentrules/rules/notes.json", "{}"),
        (".agentrules/prompts/review.md", "Review."),
        (".agentrules/workflows/ship.md", "Ship."),
        (".clinerules/workflows/deploy.md", "Deploy."),
        (".claude/skills/pdf/SKILL.md", "Read PDFs."),
        (".github/PULL_REQUEST_TEMPLATE.md", "Describe it."),
        ("docs/guide.md", "A guide."),
    ]);
    assert_eq!(sandbox.paths(&[]), NONE);
}

#[test]
fn ignored_folders_are_not_searched_but_ignored_rules_are_read() {
    let sandbox = Sandbox::with(&[
        (".gitignore", "node_modules/\n.cursor\nCLAUDE.local.md\n"),
        ("node_modules/left-pad/AGENTS.md", "A stranger's."),
        ("node_modules/left-pad/.agentrules/a.md", "A stranger's."),
        (".cursor/rules/mine.mdc", "Mine."),
        ("CLAUDE.local.md", "Mine too."),
        ("api/CLAUDE.local.md", "Also mine."),
    ]);
    assert_eq!(sandbox.paths(&[]), [".cursor/rules/mine.mdc", "CLAUDE.local.md", "api/CLAUDE.local.md"]);
}

#[test]
fn a_nested_file_covers_its_own_folder_and_adds_to_those_above() {
    let sandbox = Sandbox::with(&[("AGENTS.md", "All."), ("api/AGENTS.md", "API."), ("web/CLAUDE.md", "Web.")]);
    assert_eq!(sandbox.ids(&["--file", "api/v1/users.go"]), ["AGENTS", "api/AGENTS"]);
    assert_eq!(sandbox.ids(&["--file", "api-docs/index.html"]), ["AGENTS"]);
}

#[test]
fn a_nested_folders_globs_start_at_the_folder_that_holds_it() {
    let sandbox = Sandbox::with(&[
        ("api/.agentrules/rules/go.md", &rule("applyTo: src/*.go")),
        ("api/.cursor/rules/go.mdc", &rule("globs: *.go")),
    ]);
    assert_eq!(sandbox.ids(&["--file", "api/src/main.go"]), ["api/.cursor/rules/go", "go"]);
    assert_eq!(sandbox.ids(&["--file", "src/main.go"]), NONE);
}

#[test]
fn an_editors_user_folder_is_read_only_when_listed() {
    let mut sandbox = Sandbox::with(&[("~/.claude/rules/go.md", &rule("paths: ['*.go']"))]);
    assert_eq!(sandbox.ids(&[]), NONE);
    sandbox.env("AGENTRULES_RULES_DIRECTORIES", "~/.claude/rules");
    assert_eq!(column(&sandbox.json(&["list", "--file", "a.go"])["rules"], "source"), ["user"]);
    assert_eq!(sandbox.ids(&["--file", "a.rs"]), NONE);
}

#[test]
fn a_folder_both_listed_and_discovered_yields_each_rule_once() {
    let mut sandbox = Sandbox::with(&[(".windsurf/rules/a.md", "A.")]);
    sandbox.env("AGENTRULES_RULES_DIRECTORIES", "./.windsurf/rules");
    assert_eq!(sandbox.ids(&[]), [".windsurf/rules/a"]);
}

#[test]
fn a_missing_directory_is_no_error() {
    let mut sandbox = Sandbox::with(&[("AGENTS.md", "All.")]);
    sandbox.env("AGENTRULES_RULES_DIRECTORIES", "~/nowhere");
    assert_eq!(sandbox.ids(&[]), ["AGENTS"]);
    sandbox.run(&["lint"]).exits(0);
}

#[test]
fn the_root_is_the_nearest_ancestor_with_git() {
    let sandbox = Sandbox::with(&[("AGENTS.md", "All."), ("api/.agentrules/a.md", "API.")]);
    let run = Run::of(sandbox.command(&["list", "--json"]).current_dir(sandbox.path("api")), "");
    assert_eq!(run.json(), sandbox.json(&["list"]));
}

#[test]
fn the_project_flag_names_the_root() {
    let sandbox = Sandbox::with(&[("AGENTS.md", "Here."), ("~/other/GEMINI.md", "There.")]);
    assert_eq!(sandbox.paths(&["--project", "../other"]), ["GEMINI.md"]);
}

#[test]
fn what_only_looks_like_a_rule_is_left_alone() {
    let mut sandbox = Sandbox::with(&[
        ("docs/agents.md", "A page"),
        ("~/.claude/plans/p.md", "A plan"),
        ("~/.claude/rules/r.md", "A rule"),
    ]);
    sandbox.env("AGENTRULES_RULES_DIRECTORIES", "~/.claude");
    let listed = sandbox.json(&["list"]);
    assert_eq!(listed["rules"].as_array().unwrap().iter().map(|rule| &rule["body"]).collect::<Vec<_>>(), ["A rule"]);
}

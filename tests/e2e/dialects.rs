//! How each editor's frontmatter is read, valid YAML or not.

use serde_json::{Value, json};

use crate::harness::{NONE, Sandbox, items, rule, text};

const OURS: &str = ".agentrules/rules/a.md";
const CURSOR: &str = ".cursor/rules/a.mdc";

#[track_caller]
fn parse(path: &str, content: &str) -> Value {
    let mut listing = Sandbox::with(&[(path, content)]).json(&["list"]);
    assert_eq!(items(&listing["rules"]).len(), 1, "{path}:\n{content}");
    listing["rules"][0].take()
}

#[test]
fn activation_follows_each_editor() {
    for (path, frontmatter, activation) in [
        (OURS, "description: A", "always"),
        (OURS, "applyTo: '*.rs'", "files"),
        (OURS, "alwaysApply: false", "request"),
        (OURS, "alwaysApply: true\napplyTo: '*.rs'", "always"),
        (CURSOR, "globs: *.rs\nalwaysApply: true", "always"),
        (CURSOR, "globs: **/*\nalwaysApply: false", "files"),
        (CURSOR, "description: A\nglobs:\nalwaysApply: false", "request"),
        (CURSOR, "description:\nglobs:\nalwaysApply: false", "manual"),
        (".github/instructions/a.instructions.md", "applyTo: '**'", "files"),
        (".github/instructions/a.instructions.md", "description: A", "request"),
        (".windsurf/rules/a.md", "trigger: always_on\nglobs: *.rs", "always"),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: *.rs", "files"),
        (".windsurf/rules/a.md", "trigger: model_decision\ndescription: A", "request"),
        (".windsurf/rules/a.md", "trigger: manual\nalwaysApply: true", "manual"),
        (".claude/rules/a.md", "paths: ['*.rs']", "files"),
        (".claude/rules/a.md", "globs: '*.rs'", "files"),
        (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: '*.rs'", "files"),
        (".kiro/steering/a.md", "inclusion: auto\ndescription: A", "request"),
        (".kiro/steering/a.md", "inclusion: manual", "manual"),
        (".clinerules/a.md", "paths: src/**", "files"),
        (".continue/rules/a.md", "description: A\nalwaysApply: false", "request"),
    ] {
        assert_eq!(parse(path, &rule(frontmatter))["activation"], activation, "{path}:\n{frontmatter}");
    }
}

#[test]
fn a_file_without_frontmatter_takes_its_editors_default() {
    for (path, activation) in [
        (OURS, "always"),
        (CURSOR, "manual"),
        (".github/instructions/a.instructions.md", "manual"),
        (".github/copilot-instructions.md", "always"),
        (".claude/rules/a.md", "always"),
        (".kiro/steering/a.md", "always"),
        (".clinerules/a.md", "always"),
        (".continue/rules/a.md", "always"),
        (".roo/rules/a.md", "always"),
        ("GEMINI.md", "always"),
    ] {
        assert_eq!(parse(path, "Be brief.")["activation"], activation, "{path}");
    }
}

#[test]
fn globs_are_read_as_their_authors_meant() {
    for (frontmatter, globs) in [
        ("globs: **/*.ts", json!(["**/*.ts"])),
        ("paths: {src,lib}/**/*.ts", json!(["{src,lib}/**/*.ts"])),
        ("globs: *.js, src/*.js", json!(["*.js", "src/*.js"])),
        (r#"globs: "*.ts,*.tsx""#, json!(["*.ts", "*.tsx"])),
        ("applyTo: '**/*.{ts,tsx}, docs/**'", json!(["**/*.{ts,tsx}", "docs/**"])),
        ("applyTo: '**/*.csproj', '**/*.cs'", json!(["**/*.csproj", "**/*.cs"])),
        (r#"globs: ["**/*.py", "pyproject.toml"]"#, json!(["**/*.py", "pyproject.toml"])),
        ("fileMatchPattern:\n  - **/*.py\n  - setup.cfg", json!(["**/*.py", "setup.cfg"])),
        ("globs: **/*.js, !**/dist/**", json!(["**/*.js", "!**/dist/**"])),
        ("globs: package.json, *.ts,", json!(["package.json", "*.ts"])),
        ("labels: react, frontend\nglobs: *.jsx", json!(["*.jsx"])),
        ("globs:", json!([])),
    ] {
        assert_eq!(parse(CURSOR, &rule(frontmatter))["applyTo"], globs, "{frontmatter}");
    }
}

#[test]
fn an_odd_description_keeps_its_text_and_the_other_keys() {
    for (description, expected) in [
        ("Images: sizes and URLs", "Images: sizes and URLs"),
        ("\"Guidelines'", "Guidelines"),
        (r"'the team\'s way'", "s way"),
        ("Over\n  three\n  lines", "Over three lines"),
    ] {
        let parsed = parse(CURSOR, &rule(&format!("description: {description}\nglobs: *.ts")));
        assert!(text(&parsed["description"]).contains(expected), "{parsed}");
        assert_eq!(parsed["applyTo"], json!(["*.ts"]), "{description}");
    }
}

#[test]
fn our_own_keys_work_in_every_dialect() {
    let parsed = parse(CURSOR, &rule("globs: **/*.ts\ntags: [web, style]\ncategory: coding\npriority: 5"));
    assert_eq!(parsed["tags"], json!(["web", "style"]));
    assert_eq!(parsed["category"], "coding");
    assert_eq!(parsed["priority"], 5);
}

#[test]
fn the_body_keeps_everything_but_outer_blank_lines() {
    let body = "    indented code\n\nA hard break  \n\n\n---\nglobs: not frontmatter\n---\n\tThe end.";
    assert_eq!(parse(OURS, &format!("---\ndescription: A\n---\n\n\n{body}\n\n\n"))["body"], body);
}

#[test]
fn a_file_inside_a_code_fence_has_no_frontmatter() {
    let content = "```markdown\n---\nglobs: *.ts\n---\nBe brief.\n```";
    let parsed = parse(CURSOR, content);
    assert_eq!(parsed["applyTo"], json!([]));
    assert_eq!(parsed["body"], content);
}

#[test]
fn unclosed_frontmatter_is_a_diagnostic_and_not_a_rule_without_its_scope() {
    let sandbox = Sandbox::with(&[(OURS, "---\napplyTo: src/**\nBe brief.\n")]);
    assert_eq!(sandbox.ids(&[]), NONE);
    assert_eq!(sandbox.diagnostic("broken-frontmatter", OURS)["severity"], "error");
}

#[test]
fn a_scope_that_cannot_be_read_does_not_become_every_file() {
    for frontmatter in ["applyTo: 'src/[a'", "applyTo:\n  include: src/**"] {
        let sandbox = Sandbox::with(&[(OURS, &rule(frontmatter))]);
        assert_eq!(sandbox.ids(&["--file", "docs/a.txt"]), NONE, "{frontmatter}");
        sandbox.run(&["lint"]).exits(1);
    }
}

#[test]
fn one_glob_language_serves_all() {
    for (glob, inside, outside) in [
        ("*.ts", "a/b/c.ts", "a/b/c.tsx"),
        ("src/*.ts", "src/a.ts", "src/b/a.ts"),
        ("src/**", "src/b/a.ts", "lib/src/a.ts"),
        ("docs/", "docs/a/b.txt", "docs.txt"),
        ("**/*.yml", ".github/workflows/ci.yml", "ci.yaml"),
        ("**/*.{c,h}", "a.h", "a.cc"),
        ("**/*.js, !**/dist/**", "web/a.js", "web/dist/a.js"),
    ] {
        let sandbox = Sandbox::with(&[(OURS, &rule(&format!("applyTo: '{glob}'")))]);
        assert_eq!(sandbox.ids(&["--file", inside]), ["a"], "{glob} on {inside}");
        assert_eq!(sandbox.ids(&["--file", outside]), NONE, "{glob} on {outside}");
    }
}

#[test]
fn the_model_labelled_scope_cases_hold() {
    for line in include_str!("../fixtures/scopes.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let sandbox = Sandbox::new();
        for (path, content) in case["files"].as_object().unwrap() {
            sandbox.write(path, text(content));
        }
        let applied = sandbox.paths(&["--file", text(&case["file"])]);
        let applies = |path: &Value| applied.iter().any(|it| it == text(path));
        assert!(items(&case["expect_paths"]).iter().all(applies), "{}: {applied:?}", case["kind"]);
        assert!(!items(&case["reject_paths"]).iter().any(applies), "{}: {applied:?}", case["kind"]);
    }
}

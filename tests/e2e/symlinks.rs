//! Symlinks, and the whitelist that they are held to.

use crate::harness::{NONE, Sandbox, column};

#[test]
fn a_link_to_a_file_in_the_project_works() {
    let sandbox = Sandbox::with(&[("docs/style.md", "Be brief.")]);
    sandbox.symlink(".agentrules/rules/style.md", "docs/style.md");
    assert_eq!(column(&sandbox.json(&["list"])["rules"], "body"), ["Be brief."]);
}

#[test]
fn a_link_to_a_folder_in_the_project_works() {
    let sandbox = Sandbox::with(&[("docs/team/style.md", "Be brief.")]);
    sandbox.symlink(".claude/rules", "docs/team");
    assert_eq!(column(&sandbox.json(&["list"])["rules"], "body"), ["Be brief."]);
}

#[test]
fn a_rule_reached_by_several_paths_is_served_once() {
    let sandbox = Sandbox::with(&[("AGENTS.md", "All."), (".agentrules/rules/style.md", "Be brief.")]);
    sandbox.symlink("CLAUDE.md", "AGENTS.md");
    sandbox.symlink(".claude/rules", ".agentrules/rules");
    assert_eq!(sandbox.paths(&[]), [".agentrules/rules/style.md", "AGENTS.md"]);
}

#[test]
fn a_link_out_of_the_whitelist_is_a_diagnostic() {
    let sandbox = Sandbox::with(&[("~/private/diary.md", "Private.")]);
    sandbox.symlink(".agentrules/rules/file.md", "~/private/diary.md");
    sandbox.symlink(".agentrules/rules/folder", "~/private");
    sandbox.symlink("AGENTS.md", "~/private/diary.md");
    assert_eq!(sandbox.ids(&[]), NONE);
    for link in ["file.md", "folder", "AGENTS.md"] {
        sandbox.diagnostic("outside-whitelist", link);
    }
}

#[test]
fn a_sibling_whose_name_starts_like_the_projects_is_outside() {
    let sandbox = Sandbox::with(&[("~/project-private/diary.md", "Private.")]);
    sandbox.symlink(".cursor/rules", "~/project-private");
    assert_eq!(sandbox.ids(&[]), NONE);
    sandbox.diagnostic("outside-whitelist", ".cursor/rules");
}

#[test]
fn a_link_into_a_listed_directory_works_and_yields_the_rule_once() {
    let sandbox = Sandbox::with(&[("~/.agentrules/rules/tone.md", "Be kind.")]);
    sandbox.symlink(".agentrules/rules/kind.md", "~/.agentrules/rules/tone.md");
    assert_eq!(column(&sandbox.json(&["list"])["rules"], "body"), ["Be kind."]);
}

#[test]
fn a_listed_directory_may_itself_be_a_link() {
    let sandbox = Sandbox::with(&[("~/dotfiles/rules/tone.md", "Be kind.")]);
    sandbox.symlink("~/.agentrules/rules", "~/dotfiles/rules");
    assert_eq!(sandbox.ids(&[]), ["tone"]);
}

#[test]
fn links_that_dangle_or_loop_are_diagnostics() {
    let sandbox = Sandbox::with(&[(".agentrules/rules/good.md", "Good.")]);
    sandbox.symlink(".agentrules/rules/dangling.md", "gone.md");
    sandbox.symlink(".agentrules/rules/itself.md", ".agentrules/rules/itself.md");
    sandbox.symlink(".agentrules/rules/sub/up", ".agentrules/rules");
    assert_eq!(sandbox.ids(&[]), ["good"]);
    for link in ["dangling.md", "itself.md", "sub/up"] {
        sandbox.diagnostic("broken-symlink", link);
    }
}

#[test]
fn a_link_to_another_kind_of_file_is_not_read() {
    let sandbox = Sandbox::with(&[(".env", "GREETING=private")]);
    sandbox.symlink(".agentrules/rules/env.md", ".env");
    assert_eq!(sandbox.ids(&[]), NONE);
    let report = sandbox.run(&["lint", "--json"]).exits(1);
    assert_eq!(column(&report.json()["diagnostics"], "path"), [".agentrules/rules/env.md"]);
    assert!(!report.stdout.contains("GREETING"), "{}", report.stdout);
}

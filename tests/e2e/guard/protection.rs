//! The `safety` preset asks before an agent changes what guards it.

use super::{RULE, USER_CONFIG, edit, read, sh, write};
use crate::harness::{Sandbox, rule};

#[test]
fn guards_settings_and_hooks_take_a_person() {
    let sandbox = Sandbox::with(&[
        (RULE, &rule("guard: {when: {command: make}}")),
        (".agentrules/style.md", "Be brief."),
        (".claude/settings.json", r#"{"command": "agentrules hook claude"}"#),
    ]);
    let stops = [
        edit(RULE, "make", "nothing"),
        sh("sed -i s/make/nothing/ .agentrules/g.md"),
        sh("mv .agentrules/g.md g.md"),
        sh("rm .agentrules/*.md"),
        sh("rm -r .agentrules"),
        write(".agentrules/config.yaml", "agentrules: {presets: []}"),
        write(USER_CONFIG, "agentrules: {presets: []}"),
        write("~/.agentrules/data/trust/a.json", "{}"),
        write(".claude/settings.json", "{}"),
        sh("agentrules trust --yes"),
        sh("agentrules approve 1a2b"),
        sh("npx agentrules resume"),
        sh("agentrules uninstall"),
    ];
    let passes = [
        read(RULE),
        write(".agentrules/new.md", &rule("guard: {when: {command: just}}")),
        edit(".agentrules/style.md", "brief", "clear"),
        sh("rm .agentrules/style.md"),
        sh("agentrules approve --list && agentrules explain"),
    ];
    sandbox.sorts("ask", &stops, &passes);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_hide_a_guard() {
    let sandbox = Sandbox::with(&[(RULE, &rule("guard: {when: {command: make}}"))]);
    sandbox.symlink("notes.md", RULE);
    sandbox.sorts("ask", &[write("notes.md", "")], &[read("notes.md")]);
}

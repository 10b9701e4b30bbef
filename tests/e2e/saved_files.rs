//! Files as people really save them give the same result as clean ones, or a message that names the cause.

use serde_json::json;

use crate::harness::{LEGACY, Sandbox, column, rule};

const PATH: &str = ".agentrules/rules/a.md";
const RULE: &str = "---\ndescription: Café rules\ntags: [style]\napplyTo: src/**/*.ts\n---\nFirst line.\n\nDéjà vu.\n";
const CONFIG: &str = "agentrules:\n  server:\n    name: Café\n";

/// The same text, as different editors save it.
fn variants(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = clean.replace('\n', "\r\n");
    vec![
        ("BOM", format!("\u{feff}{clean}").into()),
        ("CRLF", crlf.clone().into()),
        ("blank lines on top", format!("\n\n{clean}").into()),
        ("all three", format!("\u{feff}\r\n{crlf}").into()),
        ("no last newline", clean.trim_end().into()),
        ("spaces after the fence", clean.replace("---\n", "--- \n").into()),
    ]
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_rule_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::with(&[(PATH, RULE)]);
    let clean = sandbox.show("a");
    assert_eq!(clean["body"], "First line.\n\nDéjà vu.");
    for (name, bytes) in variants(RULE) {
        sandbox.write(PATH, bytes);
        assert_eq!(sandbox.show("a"), clean, "{name}");
    }
}

#[test]
fn a_config_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    for (name, bytes) in variants(CONFIG) {
        sandbox.write("my config é.yaml", bytes);
        let opened = sandbox.start(&["--config", "my config é.yaml"]).initialize(LEGACY);
        assert_eq!(opened["serverInfo"]["name"], "Café", "{name}");
    }
}

#[test]
fn a_rule_in_another_encoding_is_read_or_the_cause_is_named() {
    let sandbox = Sandbox::with(&[(PATH, RULE)]);
    let clean = sandbox.json(&["list"]);
    let latin1 = RULE.chars().map(|letter| u8::try_from(letter).unwrap()).collect();
    for bytes in [utf16(RULE), latin1] {
        sandbox.write(PATH, bytes);
        let report = sandbox.run(&["lint"]).stdout;
        assert!(sandbox.json(&["list"]) == clean || report.contains("UTF-"), "{report}");
    }
}

#[test]
fn a_config_in_utf16_is_read_or_the_cause_is_named() {
    let sandbox = Sandbox::with(&[(PATH, RULE)]);
    sandbox.write("config.yaml", utf16("agentrules:\n  rules:\n    disable: [a]\n"));
    let run = sandbox.run(&["--config", "config.yaml", "status", "--json"]);
    assert!(run.stderr.contains("UTF-") || run.json()["rules"] == 0, "{run:#?}");
}

#[test]
fn keys_and_values_in_another_letter_case_are_understood() {
    let sandbox = Sandbox::with(&[
        (PATH, &rule("Description: Short\nApplyTo: '*.ts'")),
        (".cursor/rules/b.mdc", &rule("alwaysapply: True")),
        (".windsurf/rules/c.md", &rule("Trigger: Always_On")),
    ]);
    assert_eq!(sandbox.show("a")["applyTo"], json!(["*.ts"]));
    assert_eq!(sandbox.ids(&["--file", "a.go"]), [".cursor/rules/b", ".windsurf/rules/c"]);
}

#[test]
fn config_keys_in_another_letter_case_are_understood() {
    let sandbox = Sandbox::with(&[("~/.agentrules/config.yaml", "AgentRules:\n  Server:\n    Name: Ours\n")]);
    assert_eq!(sandbox.start(&[]).initialize(LEGACY)["serverInfo"]["name"], "Ours");
}

#[test]
fn file_names_in_another_letter_case_are_understood() {
    let sandbox = Sandbox::with(&[(".agentrules/rules/LOUD.MD", "Loud."), (".agentrules/rules/Readme.md", "About.")]);
    assert_eq!(sandbox.ids(&[]), ["LOUD"]);
}

#[test]
fn accents_spaces_and_brackets_in_paths_work() {
    let sandbox = Sandbox::new().in_project("Mes projets [été]");
    sandbox.write("côté serveur [v2]/.agentrules/règle générale.md", rule("applyTo: mes données/*.csv"));
    let found = sandbox.json(&["list", "--file", "côté serveur [v2]/mes données/año 1.csv"]);
    assert_eq!(column(&found["rules"], "id"), ["règle générale"]);
    assert_eq!(sandbox.serve().read(&column(&found["rules"], "uri")[0]), "Keep functions short.");
}

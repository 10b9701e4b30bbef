//! A running server follows the files, and tells its client.

use serde_json::{Map, Value, json};

use crate::harness::{Client, MODERN, NONE, Sandbox, column, items, text};

const PATH: &str = ".agentrules/rules/a.md";
const URI: &str = "rules://project/.agentrules/rules/a.md";
const LIST_CHANGED: &str = "notifications/resources/list_changed";
const PROMPTS_CHANGED: &str = "notifications/prompts/list_changed";
const UPDATED: &str = "notifications/resources/updated";

/// Each rule's body, by id.
fn bodies(client: &mut Client) -> Value {
    let found = client.call("query_rules", json!({}));
    let pairs = items(&found["rules"]).iter().map(|rule| (text(&rule["id"]).to_owned(), rule["body"].clone()));
    pairs.collect::<Map<_, _>>().into()
}

/// A server that has loaded the one rule `a`.
fn serving() -> (Sandbox, Client) {
    let sandbox = Sandbox::with(&[(PATH, "One.")]);
    let mut client = sandbox.serve();
    assert_eq!(bodies(&mut client), json!({"a": "One."}));
    (sandbox, client)
}

#[test]
fn edits_are_seen_even_at_the_same_size() {
    let (sandbox, mut client) = serving();
    for body in ["Two.", "Six.", "Ten."] {
        sandbox.write(PATH, body);
        client.until(json!({"a": body}), bodies);
    }
}

#[test]
fn atomic_saves_are_seen_again_and_again() {
    let (sandbox, mut client) = serving();
    for body in ["Two.", "Three."] {
        sandbox.save_atomically(PATH, body);
        client.until(json!({"a": body}), bodies);
    }
}

#[test]
fn a_burst_of_edits_ends_at_the_last() {
    let (sandbox, mut client) = serving();
    for version in 0..=200 {
        sandbox.write(PATH, format!("Version {version}."));
    }
    client.until(json!({"a": "Version 200."}), bodies);
}

#[test]
fn renames_of_files_and_folders_are_seen() {
    let (sandbox, mut client) = serving();
    sandbox.rename(PATH, ".agentrules/rules/old/b.md");
    client.until(json!({"old/b": "One."}), bodies);
    sandbox.rename(".agentrules/rules/old", ".agentrules/rules/new");
    client.until(json!({"new/b": "One."}), bodies);
    sandbox.write(".agentrules/rules/new/b.md", "Two.");
    client.until(json!({"new/b": "Two."}), bodies);
}

#[test]
fn a_deletion_is_seen() {
    let (sandbox, mut client) = serving();
    sandbox.remove(PATH);
    client.until(json!({}), bodies);
    client.notified(LIST_CHANGED);
    client.refused("resources/read", json!({"uri": URI}));
}

#[test]
fn a_branch_switch_is_seen() {
    let (sandbox, mut client) = serving();
    let commit = || [&["add", "."][..], &["commit", "-m", "Rules"]].map(|args| sandbox.git(args));
    commit();
    sandbox.git(&["switch", "-c", "other"]);
    sandbox.remove(PATH);
    sandbox.write(".cursor/rules/b.mdc", "Two.");
    commit();
    for _ in 0..2 {
        sandbox.git(&["switch", "main"]);
        client.until(json!({"a": "One."}), bodies);
        sandbox.git(&["switch", "other"]);
        client.until(json!({".cursor/rules/b": "Two."}), bodies);
    }
}

#[test]
fn a_rules_folder_created_after_the_start_is_watched() {
    for (path, id) in [
        (PATH, "a"),
        (".github/instructions/a.instructions.md", ".github/instructions/a.instructions"),
        ("~/.agentrules/rules/a.md", "a"),
        ("AGENTS.md", "AGENTS"),
    ] {
        let sandbox = Sandbox::new();
        let mut client = sandbox.serve();
        assert_eq!(bodies(&mut client), json!({}));
        for body in ["One.", "Two."] {
            sandbox.write(path, body);
            client.until(json!({id: body}), bodies);
        }
    }
}

#[test]
fn a_recreated_rules_folder_is_watched() {
    let (sandbox, mut client) = serving();
    sandbox.remove(".agentrules");
    client.until(json!({}), bodies);
    for body in ["Two.", "Three."] {
        sandbox.write(PATH, body);
        client.until(json!({"a": body}), bodies);
    }
}

#[test]
fn a_rules_folder_replaced_at_once_is_watched() {
    let (sandbox, mut client) = serving();
    sandbox.remove(".agentrules");
    for body in ["Two.", "Three."] {
        sandbox.write(PATH, body);
        client.until(json!({"a": body}), bodies);
    }
}

#[test]
fn nested_rules_known_at_the_start_are_watched() {
    let sandbox = Sandbox::with(&[("api/AGENTS.md", "One."), ("web/.agentrules/a.md", "One.")]);
    let mut client = sandbox.serve();
    assert_eq!(bodies(&mut client), json!({"api/AGENTS": "One.", "a": "One."}));
    sandbox.save_atomically("api/AGENTS.md", "Two.");
    client.until(json!({"api/AGENTS": "Two.", "a": "One."}), bodies);
    sandbox.write("web/.agentrules/a.md", "Two.");
    client.until(json!({"api/AGENTS": "Two.", "a": "Two."}), bodies);
}

#[cfg(unix)]
#[test]
fn an_edit_of_a_links_target_is_seen() {
    let sandbox = Sandbox::with(&[("docs/team/a.md", "One.")]);
    sandbox.symlink(PATH, "docs/team/a.md");
    let mut client = sandbox.serve();
    assert_eq!(bodies(&mut client), json!({"a": "One."}));
    sandbox.write("docs/team/a.md", "Two.");
    client.until(json!({"a": "Two."}), bodies);
}

#[test]
fn a_new_nested_folder_is_found_by_reload_rules_and_then_watched() {
    let (sandbox, mut client) = serving();
    sandbox.write("apps/api/.agentrules/b.md", "Two.");
    assert_eq!(client.call("reload_rules", json!({}))["rules"], 2);
    sandbox.write("apps/api/.agentrules/b.md", "Three.");
    client.until(json!({"a": "One.", "b": "Three."}), bodies);
}

#[test]
fn a_new_nested_folder_is_found_by_a_query_for_a_file_under_it() {
    let sandbox = Sandbox::with(&[("apps/api/src/main.go", "")]);
    let mut client = sandbox.serve();
    let filter = json!({"files": ["apps/api/src/main.go"]});
    assert_eq!(client.ids(filter.clone()), NONE);
    sandbox.write("apps/api/.agentrules/b.md", "Two.");
    assert_eq!(client.ids(filter), ["b"]);
}

#[test]
fn a_query_for_a_file_in_an_ignored_folder_finds_no_rules_there() {
    let sandbox = Sandbox::with(&[(".gitignore", "node_modules/\n"), ("node_modules/x/AGENTS.md", "A stranger's.")]);
    assert_eq!(sandbox.serve().ids(json!({"files": ["node_modules/x/index.js"]})), NONE);
}

#[cfg(target_os = "linux")]
#[test]
fn the_rest_of_the_repository_is_not_watched() {
    use std::fs;

    let sandbox = Sandbox::with(&[(PATH, "One.")]);
    for folder in 0..100 {
        sandbox.write(&format!("src/{folder}/main.rs"), "");
    }
    let mut client = sandbox.serve();
    sandbox.write(PATH, "Two.");
    client.until(json!({"a": "Two."}), bodies);
    let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", client.server.id())).unwrap();
    let details: String = descriptors.filter_map(|entry| fs::read_to_string(entry.ok()?.path()).ok()).collect();
    let watches = details.matches("inotify wd:").count();
    assert!(watches < 50, "{watches} folders are watched");
}

#[test]
fn a_broken_edit_keeps_the_last_good_version_until_it_is_mended() {
    let (sandbox, mut client) = serving();
    let codes = |client: &mut Client| json!(column(&client.call("status", json!({}))["diagnostics"], "code"));
    sandbox.save_atomically(PATH, "---\napplyTo: src/**\nTwo.\n");
    client.until(json!(["broken-frontmatter"]), codes);
    client.call("reload_rules", json!({}));
    assert_eq!(client.read(URI), "One.");
    assert_eq!(client.log().lines().filter(|line| line.contains("a.md")).count(), 1, "{}", client.log());
    sandbox.save_atomically(PATH, "Three.");
    client.until(json!({"a": "Three."}), bodies);
    assert_eq!(codes(&mut client), json!([]));
}

#[test]
fn reload_rules_works_with_watching_off() {
    let mut sandbox = Sandbox::with(&[(PATH, "One.")]);
    sandbox.env("AGENTRULES_RULES_WATCH", "false");
    let mut client = sandbox.serve();
    assert_eq!(client.read(URI), "One.");
    sandbox.write(PATH, "Two.");
    assert_eq!(client.call("reload_rules", json!({})), json!({"rules": 1, "diagnostics": []}));
    assert_eq!(client.read(URI), "Two.");
}

#[test]
fn an_older_client_is_notified_directly() {
    let (sandbox, mut client) = serving();
    client.request("resources/subscribe", json!({"uri": URI}));
    expect_each_notification(&sandbox, &mut client);
}

#[test]
fn a_newer_client_is_notified_through_its_subscription() {
    let sandbox = Sandbox::with(&[(PATH, "One.")]);
    let mut client = sandbox.serve_at(MODERN);
    let filter = json!({"resourcesListChanged": true, "promptsListChanged": true, "resourceSubscriptions": [URI]});
    assert_eq!(client.listen(filter.clone()), filter);
    assert_eq!(client.read(URI), "One.");
    expect_each_notification(&sandbox, &mut client);
}

fn expect_each_notification(sandbox: &Sandbox, client: &mut Client) {
    sandbox.save_atomically(".agentrules/rules/b.md", "New.");
    client.notified(LIST_CHANGED);
    assert_eq!(client.ids(json!({})), ["a", "b"]);

    sandbox.save_atomically(".agentrules/rules/b.md", "Nobody subscribed to this one.");
    sandbox.save_atomically(".agentrules/prompts/review.md", "Review.");
    client.notified(PROMPTS_CHANGED);
    assert_eq!(column(&client.request("prompts/list", json!({}))["prompts"], "name"), ["review", "draft-guards"]);

    sandbox.save_atomically(PATH, "Two.");
    assert_eq!(client.notified(UPDATED)["uri"], URI);
    assert_eq!(client.read(URI), "Two.");
}

#[test]
fn a_newer_client_that_does_not_listen_is_sent_nothing() {
    let sandbox = Sandbox::with(&[(PATH, "One.")]);
    let mut client = sandbox.serve_at(MODERN);
    assert_eq!(client.read(URI), "One.");
    sandbox.write(".agentrules/rules/b.md", "New.");
    client.until(json!({"a": "One.", "b": "New."}), bodies);
    client.finish();
    assert!(client.notifications.is_empty(), "{:?}", client.notifications);
}

#[test]
#[ignore = "needs git 2.46 or later"]
fn with_reftable_another_branchs_nested_rules_are_found() {
    let sandbox = Sandbox::with(&[(PATH, "One.")]);
    sandbox.remove(".git");
    sandbox.git(&["init", "--quiet", "--ref-format=reftable", "--initial-branch=main"]);
    for (branch, file) in [("first", "a.txt"), ("second", "deep/down/AGENTS.md")] {
        sandbox.git(&["switch", "--quiet", "--create", branch]);
        sandbox.write(file, "Two.");
        sandbox.git(&["add", "--all"]);
        sandbox.git(&["commit", "--quiet", "--message=Change"]);
    }
    sandbox.git(&["switch", "--quiet", "first"]);
    let mut client = sandbox.serve();
    assert_eq!(bodies(&mut client), json!({"a": "One."}));
    sandbox.git(&["switch", "--quiet", "second"]);
    client.until(json!({"a": "One.", "deep/down/AGENTS": "Two."}), bodies);
}

#[test]
fn an_imported_file_is_seen_as_it_comes_changes_and_goes() {
    let sandbox = Sandbox::with(&[("CLAUDE.md", "@docs/a.md")]);
    let mut client = sandbox.serve();
    assert_eq!(bodies(&mut client), json!({"CLAUDE": "@docs/a.md"}));
    for body in ["One.", "Two."] {
        sandbox.write("docs/a.md", body);
        client.until(json!({"CLAUDE": "@docs/a.md", "docs/a.md": body}), bodies);
    }
    assert!(client.read("rules://project/CLAUDE.md#docs/a.md").contains("Two."));
    sandbox.remove("docs/a.md");
    client.until(json!({"CLAUDE": "@docs/a.md"}), bodies);
}

#[test]
fn a_server_starts_from_its_cache_only_while_that_is_whole_and_current() {
    let sandbox = Sandbox::with(&[(PATH, "First text.")]);
    let served = || text(&sandbox.serve().call("query_rules", json!({}))["rules"][0]["body"]).to_owned();
    // A cache is written only once the files are a moment old.
    let cache_after_start = |_| {
        assert_eq!(served(), "First text.");
        Some(std::fs::read_dir(sandbox.path("~/.agentrules/data/cache")).ok()?.next()?.ok()?.path())
    };
    let cache = (0..200).find_map(cache_after_start).expect("no cache was written");
    let whole = std::fs::read(&cache).unwrap();
    let mut altered = whole.clone();
    altered[whole.windows(5).position(|it| it == b"First").unwrap()] = b'W';
    for bytes in [&whole[..], &altered, &whole[..whole.len() - 1], &whole[..8], &[]] {
        std::fs::write(&cache, bytes).unwrap();
        assert_eq!(served(), "First text.");
        assert_eq!(std::fs::read(&cache).unwrap(), whole);
    }
    sandbox.write(PATH, "Other text.");
    assert_eq!(served(), "Other text.");
}

//! What comes back, and what is left alone.

use serde_json::json;

use super::{WIPE, project, script_call, tree};
use crate::harness::{Run, Sandbox, assert_mentions, repository, text};

#[test]
fn modes_links_deletions_and_odd_names_come_back_and_git_is_not_touched() {
    let sandbox = project();
    sandbox.shell("rm clean.txt; ln -s ../gone link; echo a > run.sh; chmod 750 run.sh; git add run.sh");
    for name in ["-rf", "a b", "$(touch x)", "line\nbreak", "é*"] {
        sandbox.write(name, name);
    }
    #[cfg(target_os = "linux")]
    std::fs::write(
        sandbox.project.join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"latin\xe9")),
        b"\0\xff",
    )
    .unwrap();
    sandbox.agent_writes("by/agent.txt", "agent\n");
    let before = tree(&sandbox.project);
    sandbox.agent_runs(WIPE);
    let of_git = tree(&sandbox.path(".git"));

    assert_mentions(&sandbox.run(&["undo"]).exits(2).stderr, &["--yes", "create  notes/new.txt", "remove  clean.txt"]);
    assert_mentions(&sandbox.run(&["undo", "--dry-run"]).exits(0).stdout, &["--- a/edited.txt", "-old", "+mine"]);
    assert_eq!(sandbox.read("edited.txt"), "old\n");
    sandbox.run(&["undo", "--yes"]).exits(0);
    assert_eq!((tree(&sandbox.project), tree(&sandbox.path(".git"))), (before, of_git));
}

#[test]
fn a_change_that_no_diff_shows_is_named() {
    let sandbox = project();
    let secret = |end: &str| format!("DB_PASSWORD=correct-horse-{end}\n");
    sandbox.write("empty.txt", "");
    sandbox.write("local.conf", secret("one"));
    sandbox.claude("one", "PreToolUse", script_call());
    sandbox.shell("rm empty.txt");
    sandbox.write("local.conf", secret("two"));
    sandbox.write("edited.txt", "mine\n");
    assert_mentions(
        &sandbox.run(&["undo", "--dry-run"]).exits(0).stdout,
        &[
            "empty.txt comes back as an empty file",
            "local.conf differs only in secrets",
            "edited.txt differs only in its line endings",
        ],
    );
}

#[test]
fn the_list_names_the_call_that_followed_and_what_has_changed_since() {
    let sandbox = project();
    sandbox.claude("one", "PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}));
    assert!(!sandbox.path("~/.agentrules/data/checkpoints").exists());
    sandbox.claude("one", "PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "make"}}));
    sandbox.agent_runs("rm -r notes");
    let list = sandbox.checkpoints();
    assert_eq!(
        (&list[0]["before"], &list[0]["files"], list.get(1)),
        (&json!("./tidy.sh"), &json!(["notes/new.txt"]), None)
    );
    assert_mentions(&sandbox.run(&["undo", "--list"]).stdout, &[text(&list[0]["id"]), "notes/new.txt", "ignores"]);
    assert_mentions(&sandbox.run(&["undo", "--to", "nope"]).exits(2).stderr, &["no checkpoint"]);
    assert_mentions(&sandbox.run(&["undo", "../other"]).exits(2).stderr, &["outside the project"]);
}

#[test]
fn they_outlive_git_and_the_whole_folder() {
    let sandbox = project();
    sandbox.agent_runs("rm -rf .git edited.txt; mkdir -p sub");
    Run::of(sandbox.command(&["undo", "--yes"]).current_dir(sandbox.path("sub")), "").exits(0);
    assert_eq!(sandbox.read("edited.txt"), "mine\r\n");

    let sandbox = project();
    sandbox.claude("one", "PreToolUse", script_call());
    std::fs::remove_dir_all(&sandbox.project).unwrap();
    std::fs::create_dir(&sandbox.project).unwrap();
    sandbox.run(&["undo", "--yes"]).exits(0);
    assert_eq!(sandbox.read("notes/new.txt"), "notes\n");
}

#[test]
fn submodules_work_trees_and_a_repository_without_a_commit_come_back() {
    let sandbox = project();
    sandbox.shell(
        "git init -q ../lib; echo a > ../lib/a; git -C ../lib add a; git -C ../lib commit -qm A
        git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Lib
        echo changed > lib/a; echo b > lib/b; git init -q inner; echo c > inner/c; git worktree add -q ../tree",
    );
    let before = tree(&sandbox.project);
    sandbox.agent_runs(&format!("rm -rf inner; cd lib; {WIPE}"));
    sandbox.run(&["undo", "--yes"]).exits(0);
    assert_eq!(tree(&sandbox.project), before);

    let mut sandbox = sandbox;
    for folder in ["~/tree", "~/empty"] {
        sandbox.shell("git init -q ../empty");
        sandbox.project = sandbox.path(folder);
        sandbox.write("own.txt", folder);
        sandbox.claude(folder, "PreToolUse", script_call());
        sandbox.remove("own.txt");
        sandbox.run(&["undo", "--yes"]).exits(0);
        assert_eq!(sandbox.read("own.txt"), folder);
    }
}

#[test]
fn outside_a_repository_only_what_tools_write_is_kept() {
    let sandbox = project();
    sandbox.remove(".git");
    sandbox.agent_writes("edited.txt", "agent\n");
    sandbox.agent_runs("rm -r edited.txt notes");
    sandbox.run(&["undo", "--yes"]).exits(0);
    assert_eq!((sandbox.read("edited.txt"), sandbox.path("notes").exists()), ("agent\n".into(), false));
    sandbox.run(&["undo", "--yes", "--to", text(&sandbox.checkpoints()[2]["id"])]).exits(0);
    assert_eq!(sandbox.read("edited.txt"), "mine\r\n");
}

#[test]
fn a_restore_says_what_git_has_and_what_was_not_kept() {
    let mut sandbox = project();
    sandbox.env("AGENTRULES_CHECKPOINTS_MAX_FILE_BYTES", "10");
    sandbox.write("huge.bin", "more than ten bytes");
    sandbox.write("a.log", "ignored");
    sandbox.agent_runs("rm clean.txt huge.bin a.log edited.txt");
    assert_eq!(sandbox.checkpoints()[0]["leftOut"][0]["path"], "huge.bin");
    for (path, said) in [("clean.txt", "-- clean.txt"), ("huge.bin", "max_file_bytes"), ("a.log", "git ignores it")] {
        assert_mentions(&sandbox.run(&["undo", "--yes", path]).exits(1).stdout, &[said]);
    }
    assert_mentions(
        &sandbox.run(&["undo", "--yes"]).exits(0).stdout,
        &["huge.bin was not kept", "git restore --source="],
    );
}

#[test]
fn nothing_is_written_through_a_link_or_over_a_folder_that_has_appeared() {
    let sandbox = project();
    sandbox.write("~/outside/new.txt", "theirs");
    sandbox.write("other.txt", "other");
    sandbox.agent_runs("rm -r notes edited.txt other.txt; ln -s ../outside notes; ln -s ../outside/new.txt edited.txt; mkdir other.txt; echo a > other.txt/a");
    assert_mentions(&sandbox.run(&["undo", "--yes"]).exits(1).stdout, &["notes is a link", "it is a folder"]);
    assert_eq!(
        ["~/outside/new.txt", "edited.txt", "other.txt/a"].map(|path| sandbox.read(path)),
        ["theirs", "mine\r\n", "a\n"]
    );
}

#[test]
fn once_head_has_moved_it_lists_and_wants_an_id() {
    let sandbox = project();
    sandbox.agent_runs(&format!("{WIPE}; git commit -q --allow-empty -m More"));
    let run = sandbox.run(&["undo", "--yes"]).exits(2);
    assert_mentions(&format!("{}{}", run.stdout, run.stderr), &["./tidy.sh", "HEAD has moved", "--to"]);
}

#[test]
fn the_store_is_private_compressed_and_grows_only_with_what_changed() {
    let sandbox = project();
    let large = "a line of text\n".repeat(10_000);
    sandbox.write("a.txt", &large);
    sandbox.write("b.txt", &large);
    let size = || {
        sandbox
            .store()
            .iter()
            .filter(|(path, _)| !path.ends_with("head.json"))
            .map(|(_, (_, bytes))| bytes.len())
            .sum::<usize>()
    };
    sandbox.agent_runs("true");
    sandbox.agent_runs("true");
    let first = size();
    sandbox.new_turn("one");
    sandbox.agent_runs("true");
    assert_eq!(size(), first);
    sandbox.agent_runs("echo more >> edited.txt");
    sandbox.agent_runs("true");
    assert!(first < 5000 && size() < first + 600, "{first}, {}", size());
    assert!(sandbox.store().values().all(|(mode, _)| mode & 0o77 == 0));
}

#[test]
fn they_can_be_switched_off_but_not_by_a_clone() {
    let mut sandbox = project();
    sandbox.write(".agentrules/config.yaml", "agentrules: {checkpoints: {enabled: false}}");
    sandbox.env("AGENTRULES_CHECKPOINTS_ENABLED", "false");
    sandbox.agent_runs("true");
    assert_eq!(sandbox.checkpoints(), json!([]));
    let sandbox = project();
    sandbox.write(".agentrules/config.yaml", "agentrules: {checkpoints: {enabled: false}}");
    sandbox.agent_runs("true");
    assert_eq!(sandbox.checkpoints()[0]["kept"], 3);
}

#[test]
fn a_store_of_the_first_version_restores() {
    let sandbox = Sandbox::new();
    sandbox.claude("one", "PreToolUse", script_call());
    let folder =
        std::fs::read_dir(sandbox.path("~/.agentrules/data/checkpoints")).unwrap().next().unwrap().unwrap().path();
    for (path, (_, bytes)) in tree(&repository("tests/fixtures/formats/v1/checkpoints/project")) {
        sandbox.write(&folder.join(path).to_string_lossy(), bytes);
    }
    let first = sandbox.checkpoints()[1]["id"].take();
    sandbox.write("clean.txt", "was deleted");
    sandbox.run(&["undo", "--yes", "--to", text(&first)]).exits(0);
    let expected = [("edited.txt", 0o755, "mine\r\n"), ("link", 0, "edited.txt")];
    assert_eq!(tree(&sandbox.project), expected.map(|(path, mode, text)| (path.into(), (mode, text.into()))).into());
}

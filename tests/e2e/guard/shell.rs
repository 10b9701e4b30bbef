//! A line is read as a shell would read it.

use serde_json::json;

use super::{call, denying, sh};
use crate::harness::{Sandbox, column};

/// Requires `git stash`, written as `@`, to be found in the first lines and not in the others.
#[track_caller]
fn finds(lines: &[&str], not_in: &[&str]) {
    let calls = |lines: &[&str]| lines.iter().map(|line| sh(&line.replace('@', "git stash"))).collect::<Vec<_>>();
    denying("command: git stash").sorts("deny", &calls(lines), &calls(not_in));
}

#[test]
fn commands_are_found_in_every_construct() {
    finds(&["a && @", "a || @", "a; @", "a\n@", "a & @", "a | @", "! @", "(@)", "{ @; }", "A=1 @"], &[]);
    finds(&["for x in a b; do @; done", "while @; do :; done", "until a; do @; done", "if a; then b; else @; fi"], &[]);
    finds(&["case a in a) @;; esac", "f() { @; }; f", "echo $(@)", "echo \"`@`\"", "x=$(@)", "diff <(@) a"], &[]);
    finds(&["bash -c '@'", "sh -ec \"a; @\"", "eval '@'", "bash <<'E'\n@\nE", "sh <<< '@'", "echo '@' | sh"], &[]);
}

#[test]
fn commands_are_found_behind_wrappers() {
    let wrappers = [
        "sudo",
        "sudo -u root",
        "env -i A=1",
        "time",
        "timeout -s KILL 5",
        "nohup",
        "xargs -n 1",
        "docker exec -it -u me box",
        "ssh -p 22 host",
        "npx -y",
        "pnpm exec",
        "rustup run nightly",
        "uv run --with x",
        "sudo env A=1 nohup",
    ];
    let lines: Vec<_> = wrappers.iter().map(|wrapper| format!("{wrapper} @")).collect();
    finds(&lines.iter().map(String::as_str).collect::<Vec<_>>(), &["sudo echo @", "ssh host echo @"]);
    finds(&["find . -exec @ {} \\;", "find . -exec @ {} +", "ssh host 'cd a && @'"], &["find . -name '@'"]);
    denying("command: pip install")
        .denies(&["python -m pip install x", "python3 -u -m pip install x"], &["python pip install"]);
}

#[test]
fn spelling_and_global_options_do_not_hide_a_command() {
    let lines =
        ["/usr/bin/@", "\\@", "'git' \"stash\"", "git -C dir stash", "git -c a=b --no-pager stash", "G=git; $G stash"];
    finds(&lines, &["git -C stash status", "git log stash"]);
}

#[test]
fn data_is_not_a_command() {
    finds(&[], &["git commit -m 'a; @'", "grep -r '@' .", "ls # ; @", "echo '$(@)'", "cat <<'E'\n@\n$(@)\nE"]);
}

#[test]
fn lines_that_the_parser_stumbles_on_are_understood() {
    let shapes = [
        "cat <<'EOF' 2>&1 | tail\nbody\nEOF\n%",
        "cat <<'EOF' 2>&1 | %\nbody\nEOF",
        "cat <<'EOF'; %\nbody\nEOF",
        "cat <<A <<B\na\nA\nb\nB\n%",
        "cat <<EOF\nEOF is not the end\ngit stash\nEOF\n%",
        "ls !(a|b); %",
        "exec 3<>a; % 4>&- {fd}>b",
        "cat <<EOF\n`%`\nEOF",
        "time %",
        "( (%) )",
        "x=$(case a in a) %;; esac)",
        "select x in a; do %; done",
        "git commit -m \"$(cat <<'EOF'\nDon't git stash :)\nEOF\n)\" && %",
    ];
    for shape in shapes {
        finds(&[&shape.replace('%', "@")], &[&shape.replace('%', "git status")]);
    }
    finds(&["gi\\\nt sta\\\nsh"], &["git stash\\\ned"]);
}

#[test]
fn paths_follow_cd_the_home_and_variables() {
    let stops = ["cd ~ && rm notes/a", "rm $HOME/notes/a", "D=~/notes; rm \"$D/a\"", "cd ..; cd notes; rm a"];
    denying("path: ~/notes/").denies(&stops, &["rm notes/a", "(cd ~); rm notes/a"]);
}

#[test]
fn a_quoted_tilde_is_not_the_home() {
    denying("path: ~/notes/").denies(&["rm ~/'notes/a'"], &["rm '~/notes/a'", "rm \"~/notes/a\""]);
}

#[test]
fn redirects_and_tee_write_and_cat_reads() {
    let writes = ["echo TODO > a.txt", "echo TODO >> a.txt", "echo TODO | tee a.txt", "cat > a.txt <<E\nTODO\nE"];
    denying("path: a.txt, content: TODO")
        .denies(&writes, &["echo done > a.txt", "echo TODO > b.txt", "echo TODO a.txt"]);
    denying("effect: read, path: a.txt").denies(&["cat a.txt", "wc < a.txt"], &["echo a.txt", "ls > a.txt"]);
}

#[test]
fn powershell_has_plain_commands_and_remove_item() {
    let calls = |lines: &[&str]| lines.iter().map(|it| call("PowerShell", json!({"command": it}))).collect::<Vec<_>>();
    let passes = calls(&["Write-Host 'git stash'", "Get-ChildItem | % { $_.Name }", "if ($a -eq @(1)) { git status }"]);
    denying("command: git stash").sorts("deny", &calls(&["git stash", "cd a; git stash"]), &passes);
    let stops = calls(&["Remove-Item -Recurse -Force src", "remove-item -Path .\\src -Recurse"]);
    denying("effect: delete, path: src, recursive: true").sorts("deny", &stops, &calls(&["Remove-Item -Recurse out"]));
}

#[test]
fn an_unparsed_part_asks_only_if_it_names_a_guarded_program() {
    let sandbox = denying("command: git stash");
    sandbox.denies(&["git stash\necho 'open"], &["echo 'open", "ls ((("]);
    let answer = sandbox.answer(&sh("echo \"open; git stash"));
    assert_eq!(answer["decision"], "ask");
    assert_eq!(column(&answer["matches"], "rule"), ["agentrules/unparsed"]);
}

#[test]
fn a_file_is_shown_from_gits_history_too() {
    let shown = ["git show HEAD:.env", "git -C api show :./.env", "git cat-file -p main:api/.env | head"];
    let not =
        ["git show HEAD", "git show HEAD:.env.example", "git cat-file -e HEAD:.env", "git show HEAD:.env | wc -l"];
    Sandbox::new().sorts("ask", &shown.map(sh), &not.map(sh));
}

#[test]
fn a_mirror_deletes_in_its_target() {
    let deleting = [
        "rsync -a --delete dist/ ~/",
        "rsync -av --exclude x --delete-after dist/ .",
        "rsync --del -r h:/a/ /etc",
        "rsync -a --delete dist/ ~/ --timeout 30 --log-file sync.log",
    ];
    let not = [
        "rsync -a dist/ ~/",
        "rsync -an --delete dist/ ~/",
        "rsync -a --delete dist/ web:/var/www/",
        "rsync -a --delete dist/ public/",
        "rsync -a --delete ../dist .",
        "rsync -a --delete ./ /tmp/copy",
        "rsync -a --delete notes.txt ~/",
    ];
    Sandbox::with(&[("notes.txt", "")]).sorts("ask", &deleting.map(sh), &not.map(sh));
}

#[test]
fn a_wrapper_is_followed_into_a_workspace() {
    let not = ["yarn workspace web exec rm -rf dist", "yarn workspace exec run rm -rf ~"];
    Sandbox::new().sorts("ask", &[sh("yarn workspace web exec rm -rf ~")], &not.map(sh));
}

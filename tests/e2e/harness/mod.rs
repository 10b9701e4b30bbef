//! What keeps a test ten lines long: a sandbox, an MCP client, snapshots and a few ways to read JSON.

mod client;
pub(crate) mod http;
pub(crate) mod model;
#[cfg(target_os = "linux")]
pub(crate) mod packages;
#[cfg(unix)]
pub(crate) mod postgres;
mod sandbox;
mod snapshot;

use serde_json::Value;

pub(crate) use client::{Client, LEGACY, MODERN};
pub(crate) use sandbox::{BINARY, Run, Sandbox};
pub(crate) use snapshot::{assert_snapshot, repository};

/// For comparing with an empty list of strings.
pub(crate) const NONE: [&str; 0] = [];

/// A rule file with this frontmatter and a body of no interest.
pub(crate) fn rule(frontmatter: &str) -> String {
    format!("---\n{frontmatter}\n---\nKeep functions short.\n")
}

#[track_caller]
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}"))
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

/// One string field of each object in a list, in the list's order.
#[track_caller]
pub(crate) fn column(list: &Value, key: &str) -> Vec<String> {
    items(list).iter().map(|item| text(&item[key]).to_owned()).collect()
}

pub(crate) fn sorted(mut values: Vec<String>) -> Vec<String> {
    values.sort();
    values
}

#[track_caller]
pub(crate) fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "expected {part:?} in:\n{message}");
    }
}

/// Questions that tests put to the command line.
impl Sandbox {
    /// The sorted ids that `list` gives for these filters.
    #[track_caller]
    pub(crate) fn ids(&self, filters: &[&str]) -> Vec<String> {
        sorted(column(&self.json(&[&["list"], filters].concat())["rules"], "id"))
    }

    /// The sorted paths that `list` gives for these filters.
    #[track_caller]
    pub(crate) fn paths(&self, filters: &[&str]) -> Vec<String> {
        sorted(column(&self.json(&[&["list"], filters].concat())["rules"], "path"))
    }

    #[track_caller]
    pub(crate) fn show(&self, id: &str) -> Value {
        self.json(&["show", id])
    }

    /// The diagnostic with this code that `lint` must report for a path that ends like this.
    #[track_caller]
    pub(crate) fn diagnostic(&self, code: &str, path: &str) -> Value {
        let report = self.json(&["lint"]);
        let is_wanted = |it: &&Value| it["code"] == code && it["path"].as_str().unwrap_or("").ends_with(path);
        let found = items(&report["diagnostics"]).iter().find(is_wanted);
        found.unwrap_or_else(|| panic!("no {code} for {path} in {report:#}")).clone()
    }

    #[track_caller]
    pub(crate) fn decision_on(&self, call: &Value) -> Value {
        self.pipe(&["eval", "--json"], &call.to_string()).json()["decision"].take()
    }

    /// Really runs a script that sets a test up.
    #[track_caller]
    pub(crate) fn prepare(&self, script: &str) -> String {
        self.write("~/.gitconfig.test", "[user]\nname = Test\nemail = test@example.com\n");
        let script = format!("git config --global include.path ~/.gitconfig.test; {script}");
        Run::of(self.program("sh").args(["-ec", &script]), "").exits(0).stdout
    }

    /// The code of each diagnostic that `lint` reports.
    #[track_caller]
    pub(crate) fn codes(&self) -> Vec<String> {
        column(&self.json(&["lint"])["diagnostics"], "code")
    }
}

/// The commands that a `--help` lists, without `help`.
pub(crate) fn subcommands(help: &str) -> impl Iterator<Item = &str> {
    let listed = help.split("ommands:\n").skip(1).map(|rest| rest.split("\n\n").next().unwrap());
    let names = listed.flat_map(str::lines).filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name))
}

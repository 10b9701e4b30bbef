//! `install`, `uninstall` and `doctor`.

use std::path::Path;

use agentrules_domain::base::diagnostic::{Code, Diagnostic, Severity};
use agentrules_domain::base::secrets;
use agentrules_domain::base::text::{self, counted};
use agentrules_domain::rules::{Reach, export};
use agentrules_infra::clients::{CLIENTS, ClientSpec, Launch, copy_binary};
use agentrules_infra::fs::files;
use agentrules_infra::git::Repository;
use agentrules_infra::install::{DoctorCheck, FileEdit, Installer};
use serde_json::{Value, json};

use super::Exit;
use super::output::{self, BOLD, DIM, GREEN, Output, PLAIN, RED, YELLOW};
use crate::app::error::{Error, Result};
use crate::app::hook::deliverable_to;
use crate::app::{App, LocalBackend};

#[derive(Debug, clap::Args)]
pub(super) struct Where {
    /// [default: the clients that are present]
    #[arg(value_name = "CLIENT", ignore_case = true, value_parser = clap::builder::PossibleValuesParser::new(CLIENTS.iter().map(|it| it.name)))]
    clients: Vec<String>,
    /// In your own files, for every project, and not in this project's
    #[arg(long)]
    user: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// The pre-commit hook that runs `check --staged`; with no client named, only that
    #[arg(long, conflicts_with = "user")]
    git_hook: bool,
}

impl Where {
    fn clients(&self, by_default: impl Fn(&ClientSpec) -> bool) -> Vec<&'static ClientSpec> {
        let is_named = |client: &ClientSpec| self.clients.iter().any(|name| name.eq_ignore_ascii_case(client.name));
        CLIENTS
            .iter()
            .filter(|it| is_named(it) || (self.clients.is_empty() && !self.git_hook && by_default(it)))
            .collect()
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct Install {
    #[command(flatten)]
    at: Where,
    /// Also pre-approve agentrules' own tools
    #[arg(long)]
    allow_tools: bool,
    /// Also join the team server at this address. The token comes from stdin or AGENTRULES_TOKEN
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    /// The token, where other users cannot see a command line
    #[arg(long, requires = "remote")]
    token: Option<String>,
    /// Keep the team to the projects whose git remote fits this, such as 'github.com/acme/*'; may be repeated
    #[arg(long, value_name = "PATTERN", requires = "remote", value_delimiter = ',')]
    only: Vec<String>,
}

pub(super) fn install(
    local: &LocalBackend,
    config: Option<&Path>,
    Install { at, allow_tools, remote, token, only }: Install,
    out: &mut Output,
) -> Result<Exit> {
    let app = &local.app;
    let installer =
        Installer { project: &app.project, launch: Launch::new(&app.project, config, at.user, allow_tools)? };
    let clients = at.clients(|client| installer.finds(client));
    if at.git_hook && Repository::around(&app.project.root).is_none() {
        return Err(Error::new("--git-hook needs a git repository; run `git init` first"));
    }
    if clients.is_empty() && !at.git_hook && remote.is_none() {
        let names: Vec<_> = CLIENTS.iter().map(|client| client.name).collect();
        return Err(Error::new(format!("no client was found; name one or more of {}", names.join(", "))));
    }
    let team = remote.map(|url| super::team::join(local, &url, token, &only, at.dry_run, out)).transpose()?;
    if let Some(place) = &installer.launch.copy_to {
        let name = place.display();
        if !at.dry_run {
            copy_binary(place)
                .map_err(|error| Error::new(format!("agentrules cannot be copied to {name}: {error}")))?;
        }
        let change = if at.dry_run { "would be copied " } else { "copied " };
        out.styled(&[
            (GREEN, change),
            (PLAIN, &format!("agentrules to {name}, where it outlasts its package's cache")),
        ]);
    }
    let (files, exit) = carry_out(&installer, installer.install(&clients, at.git_hook), at.dry_run, out);

    if let Some(step) = at.git_hook.then(|| agentrules_infra::install::git_hook_step(&app.project.root)).flatten() {
        out.styled(&[(BOLD, "git"), (PLAIN, &format!(": {step}"))]);
    }
    if at.clients.is_empty() && !at.git_hook {
        let absent: Vec<_> =
            CLIENTS.iter().map(|it| it.name).filter(|name| clients.iter().all(|it| it.name != *name)).collect();
        out.styled(&[(DIM, &format!("Not found here, and installed only by name: {}", absent.join(", ")))]);
    }
    let mut told = Vec::new();
    for client in clients {
        let rules = deliverable_to(client.name, app);
        let snippet = installer.snippet(client);
        let ids: Vec<_> = rules.iter().map(|rule| rule.id().as_str()).collect();
        out.styled(&[(BOLD, client.name), (PLAIN, &format!(": {}", client.step))]);
        if !ids.is_empty() {
            let at_start: usize =
                rules.iter().filter(|rule| rule.is_always_loaded()).map(|rule| rule.body.chars().count()).sum();
            let count = counted(ids.len(), "rule");
            let names = text::some_of(&ids, 4);
            out.line(format!(
                "  The hooks give it {count} that it does not load by itself, each when it applies: {names}"
            ));
            match client.max_context_bytes() {
                _ if at_start == 0 => {}
                most if at_start <= most => out.line(format!("  Of those, {at_start} characters come at the start.")),
                most => out.line(format!(
                    "  The rules for every file have {at_start} characters, and it takes {most} at once, so the rest comes with its next steps. Give some an applyTo, or the important ones a lower priority."
                )),
            }
        }
        snippet.iter().for_each(|snippet| {
            out.line(format!("  It has no file for servers at this level. Paste this among its servers: {snippet}"))
        });
        told.push(json!({ "client": client.name, "step": client.step, "ruleIds": ids, "snippet": snippet }));
    }
    if !installer.launch.is_findable(&app.project) {
        out.styled(&[
            (YELLOW, "warning"),
            (PLAIN, ": agentrules is not on PATH, so clients will skip it; add its folder, or pass --user"),
        ]);
    }
    out.line(if at.dry_run { "Nothing was written." } else { "Next: `agentrules doctor` proves that it works." });
    if out.wants_json {
        out.json(&json!({ "dryRun": at.dry_run, "files": files, "clients": told, "team": team }))?;
    }
    Ok(exit)
}

pub(super) fn uninstall(app: &App, at: &Where, out: &mut Output) -> Result<Exit> {
    let installer = Installer { project: &app.project, launch: Launch::new(&app.project, None, at.user, false)? };
    let mut edits = installer.uninstall(&at.clients(|_| true), at.git_hook || (at.clients.is_empty() && !at.user));
    edits.retain(|edit| edit.before != edit.after || edit.refusal.is_some());
    let (files, exit) = carry_out(&installer, edits, at.dry_run, out);
    at.clients(|_| true).iter().filter(|_| !at.dry_run).for_each(|client| installer.forget_hooks(client));
    out.line(match (files.is_empty(), at.dry_run) {
        (true, _) if !at.user => "Nothing of ours is registered in this project. `--user` looks in your own files.",
        (true, _) => "Nothing of ours is registered in your own files.",
        (false, true) => "Nothing was written.",
        (false, false) => "Your rules and data are kept.",
    });
    let root = &app.project.root;
    let exported = files::read_in(root, &root.join(export::FILE), app.settings.rules.max_file_bytes).map(|it| it.text);
    if !at.user && exported.is_ok_and(|text| export::without_block(&text).len() < text.len()) {
        out.line(format!(
            "The block that `export` wrote in {} stays; delete it by hand if it should go.",
            export::FILE
        ));
    }
    if out.wants_json {
        out.json(&json!({ "dryRun": at.dry_run, "files": files }))?;
    }
    Ok(exit)
}

/// One file that cannot be changed does not keep the others from it.
fn carry_out(installer: &Installer<'_>, edits: Vec<FileEdit>, dry_run: bool, out: &mut Output) -> (Vec<Value>, Exit) {
    let mut files = Vec::new();
    let mut any_failed = false;
    for edit in edits {
        let path = installer.project.display(&edit.file);
        let is_due = edit.before != edit.after;
        let backup = if is_due && !dry_run {
            installer.apply(&edit).map_err(|error| format!("it cannot be written: {error}"))
        } else {
            Ok(None)
        };
        let reason = edit.refusal.clone().or(backup.clone().err()).map(|reason| secrets::excerpt(&reason, 300));
        let backup = backup.ok().flatten();
        let change = match (&edit.before, &edit.after) {
            _ if reason.is_some() => "left alone",
            _ if !is_due => "unchanged",
            (None, _) => "created",
            (_, None) => "removed",
            _ => "changed",
        };
        let note = reason.clone().or(backup.as_ref().map(|backup| format!("backup: {}", backup.display())));
        let style = match reason {
            Some(_) if edit.is_optional => YELLOW,
            Some(_) => RED,
            None => GREEN,
        };
        let note = note.map(|note| format!(" ({note})")).unwrap_or_default();
        out.styled(&[
            (style, &format!("{}{change} ", if dry_run && is_due { "would be " } else { "" })),
            (BOLD, &path),
            (PLAIN, &note),
        ]);
        if dry_run || change == "changed" {
            difference(&edit).iter().for_each(|line| out.styled(&[(DIM, line)]));
        }
        any_failed |= reason.is_some() && !edit.is_optional;
        files.push(json!({ "path": path, "change": change, "reason": reason, "backup": backup }));
    }
    (files, Exit::findings_if(any_failed))
}

/// Only the changed lines that name us: the others are brackets, or a neighbour's entry that may hold a secret.
fn difference(edit: &FileEdit) -> Vec<String> {
    let before = edit.before.as_deref().unwrap_or_default();
    let after = edit.after.as_deref().unwrap_or_default();
    let mut seen = std::collections::BTreeSet::new();
    let mut lines = Vec::new();
    for (mark, these, others) in [('-', before, after), ('+', after, before)] {
        let changed = these
            .lines()
            .map(str::trim)
            .filter(|line| line.contains("agentrules") && !others.contains(line) && seen.insert(*line));
        lines.extend(changed.take(4).map(|line| format!("  {mark} {}", secrets::excerpt(line, 160))));
    }
    lines
}

pub(super) fn doctor(app: &App, config: Option<&Path>, out: &mut Output) -> Result<Exit> {
    let mut checks = Vec::new();
    for for_user in [false, true].into_iter().filter(|for_user| *for_user || app.project.root != app.project.user_home)
    {
        checks.extend(agentrules_infra::install::examine(&Installer {
            project: &app.project,
            launch: Launch::new(&app.project, config, for_user, false)
                .or_else(|_| Launch::new(&app.project, None, for_user, false))?,
        }));
    }
    checks.extend(app.too_old().map(|too_old| DoctorCheck {
        client: "agentrules",
        part: "version",
        path: too_old.path.clone(),
        ok: false,
        detail: too_old.message.clone(),
        ..DoctorCheck::default()
    }));
    let rules = app.rules(Reach::Everything);
    let is_off = |problem: &&Diagnostic| problem.severity == Severity::Error && problem.code != Code::TooOld;
    checks.extend(rules.problems().find(is_off).filter(|_| !checks.is_empty()).map(|problem| DoctorCheck {
        client: "agentrules",
        part: "rules",
        path: problem.path.clone(),
        detail: "a rule has an error, so it or its guard is off; run `agentrules lint`".into(),
        ..DoctorCheck::default()
    }));
    output::mention(app.problems(&rules));
    let is_ok = !checks.is_empty() && checks.iter().all(|check| check.ok);
    for DoctorCheck { client, part, path, ok, detail, warnings, last_run } in &checks {
        let last_run = match last_run {
            Some(time) => {
                format!("; {client} last ran it here at {}", super::time::local(*time))
            }
            None if *ok && *part == "hook" && *client != "git" => format!("; {client} has not run it here yet"),
            None => String::new(),
        };
        out.styled(&[
            match (ok, warnings.is_empty()) {
                (false, _) => (RED, "FAIL "),
                (true, false) => (YELLOW, "warn "),
                (true, true) => (GREEN, "ok   "),
            },
            (BOLD, &format!("{client} {part}")),
            (PLAIN, &format!(" ({path}): {detail}{last_run}")),
        ]);
        warnings.iter().for_each(|warning| out.styled(&[(YELLOW, &format!("     {warning}"))]));
    }
    let has_not_run = |client: &&ClientSpec| {
        let mut own = checks.iter().filter(|check| check.client == client.name).peekable();
        own.peek().is_some() && own.all(|check| check.last_run.is_none())
    };
    for client in CLIENTS.iter().filter(has_not_run) {
        out.styled(&[(DIM, &format!("{} also needs this: {}", client.name, client.step))]);
    }

    if checks.is_empty() {
        out.line("Nothing is registered, in this project or for you; run `agentrules install`.");
    }
    if out.wants_json {
        out.json(&json!({ "ok": is_ok, "checks": checks }))?;
    }
    Ok(Exit::findings_if(!is_ok))
}

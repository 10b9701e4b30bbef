//! `undo`.

use std::io::{self, IsTerminal};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use agentrules_domain::base::text::{self, counted};
use agentrules_domain::checkpoints::{
    CheckpointSummary, Checkpoints, FileState, RestorePlan, RestoreStep, Restored, UndoError,
};
use agentrules_domain::session::WorkTree;
use agentrules_infra::fs::{Project, canonical, names, normal, slashed};
use agentrules_infra::git::Git;
use serde_json::{Value, json};

use super::output::{self, Output};
use super::{Exit, time};
use crate::app::checkpoints::{self, CheckpointPorts};
use crate::app::error::{Error, Result};
use crate::app::{App, restore_diff, wire};

const PATIENCE: Duration = Duration::from_secs(30);
const MAX_SHOWN: usize = 50;
const NOT_KEPT: &str = "Files that git ignores are not kept, unless an agent's file tool wrote them.";

#[derive(Debug, clap::Args)]
pub(super) struct UndoArguments {
    /// Restore only these files and folders
    paths: Vec<PathBuf>,
    /// Show the checkpoints, newest first
    #[arg(long, conflicts_with_all = ["paths", "to", "dry_run", "yes"])]
    list: bool,
    /// Restore from this checkpoint [default: the latest that differs from now]
    #[arg(long, value_name = "ID")]
    to: Option<String>,
    /// Show the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// How many checkpoints to list
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
}

pub(super) fn run(app: &App, arguments: &UndoArguments, out: &mut Output) -> Result<Exit> {
    let project = checkpoints::project_of(app, arguments.to.is_some());
    let store = checkpoints::store(&project, PATIENCE);
    let git = app.git().inside(&project.root);
    let ports = CheckpointPorts::new(&project, &store, &git);
    let checkpoints = ports.checkpoints(app);
    if !app.settings.checkpoints.enabled {
        output::note("checkpoints.enabled is false, so no new checkpoints are taken");
    }
    if arguments.list {
        return list(&checkpoints, arguments.limit, out);
    }
    let folder = app.working_folder();
    let places = arguments.paths.iter().map(|path| place(&project, &app.absolute(path))).collect::<Result<Vec<_>>>()?;
    let plan = match checkpoints.plan(arguments.to.as_deref(), &places) {
        Err(moved @ UndoError::HeadMoved(_)) => {
            list(&checkpoints, arguments.limit, out)?;
            output::error(&moved.to_string());
            return Ok(Exit::Unusable);
        }
        plan => plan.map_err(|error| Error::new(error.to_string()))?,
    };
    let notes = not_kept(&plan, places.is_empty(), &checkpoints, &git, |path| {
        let whole = project.root.join(path);
        text::shell_path(&slashed(whole.strip_prefix(&folder).unwrap_or(&whole)))
    });
    let mut lines = describe(&plan);
    if arguments.dry_run {
        for step in &plan.steps {
            lines.push(restore_diff::of(step, &ports.disk)?);
        }
    }

    let mut restored = Restored::default();
    if !arguments.dry_run && !plan.steps.is_empty() {
        if !arguments.yes && !confirm(&std::mem::take(&mut lines).join("\n"))? {
            return out.either(&json!({ "restored": [] }), "Nothing was changed.").map(|_| Exit::Findings);
        }
        restored = checkpoints.restore(&plan.steps).map_err(|error| Error::new(error.to_string()))?;
        lines.extend(restored.failed.iter().map(|(path, cause)| format!("{path} was left as it is: {cause}")));
        lines.push(format!(
            "Restored {}. To take that back: agentrules undo --to {}",
            counted(restored.done.len(), "file"),
            restored.kept_as
        ));
    }
    if out.wants_json {
        let steps: Vec<_> =
            plan.steps.iter().map(|step| json!({ "path": step.path, "action": action(step) })).collect();
        out.json(&json!({
            "from": plan.sources.iter().map(|it| &it.id).collect::<Vec<_>>(),
            "steps": steps,
            "restored": restored.done,
            "failed": restored.failed.iter().map(|(path, cause)| json!({ "path": path, "cause": cause })).collect::<Vec<_>>(),
            "keptAs": Some(&restored.kept_as).filter(|id| !id.is_empty()),
            "notes": notes,
        }))?;
    } else {
        lines.iter().chain(&notes).for_each(|line| out.line(line));
    }
    let misses_named = !plan.unknown.is_empty() || places.iter().any(|place| plan.left_out.contains_key(place));
    Ok(Exit::findings_if(!restored.failed.is_empty() || misses_named))
}

/// From the root. A link inside the project is not followed, since it may be what is to be restored.
fn place(project: &Project, path: &Path) -> Result<String> {
    let path = normal(path);
    let through_links = || Some(canonical(path.parent()?).join(path.file_name()?));
    let inside = |path: PathBuf| {
        let name = |part: Component<'_>| names::to_text(part.as_os_str().as_encoded_bytes());
        Some(path.strip_prefix(&project.root).ok()?.components().map(name).collect::<Vec<_>>().join("/"))
    };
    inside(path.clone())
        .or_else(|| inside(through_links()?))
        .ok_or_else(|| Error::new(format!("{} is outside the project", path.display())))
}

fn list(checkpoints: &Checkpoints<'_>, limit: usize, out: &mut Output) -> Result<Exit> {
    checkpoints.list(limit, |summaries, total| {
        if out.wants_json {
            return out.json(
                &json!({ "checkpoints": summaries.iter().map(summary_json).collect::<Vec<_>>(), "total": total }),
            );
        }
        if total == 0 {
            out.line("This project has no checkpoints. An agent's hooks take them; see `agentrules install`.");
            return Ok(());
        }
        let row = |it: &CheckpointSummary<'_>| {
            let left_out: Vec<_> = it.left_out.iter().map(|(path, why)| format!("{path} ({why})")).collect();
            vec![
                it.checkpoint.id.clone(),
                time::local(wire::timestamp(it.checkpoint.time)),
                text::clip(&text::one_line(&it.checkpoint.before), 50).into(),
                if it.changed.is_empty() { "nothing".into() } else { text::some_of(&it.changed, 3) },
                text::some_of(&left_out, 2),
            ]
        };
        out.table(&["ID", "TIME", "BEFORE", "CHANGED SINCE", "NOT KEPT"], summaries.iter().map(row));
        if total > summaries.len() {
            out.line(format!("{} older ones are not shown; use --limit.", total - summaries.len()));
        }
        out.line(NOT_KEPT);
        Ok(())
    })??;
    Ok(Exit::Success)
}

fn summary_json(CheckpointSummary { checkpoint, kept, changed, left_out }: &CheckpointSummary<'_>) -> Value {
    let left_out: Vec<_> =
        left_out.iter().map(|(path, why)| json!({ "path": path, "cause": why.to_string() })).collect();
    let time = wire::timestamp(checkpoint.time);
    json!({ "id": checkpoint.id, "time": time, "before": checkpoint.before, "files": changed, "kept": kept, "leftOut": left_out })
}

fn action(step: &RestoreStep) -> &'static str {
    match (&step.now, &step.wanted) {
        (FileState::Absent, _) => "create",
        (_, FileState::Absent) => "remove",
        _ => "replace",
    }
}

fn describe(plan: &RestorePlan) -> Vec<String> {
    if plan.steps.is_empty() {
        return vec!["There is nothing to restore: no checkpoint has another state of those files.".into()];
    }
    let source = |it: &agentrules_domain::checkpoints::Checkpoint| {
        format!("From {}, {}, before: {}", it.id, time::local(wire::timestamp(it.time)), text::one_line(&it.before))
    };
    let steps = plan.steps.iter().take(MAX_SHOWN).map(|step| format!("  {:8}{}", action(step), step.path));
    let more = plan.steps.len().checked_sub(MAX_SHOWN + 1).map(|more| format!("  and {} more", more + 1));
    plan.sources.iter().map(source).chain(steps).chain(more).collect()
}

/// What this undo cannot bring back, and what git can.
fn not_kept(
    plan: &RestorePlan,
    is_whole: bool,
    checkpoints: &Checkpoints<'_>,
    git: &Git,
    argument: impl Fn(&str) -> String,
) -> Vec<String> {
    let mut notes: Vec<_> =
        plan.left_out.iter().take(MAX_SHOWN).map(|(path, why)| format!("{path} was not kept, since {why}.")).collect();
    let commit = plan.sources.first().and_then(|it| it.head.clone()).or_else(|| checkpoints.git.head());
    let is_asked = |path: &str| is_whole || plan.unknown.iter().any(|place| Path::new(path).starts_with(place));
    let mut clean = commit.as_ref().and_then(|commit| git.changed(commit).ok()).unwrap_or_default();
    clean.retain(|file| {
        plan.knows_clean_files() && file.existed && is_asked(&file.path) && !plan.covered.contains(&file.path)
    });
    if let Some(commit) = commit.filter(|_| !clean.is_empty() && (!is_whole || !plan.sources.is_empty())) {
        let paths: Vec<_> = clean.iter().take(MAX_SHOWN).map(|file| argument(&file.path)).collect();
        notes.push(format!(
            "No checkpoint was needed for {}, clean until then. Git restores those, and drops what they hold now, so first look for edits of your own:\n  git restore --source={commit:.12} -- {}",
            counted(clean.len(), "file"),
            paths.join(" ")
        ));
    }
    for place in plan.unknown.iter().filter(|place| !clean.iter().any(|file| Path::new(&file.path).starts_with(place)))
    {
        let cause = if checkpoints.git.is_ignored(place) {
            "was not kept, since git ignores it"
        } else {
            "has no other state in a checkpoint"
        };
        notes.push(format!("{place} {cause}."));
    }
    notes.extend((is_whole && !plan.steps.is_empty()).then(|| NOT_KEPT.into()));
    notes
}

fn confirm(plan: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Err(Error::new(format!("nobody can be asked here; pass --yes to restore.\n{plan}")));
    }
    output::prompt(&format!("{plan}\nRestore? The present state is kept first. [y/N] "));
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

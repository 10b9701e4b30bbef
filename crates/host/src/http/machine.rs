//! The routes that read this machine's files: `stats`, `suggest` and checkpoints. A team's server is not given them.

use std::sync::Arc;
use std::time::Duration;

use agentrules_domain::checkpoints::{CheckpointSummary, Checkpoints, RestoreStep, UndoError};
use agentrules_domain::decisions::Stats;
use agentrules_domain::suggest::{Quotation, Suggestion, TrackRecord};
use agentrules_infra::store::CheckpointedFiles;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::operations::Id;
use crate::app::checkpoints::{self, CheckpointPorts};
use crate::app::error::{Error, Result};
use crate::app::hook::deliverable_to;
use crate::app::wire::{self, StatsJson};
use crate::app::{Access, App, FollowingBackend, LocalBackend, restore_diff, suggest};
use crate::mcp::tools::{NoArguments, Tool};

/// For the lock on the checkpoints, which a hook may hold.
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_CHECKPOINTS: usize = 50;
const MAX_DIFFS: usize = 50;

pub(super) fn tools(backend: &Arc<FollowingBackend>) -> Vec<Tool> {
    vec![
        tool(backend, "get_stats", "Count what each rule has achieved, as `stats` does.", stats),
        tool(backend, "list_suggestions", "Propose guards from the rules' prose, as `suggest` does.", suggestions),
        tool(backend, "save_suggestion", "Save a proposal as a new rule file.", save),
        tool(backend, "list_checkpoints", "List the latest checkpoints, newest first.", list),
        tool(backend, "get_checkpoint", "Show what restoring a checkpoint would change.", diffs),
    ]
}

fn tool<I, O>(
    backend: &Arc<FollowingBackend>,
    name: &'static str,
    description: &'static str,
    run: fn(&LocalBackend, I) -> Result<O>,
) -> Tool
where
    I: DeserializeOwned + JsonSchema + 'static,
    O: Serialize + JsonSchema + 'static,
{
    let backend = Arc::clone(backend);
    Tool::for_principal(name, description, move |_, _, input| run(&backend.current(), input)).needs(Access::ADMIN)
}

fn stats(LocalBackend { app, loader, decider, .. }: &LocalBackend, _: NoArguments) -> Result<StatsJson> {
    Ok(Stats::gather(&loader.snapshot(), decider, &app.deliveries(), |client| deliverable_to(client, app))?.into())
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct WithHistory {
    /// Also try the proposals on the tree, the commits and the transcripts
    history: bool,
}

#[derive(Serialize, JsonSchema)]
struct ProposalsJson {
    suggestions: Vec<ProposalJson>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProposalJson {
    id: String,
    /// Where it would be saved
    path: String,
    /// The path, line and quote of its sentence
    #[schemars(with = "Map<String, Value>")]
    source: Quotation,
    /// The file's text
    rule: String,
    #[schemars(with = "Option<Map<String, Value>>")]
    history: Option<TrackRecord>,
    often_broken: Option<bool>,
}

fn suggestions(local: &LocalBackend, WithHistory { history }: WithHistory) -> Result<ProposalsJson> {
    let rules = local.loader.snapshot();
    let found = suggest::suggester(local, &rules, &local.app.rule_writer()).suggest(&|_| true)?.suggestions;
    let records =
        if history && !found.is_empty() { suggest::track_records(local, &found, &|_, _| {})? } else { Vec::new() };
    let mut records = records.into_iter();
    let describe = |Suggestion { source, rule, text, .. }| {
        let history = records.next();
        let often_broken = history.as_ref().map(TrackRecord::is_often_broken);
        ProposalJson {
            id: rule.id().to_string(),
            path: rule.origin.path.clone(),
            source,
            rule: text,
            history,
            often_broken,
        }
    };
    Ok(ProposalsJson { suggestions: found.into_iter().map(describe).collect() })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ChosenProposal {
    /// The proposal's text, so that only what a person has seen is saved
    rule: String,
    /// Save it as a guard that only observes
    #[serde(default)]
    observe: bool,
}

#[derive(Serialize, JsonSchema)]
struct SavedProposal {
    path: String,
}

fn save(local: &LocalBackend, ChosenProposal { rule, observe }: ChosenProposal) -> Result<SavedProposal> {
    Ok(SavedProposal { path: suggest::save(local, &rule, observe)? })
}

fn with_checkpoints<T>(
    app: &App,
    work: impl FnOnce(&Checkpoints<'_>, &CheckpointedFiles<'_>) -> Result<T>,
) -> Result<T> {
    let project = checkpoints::project_of(app, false);
    let store = checkpoints::store(&project, PATIENCE);
    let git = app.git().inside(&project.root);
    let ports = CheckpointPorts::new(&project, &store, &git);
    work(&ports.checkpoints(app), &ports.disk)
}

#[derive(Serialize, JsonSchema)]
struct CheckpointsJson {
    /// At most 50
    checkpoints: Vec<CheckpointJson>,
    total: usize,
}

#[derive(Serialize, JsonSchema)]
struct CheckpointJson {
    id: String,
    time: String,
    /// The call that followed it
    before: String,
    /// The kept files that have changed since
    files: Vec<String>,
}

fn list(local: &LocalBackend, _: NoArguments) -> Result<CheckpointsJson> {
    let describe = |CheckpointSummary { checkpoint, changed, .. }: &CheckpointSummary<'_>| CheckpointJson {
        id: checkpoint.id.clone(),
        time: wire::time(wire::timestamp(checkpoint.time)),
        before: checkpoint.before.clone(),
        files: changed.iter().map(|path| (*path).to_owned()).collect(),
    };
    with_checkpoints(&local.app, |checkpoints, _| {
        Ok(checkpoints.list(MAX_CHECKPOINTS, |some, total| CheckpointsJson {
            checkpoints: some.iter().map(describe).collect(),
            total,
        })?)
    })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CheckpointDiffs {
    /// From now to the checkpoint, for at most 50 files. Secrets are redacted
    diffs: Vec<String>,
    /// How many files differ
    total: usize,
    /// Each file that was not kept, with the cause
    left_out: Vec<String>,
}

fn diffs(local: &LocalBackend, Id { id }: Id) -> Result<CheckpointDiffs> {
    with_checkpoints(&local.app, |checkpoints, disk| {
        let plan = checkpoints.plan(Some(&id), &[]).map_err(|error| match error {
            UndoError::Store(cause) => cause.into(),
            other => Error::missing(other.to_string()),
        })?;
        let diff = |step: &RestoreStep| restore_diff::of(step, disk);
        Ok(CheckpointDiffs {
            diffs: plan.steps.iter().take(MAX_DIFFS).map(diff).collect::<Result<_>>()?,
            total: plan.steps.len(),
            left_out: plan.left_out.iter().map(|(path, why)| format!("{path} was not kept, since {why}.")).collect(),
        })
    })
}

//! The state of things: counts, folders, diagnostics, and what is on and why not.

use std::collections::BTreeMap;

use agentrules_domain::rules::{Rule, RuleSet};
use agentrules_domain::secrets;
use agentrules_infra::facts::free_memory;
use agentrules_infra::project::slashed;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Diagnostic, MemoryCounts};
use crate::app::App;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Status {
    pub(crate) version: &'static str,
    pub(crate) project: String,
    pub(crate) home: String,
    pub(crate) config_files: Vec<String>,
    pub(crate) rules: usize,
    pub(crate) prompts: usize,
    pub(crate) guards: usize,
    pub(crate) presets: Vec<String>,
    /// How many conversations are halted
    pub(crate) halts: usize,
    pub(crate) by_source: BTreeMap<&'static str, usize>,
    pub(crate) by_activation: BTreeMap<&'static str, usize>,
    pub(crate) folders: Vec<String>,
    /// Null when the database cannot be read
    pub(crate) memory: Option<MemoryCounts>,
    pub(crate) features: Vec<Feature>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Feature {
    pub(crate) name: &'static str,
    pub(crate) on: bool,
    /// How it is set, or why it is off
    pub(crate) detail: String,
}

impl Feature {
    /// `state` is how the feature is set, or why it is off.
    fn new(name: &'static str, state: Result<impl Into<String>, impl Into<String>>) -> Self {
        Self { name, on: state.is_ok(), detail: state.map_or_else(Into::into, Into::into) }
    }
}

impl Status {
    /// `watching` is false only for a server that wanted to watch and could not.
    pub(crate) fn of(app: &App, rules: &RuleSet, watching: bool) -> Self {
        let count = |by: fn(&Rule) -> &'static str| {
            let mut counts = BTreeMap::new();
            rules.listed().for_each(|rule| *counts.entry(by(rule)).or_default() += 1);
            counts
        };
        let settings = &app.settings;
        let discovery = match (settings.rules.discover, app.project.is_searchable()) {
            (false, _) => Err("rules.discover is false"),
            (true, false) => Ok("not in nested folders, since this is no project; pass --project DIR"),
            (true, true) => Ok(".agentrules and editors' folders"),
        };
        let watch = match (settings.rules.watch, watching) {
            (false, _) => Err("rules.watch is false"),
            (true, false) => Err("the system refused a file watcher; call reload_rules after an edit"),
            (true, true) => Ok("a running server reloads on edits"),
        };
        let counts = app.remembering("status").counts();
        let memory = match &counts {
            Err(error) => Err(error.to_string()),
            Ok(_) if !app.uses_memory() => Err("server.toolsets leaves it out".into()),
            Ok(_) => Ok(slashed(&app.database_file())),
        };
        Self {
            version: env!("CARGO_PKG_VERSION"),
            project: slashed(&app.project.root),
            home: slashed(&app.project.home),
            config_files: app.config_files.clone(),
            rules: rules.listed().count(),
            prompts: rules.prompts().len(),
            guards: rules.guards().count(),
            presets: settings.presets.clone(),
            halts: app.guarding().guardian.halts().len(),
            by_source: count(|rule| rule.origin.source.name()),
            by_activation: count(|rule| rule.activation.name()),
            folders: rules.folders().to_vec(),
            features: [Feature::new("discovery", discovery), Feature::new("watch", watch)]
                .into_iter()
                .chain(guard_features(app))
                .chain([Feature::new("memory", memory)])
                .collect(),
            memory: counts.ok(),
            diagnostics: app.problems(rules).map(Diagnostic::from).collect(),
        }
    }
}

fn guard_features(app: &App) -> [Feature; 4] {
    let settings = &app.settings;
    let mode = if settings.guard.mode == "observe" {
        Err("guard.mode is observe, so nothing is stopped")
    } else {
        Ok("enforced")
    };
    let log = app
        .log()
        .fault()
        .map_or_else(|| Ok(format!("kept for {} days", settings.log.max_days)), |fault| Err(fault.to_string()));
    let variable = &settings.judge.key_variable;
    let judge = match app.judge() {
        None => Err("judge.url is not set".to_owned()),
        Some(judge) if judge.key.is_none() => Err(format!(
            "no key arrived in {variable}; some clients pass on only the variables that their config names"
        )),
        Some(judge) => {
            let fault = judge
                .last_fault()
                .map(|fault| format!("; the latest question got no answer: {fault}"))
                .unwrap_or_default();
            let url = secrets::redact(judge.url.split('?').next().unwrap_or_default()).into_owned();
            Ok(format!("{} at {url}; the key arrived in {variable}{fault}", judge.model))
        }
    };
    let memory = free_memory(app.memory_command()).map(|bytes| format!("{} MB", bytes / 1_000_000));
    [
        Feature::new("guards", mode),
        Feature::new("log", log),
        Feature::new("judge", judge),
        Feature::new("freeMemory", memory),
    ]
}

//! For `suggest`: the use case's ports, and the replay of its proposals over the tree, commits and transcripts.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use agentrules_domain::decisions::ReplayReport;
use agentrules_domain::rules::{Loaded, Reach, RuleFiles, RuleSet, Selection};
use agentrules_domain::suggest::{Breaches, Suggester, Suggestion, TrackRecord};
use agentrules_infra::git::Repository;
use rayon::iter::{IntoParallelRefIterator, ParallelBridge, ParallelIterator};

use super::error::{Error, Result};
use super::{LocalBackend, check};

const COMMITS: u32 = 100;
const MAX_FILES: usize = 10_000;
const MAX_SAMPLES: usize = 2;

pub(crate) fn suggester<'a>(local: &'a LocalBackend, rules: &'a RuleSet, files: &'a dyn RuleFiles) -> Suggester<'a> {
    Suggester { engine: &local.decider.engine, rules, files, project: &local.app.project }
}

/// Saves the proposal that has this text, and gives its path.
pub(crate) fn save(local: &LocalBackend, text: &str, observes: bool) -> Result<String> {
    let rules = local.loader.snapshot();
    let writer = local.app.rule_writer();
    let suggester = suggester(local, &rules, &writer);
    let chosen = suggester.suggest(&|_| true)?.suggestions.into_iter().find(|it| it.text == text);
    let chosen = chosen.ok_or_else(|| Error::missing("that is no longer proposed; load the proposals again"))?;
    let path = suggester.write(&chosen, observes)?.to_owned();
    local.loader.reload(Reach::Everything);
    Ok(path)
}

/// One for each suggestion. `progress` hears what is being replayed, and how many of those are done.
pub(crate) fn track_records(
    local @ LocalBackend { app, decider, loader, .. }: &LocalBackend,
    suggestions: &[Suggestion],
    progress: &(dyn Fn(&str, usize) + Sync),
) -> Result<Vec<TrackRecord>> {
    let counter = |unit: &'static str| {
        let done = AtomicUsize::new(0);
        move |more: usize| progress(unit, done.fetch_add(more, Ordering::Relaxed) + more)
    };
    let rules = suggestions.iter().map(|it| Arc::clone(&it.rule)).collect();
    let drafts = RuleSet::new(Loaded { rules, ..Loaded::default() }, &Selection::default());
    let on_calls = decider.replay(&drafts, None);
    let on_text = decider.replay(&drafts, None).of_text();
    let reads_text: BTreeSet<_> = on_text.names().collect();
    let reads_messages = |it: &Suggestion| it.text.contains("commitMessage");

    let mut files = if reads_text.is_empty() {
        Vec::new()
    } else {
        check::whole_files(app, std::slice::from_ref(&app.project.root))?
    };
    files.truncate(MAX_FILES);
    let paths: Vec<_> = files.iter().flat_map(|file| file.paths(&app.project)).collect();
    let findings = check::run(app, decider, loader, &drafts, files, &counter("files"))?;

    let git = app.git();
    let has_commits = Repository::around(&app.project.root).is_some()
        && (!reads_text.is_empty() || suggestions.iter().any(reads_messages));
    let commits = if has_commits { git.commits(COMMITS)? } else { Vec::new() };
    let count = counter("commits");
    let changed = commits.par_iter().filter(|_| !reads_text.is_empty()).inspect(|_| count(1));
    let changed = changed.map(|commit| git.changes_in(commit).map(|changes| on_text.of_commit(commit, &changes)));
    let changed = changed.try_reduce(ReplayReport::default, |left, right| Ok(left.merge(right)))?;
    let messages = commits.iter().map(|commit| on_calls.of(commit.as_call(&decider.layout.root)));
    let messages = messages.fold(ReplayReport::default(), ReplayReport::merge);

    let count = counter("calls");
    let calls = decider.past(local.transcripts()).par_bridge().inspect(|_| count(1));
    let calls = calls.map(|past| on_calls.of(past)).reduce(ReplayReport::default, ReplayReport::merge);

    let record = |suggestion: &Suggestion| {
        let id = suggestion.rule.id().as_str();
        let found: Vec<_> = findings.iter().filter(|it| it.rule == id).collect();
        let broken: BTreeSet<_> = found.iter().filter_map(|it| it.path.as_deref()).collect();
        // The files of the same kinds as those that break it.
        let kinds: BTreeSet<_> = broken.iter().map(|path| path.rsplit('.').next()).collect();
        let alike = paths.iter().filter(|path| kinds.is_empty() || kinds.contains(&path.rsplit('.').next()));
        let files = Breaches { broken: broken.len(), of: if reads_text.contains(id) { alike.count() } else { 0 } };
        let commits =
            if reads_messages(suggestion) { Some(&messages) } else { reads_text.contains(id).then_some(&changed) };
        let breaches = |report: &ReplayReport| Breaches {
            broken: report.rules.get(id).map_or(0, |it| it.stopped + it.warned),
            of: report.calls,
        };
        let in_files = found
            .iter()
            .take(MAX_SAMPLES)
            .filter_map(|it| Some(format!("{}:{}: {}", it.path.as_ref()?, it.line?, it.excerpt.as_ref()?)));
        let tallies = commits.into_iter().chain([&calls]).filter_map(|report| report.rules.get(id));
        let in_history = tallies.flat_map(|tally| tally.samples.iter().take(MAX_SAMPLES)).map(|it| it.action.clone());
        TrackRecord {
            files,
            commits: commits.map(breaches).unwrap_or_default(),
            calls: breaches(&calls),
            samples: in_files.chain(in_history).collect(),
        }
    };
    Ok(suggestions.iter().map(record).collect())
}

//! The flags with which `check` reports only some findings: those of one rule, or those that are new.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use agentrules_domain::base::text::counted;
use agentrules_domain::checks::{Finding, FindingBaseline};
use agentrules_domain::rules::{Reach, RuleSet};
use agentrules_infra::fs::{canonical, files};
use agentrules_infra::store;

use super::output;
use crate::app::error::{Error, Result};
use crate::app::{App, LocalBackend, check};

const MAX_BASELINE_BYTES: u64 = 256 << 20;

#[derive(Debug, clap::Args)]
pub(super) struct RolloutArguments {
    /// Report only this rule's findings
    #[arg(long = "rule", value_name = "ID")]
    rules: Vec<String>,
    /// Leave out the findings that FILE knows; without paths or changes, check the whole project
    #[arg(long, value_name = "FILE")]
    pub(super) baseline: Option<PathBuf>,
    /// Write the findings to the baseline
    #[arg(long, requires = "baseline", conflicts_with = "changes")]
    update_baseline: bool,
}

impl RolloutArguments {
    /// The findings to report. `are_whole` is whether whole files were checked, and not changes.
    /// `has_verified` is whether the rules' commands were run.
    pub(super) fn narrow(
        &self,
        local: &LocalBackend,
        paths: &[PathBuf],
        are_whole: bool,
        has_verified: bool,
        mut findings: Vec<Finding>,
    ) -> Result<Vec<Finding>> {
        let app = &local.app;
        let ids = self.ids(app)?;
        let is_asked = |id: &str| ids.is_empty() || ids.iter().any(|it| it == id);
        findings.retain(|it| it.is_skipped() || is_asked(&it.rule));
        let Some(file) = &self.baseline else { return Ok(findings) };
        let file = canonical(&app.absolute(file));
        let name = app.project.display(&file);
        findings.retain(|it| it.path.as_ref() != Some(&name));

        let mut baseline =
            if self.update_baseline && !file.exists() { FindingBaseline::default() } else { read(&file, &name)? };
        if self.update_baseline {
            let places = app.places(paths);
            let is_inside = |path: &str| places.iter().any(|it| app.project.root.join(path).starts_with(it));
            baseline.update(&findings, has_verified, |path, id| is_asked(id) && (places.is_empty() || is_inside(path)));
            files::write(&file, store::encode_pretty(&baseline)?.as_bytes())
                .map_err(|error| Error::new(format!("cannot write {name}: {error}")))?;
            output::note(&format!("wrote {name}"));
        }
        let whole = if are_whole { Vec::new() } else { in_whole_files(local, &findings)? };
        let total = findings.len();
        let findings = baseline.new_among(findings, &whole);
        output::note(&format!("left out {} that {name} knows", counted(total - findings.len(), "finding")));
        Ok(findings)
    }

    pub(super) fn ids(&self, app: &App) -> Result<Vec<String>> {
        if self.rules.is_empty() {
            return Ok(Vec::new());
        }
        let rules = app.rules(Reach::Everything);
        let id = |name: &String| {
            let rule = rules.guarded().find(|rule| rule.id().as_str() == name).map_or_else(|| rules.find(name), Ok)?;
            if !rule.metadata.has_guard {
                return Err(Error::new(format!("{name} has no guard; `agentrules list --guards` shows those that do")));
            }
            Ok(rule.id().to_string())
        };
        self.rules.iter().map(id).collect()
    }
}

fn read(file: &Path, name: &str) -> Result<FindingBaseline> {
    let text = files::read_text(file, MAX_BASELINE_BYTES)
        .map_err(|error| Error::new(format!("{name} {error}; write it with --update-baseline")))?;
    store::decode_strictly(text.as_bytes())
        .map_err(|cause| Error::new(format!("{name} cannot be read as a baseline: {cause}")))
}

/// All that the files of these findings hold now.
fn in_whole_files(
    LocalBackend { app, decider, loader, .. }: &LocalBackend,
    findings: &[Finding],
) -> Result<Vec<Finding>> {
    let root = &app.project.root;
    let files: BTreeSet<_> = findings.iter().filter_map(|it| Some(root.join(it.path.as_ref()?))).collect();
    let items = files.into_iter().filter(|file| canonical(file).starts_with(root)).map(check::CheckItem::Whole);
    check::run(app, decider, loader, &RuleSet::default(), items.collect(), &|_| {})
}

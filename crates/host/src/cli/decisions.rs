//! `log` and `explain`.

use std::cell::LazyCell;
use std::sync::Arc;

use agentrules_domain::base::text;
use agentrules_domain::decisions::DecisionRecord;
use agentrules_domain::guard::{Outcome, Truth};
use agentrules_domain::rules::{LookupError, Reach, Rule};
use anstyle::Style;
use serde_json::json;

use super::output::{BOLD, DIM, GREEN, Output, PLAIN, RED, YELLOW};
use super::{Exit, Limit, time};
use crate::app::error::Result;
use crate::app::{LocalBackend, wire};

#[derive(Debug, clap::Args)]
pub(super) struct LogArguments {
    #[command(flatten)]
    limit: Limit,
    #[command(flatten)]
    among: Among,
    /// Only the decisions in which this rule fired
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
}

/// What `log` and `audit` both take.
#[derive(Debug, clap::Args)]
pub(super) struct Among {
    /// Only the decisions from this day on
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = time::start_of)]
    pub(super) since: Option<u64>,
    /// Only the decisions in which a guard fired
    #[arg(long)]
    pub(super) fired: bool,
}

pub(super) fn log(local: &LocalBackend, log: &LogArguments, out: &mut Output) -> Result<Exit> {
    let decider = &local.decider;
    let rules = LazyCell::new(|| local.loader.reload(Reach::Everything));
    let since = log.among.since.unwrap_or(0);
    let rule = log.rule.as_deref().map(|name| (name, rules.find(name)));
    let is_wanted = |record: &DecisionRecord| match &rule {
        // A rule that is gone still has its decisions, and an id that several share stands for all of them.
        Some((name, found)) => {
            let is_its =
                |rule: &&Arc<Rule>| record.fired_paths(rule.id().as_str()).any(|path| path == rule.origin.path);
            record.fired_ids().any(|id| id == *name) || found.as_ref().is_ok_and(is_its)
        }
        None => !log.among.fired || record.has_fired(),
    };
    let records = decider.records()?.filter(|record| record.time >= since && is_wanted(record));
    let records: Vec<_> = records.take(log.limit.get()).collect();
    if let (Some((_, Err(unknown @ LookupError::Unknown { .. }))), []) = (rule, records.as_slice()) {
        return Err(unknown.into());
    }
    if out.wants_json {
        out.json(&json!({ "decisions": records.iter().map(wire::Logged::from).collect::<Vec<_>>() }))?;
    } else if records.is_empty() {
        out.line("No decisions to show for this project.");
    } else {
        let row = |record: &DecisionRecord| {
            let rule = record.fired_ids().next().unwrap_or_default().to_owned();
            let outcome = match (record.outcome, record.decision.outcome) {
                _ if record.approved_as.is_some() => "approved".into(),
                (Outcome::Pass, would) if would != Outcome::Pass => format!("would {}", would.name()),
                (outcome, _) => outcome.name().into(),
            };
            vec![
                record.id.clone(),
                time::local(wire::timestamp(record.time)),
                record.client.clone(),
                outcome,
                rule,
                text::clip(&record.summary, 70).into_owned(),
            ]
        };
        out.table(&["ID", "TIME", "CLIENT", "DECISION", "RULE", "ACTION"], records.iter().map(row));
    }
    Ok(Exit::Success)
}

pub(super) fn explain(local: &LocalBackend, id: Option<&str>, out: &mut Output) -> Result<Exit> {
    let record = local.decider.find(id)?;
    if out.wants_json {
        out.json(&wire::Explanation::from(&record))?;
        return Ok(Exit::Success);
    }
    out.styled(&[(BOLD, &record.summary)]);
    out.styled(&[(
        DIM,
        &format!("{}, {}, from {}", record.id, time::local(wire::timestamp(record.time)), record.client),
    )]);
    describe_decision(&record, out);
    for trail in &record.decision.trails {
        let result = if trail.result == Truth::True { "fired on" } else { "did not fire on" };
        out.line("");
        out.styled(&[
            (BOLD, &trail.rule),
            (DIM, &format!(" ({}:{})", trail.path, trail.line)),
            (PLAIN, &format!(" {result}: {}", trail.effect)),
        ]);
        for step in &trail.steps {
            let saw = if step.saw.is_empty() { String::new() } else { format!("  <- {}", step.saw) };
            let condition = format!("{}{}", "  ".repeat(step.depth), text::clip(&step.condition, 100));
            out.styled(&[
                (if step.result == Truth::True { GREEN } else { DIM }, &format!("  {:8}", step.result.name())),
                (PLAIN, &condition),
                (DIM, &saw),
            ]);
        }
    }
    Ok(Exit::Success)
}

pub(super) fn describe_decision(record: &DecisionRecord, out: &mut Output) {
    let note = record.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
    out.styled(&[(style(record.outcome), record.outcome.name()), (PLAIN, &note)]);
    for it in &record.decision.matches {
        out.styled(&[(BOLD, &format!("  {}", it.rule)), (PLAIN, &format!(" ({}): {}", it.then.name(), it.message))]);
        if !it.evidence.is_empty() {
            out.styled(&[(DIM, &format!("    {}", it.evidence))]);
        }
    }
    if let Some(command) = record.remedy() {
        out.line(format!("To let it through: {command}"));
    }
}

fn style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Pass => GREEN,
        Outcome::Warn | Outcome::Ask => YELLOW,
        Outcome::Deny | Outcome::Halt => RED,
    }
}

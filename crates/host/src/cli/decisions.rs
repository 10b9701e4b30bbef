//! `log` and `explain`.

use agentrules_domain::guard::{Outcome, Record, Truth};
use agentrules_domain::rules::Reach;
use agentrules_domain::text;
use anstyle::Style;
use serde_json::json;

use super::Exit;
use super::output::{BOLD, DIM, GREEN, Output, PLAIN, RED, YELLOW};
use crate::app::App;
use crate::error::Result;
use crate::wire;

#[derive(Debug, clap::Args)]
pub(super) struct Log {
    /// Show at most this many
    #[arg(long, short = 'n', default_value_t = 50)]
    limit: usize,
    /// Only the decisions in which a guard fired
    #[arg(long)]
    fired: bool,
    /// Only the decisions in which this rule fired
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
}

pub(super) fn log(app: &App, log: &Log, out: &mut Output) -> Result<Exit> {
    let guardian = app.guarding().guardian;

    let by_uri = log.rule.as_deref().filter(|name| name.starts_with("rules://"));
    let origin =
        by_uri.map(|uri| app.rules(Reach::Everything).find(uri).map(|rule| rule.origin.clone())).transpose()?;
    let is_wanted = |record: &Record| match (&origin, &log.rule) {
        (Some(origin), _) => record.has_fired_rule(origin),
        (None, Some(id)) => record.has_fired_id(id),
        (None, None) => !log.fired || record.has_fired(),
    };
    let records: Vec<_> = guardian.records().filter(is_wanted).take(log.limit).collect();
    if out.wants_json {
        out.json(&json!({ "decisions": records.iter().map(wire::Logged::from).collect::<Vec<_>>() }))?;
    } else if records.is_empty() {
        out.line("No decisions to show for this project.");
    } else {
        let row = |record: &Record| {
            let rule = record.decision.matches.first().map(|it| it.rule.clone()).unwrap_or_default();
            let outcome = match (record.outcome, record.decision.outcome) {
                (Outcome::Pass, would) if would != Outcome::Pass => format!("would {}", would.name()),
                (outcome, _) => outcome.name().into(),
            };
            vec![
                record.id.clone(),
                local_time(record.time),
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

pub(super) fn explain(app: &App, id: Option<&str>, out: &mut Output) -> Result<Exit> {
    let record = app.guarding().guardian.find(id)?;
    if out.wants_json {
        out.json(&wire::Explanation::from(&record))?;
        return Ok(Exit::Success);
    }
    out.styled(&[(BOLD, &record.summary)]);
    out.styled(&[(DIM, &format!("{}, {}, from {}", record.id, local_time(record.time), record.client))]);
    verdict(&record, out);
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

pub(super) fn verdict(record: &Record, out: &mut Output) {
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

pub(super) fn local_time(milliseconds: u64) -> String {
    wire::timestamp(milliseconds)
        .to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%Y-%m-%d %H:%M:%S")
        .to_string()
}

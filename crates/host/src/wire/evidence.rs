//! What a replay found, the scenarios made up for a draft, and what rules have done.

use agentrules_domain::guard::{self, Report, Tally};
use agentrules_domain::stats;
use schemars::JsonSchema;
use serde::Serialize;

use super::timestamp;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Replayed {
    calls: usize,
    stopped: usize,
    unreadable: usize,
    over_limit: usize,
    rules: Vec<ReplayedRule>,
}

#[derive(Debug, Serialize)]
struct ReplayedRule {
    rule: String,
    stopped: usize,
    warned: usize,
    unknown: usize,
    samples: Vec<Sample>,
}

impl Replayed {
    pub(crate) fn new(report: &Report, tallies: &[(&str, &Tally)]) -> Self {
        let rule = |&(id, Tally { stopped, warned, unknown, samples }): &(&str, &Tally)| ReplayedRule {
            rule: id.into(),
            stopped: *stopped,
            warned: *warned,
            unknown: *unknown,
            samples: samples.iter().map(Sample::from).collect(),
        };
        let &Report { calls, stopped, unreadable, over_limit, .. } = report;
        Self { calls, stopped, unreadable, over_limit, rules: tallies.iter().map(rule).collect() }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Sample {
    decision: &'static str,
    time: String,
    client: String,
    tool: String,
    action: String,
    evidence: String,
}

impl From<&guard::Sample> for Sample {
    fn from(sample: &guard::Sample) -> Self {
        let guard::Sample { time, client, tool, action, then, evidence } = sample.clone();
        Self { decision: then.name(), time: super::time(timestamp(time)), client, tool, action, evidence }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scenario {
    /// hit, near miss or unrelated
    kind: &'static str,
    made_up: bool,
    example: String,
    fired: bool,
}

impl From<&guard::Scenario> for Scenario {
    fn from(guard::Scenario { kind, result }: &guard::Scenario) -> Self {
        Self { kind, made_up: true, example: result.example.clone(), fired: result.fired }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stats {
    rules: Vec<Usage>,
    idle: Vec<String>,
    unseen: Vec<String>,
    conversations: usize,
    delivered_chars: usize,
    everything_chars: usize,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    rule: String,
    delivered: usize,
    fired: usize,
    by_day: [usize; stats::DAYS],
}

impl From<stats::Stats> for Stats {
    fn from(
        stats::Stats { used, idle, unseen, conversations, delivered_chars, everything_chars }: stats::Stats,
    ) -> Self {
        let usage = |(rule, stats::Usage { delivered, fired, by_day })| Usage { rule, delivered, fired, by_day };
        let rules = used.into_iter().map(usage).collect();
        Self { rules, idle, unseen, conversations, delivered_chars, everything_chars }
    }
}

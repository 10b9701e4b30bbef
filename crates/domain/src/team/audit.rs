//! The audit trail: the decisions that a team's members report, and those that its server makes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::guard::{DAY, DecisionLog, Halt, Outcome, Record, Shelf, StoreError};
use crate::secrets;

const MAX_CHARS: usize = 2000;

/// A stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    /// The name of the token that brought it. Empty for this machine's own.
    pub member: String,
    pub record: Record,
}

impl Record {
    /// What a team hears: the action in one line and the trail, but not the call's input, nor where the project lies.
    pub fn for_team(self) -> Self {
        let folder = self.repository.trim_end_matches("/.git");
        let repository = folder.rsplit('/').next().unwrap_or_default().to_owned();
        Self { repository, input: serde_json::Value::Null, cwd: String::new(), fingerprint: None, ..self }
    }

    /// Each rule that fired, once. A halted conversation's calls all name the rule that halted it, which fired before.
    pub fn hits(&self) -> impl Iterator<Item = &str> {
        let rules = self.decision.matches.iter().filter(|_| !self.halted).map(|it| it.rule.as_str());
        rules.collect::<BTreeSet<_>>().into_iter()
    }

    /// In days since the epoch.
    pub fn day(&self) -> u64 {
        self.time / DAY
    }
}

/// Newest first.
#[derive(Debug, Clone, Default)]
pub struct AuditQuery {
    pub id: Option<String>,
    pub member: Option<String>,
    /// Only those in which a guard fired.
    pub fired: bool,
    /// In milliseconds since the epoch.
    pub since: u64,
    /// Only those before this time and id, which is how a page follows another.
    pub before: Option<(u64, String)>,
    pub limit: usize,
}

/// By rule, and then by day.
pub type Hits = BTreeMap<String, BTreeMap<u64, usize>>;

/// The port that reads a trail.
pub trait Trail: Send + Sync {
    fn page(&self, query: &AuditQuery) -> Result<Vec<Reported>, StoreError>;
    fn hits(&self) -> Result<Hits, StoreError>;
}

/// The port that keeps a team's trail.
pub trait Audit: Trail {
    /// Adds, all at once, those that it does not have, and gives them. A decision is known by its time and id.
    fn add(&self, decisions: Vec<Reported>) -> Result<Vec<Reported>, StoreError>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Receipt {
    pub added: Vec<Reported>,
    /// Of the halts that the member asked about, those that an admin has lifted.
    pub lifted: Vec<String>,
}

impl Receipt {
    /// Takes a member's decisions in. The member's redaction is not relied on.
    pub fn take(
        audit: &dyn Audit,
        halts: &dyn Shelf<Halt>,
        lifted: &dyn Shelf<Halt>,
        member: &str,
        records: Vec<Record>,
        halted: Vec<String>,
    ) -> Result<Self, StoreError> {
        let report = |record: Record| {
            let redacted = secrets::redact_json(&serde_json::json!(record.for_team()), MAX_CHARS);
            Some(Reported { member: member.into(), record: serde_json::from_value(redacted).ok()? })
        };
        let reported: Vec<_> = records.into_iter().filter_map(report).collect();
        let (lifted, halted): (Vec<_>, Vec<_>) = halted.into_iter().partition(|id| lifted.get(id).is_some());
        // Repeated decisions count too, since an earlier try may have failed half way.
        for Reported { record, .. } in
            reported.iter().filter(|it| it.record.outcome == Outcome::Halt && halted.contains(&it.record.id))
        {
            let Some((conversation, cause)) = record.conversation.as_ref().zip(record.decision.matches.first()) else {
                continue;
            };
            let conversation = format!("{member}/{conversation}");
            let halt = Halt {
                id: record.id.clone(),
                conversation,
                repository: record.repository.clone(),
                cause: cause.clone(),
            };
            halts.put(&halt.conversation, &halt)?;
        }
        Ok(Self { added: audit.add(reported)?, lifted })
    }
}

/// One machine's decision log as a trail: that of one repository, or of all.
pub struct OwnLog<L> {
    pub log: L,
    pub repository: Option<String>,
}

impl<L: DecisionLog> OwnLog<L> {
    fn records(&self) -> impl Iterator<Item = Record> {
        self.log.newest_first().filter(|record| self.repository.as_ref().is_none_or(|own| *own == record.repository))
    }
}

impl<L: DecisionLog> Trail for OwnLog<L> {
    fn page(&self, query: &AuditQuery) -> Result<Vec<Reported>, StoreError> {
        let is_wanted = |record: &Record| {
            record.time >= query.since
                && query.id.as_ref().is_none_or(|id| *id == record.id)
                && !(query.fired && record.decision.matches.is_empty())
        };
        let mut records = self.records();
        // Processes append in no strict order of time, so a page starts after its cursor's line.
        if let Some((_, id)) = &query.before {
            records.find(|record| record.id == *id);
        }
        let records = records.filter(is_wanted).take(query.limit);
        Ok(records.map(|record| Reported { member: String::new(), record: record.for_team() }).collect())
    }

    fn hits(&self) -> Result<Hits, StoreError> {
        let mut hits = Hits::new();
        for record in self.records() {
            record.hits().for_each(|rule| *hits.entry(rule.into()).or_default().entry(record.day()).or_default() += 1);
        }
        Ok(hits)
    }
}

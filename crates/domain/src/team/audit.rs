//! The audit trail: the decisions that a team's members report, and those that its server makes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Role, TeamHalts, conversation_of};
use crate::base::secrets;
use crate::base::store::StoreError;
use crate::decisions::{DecisionLog, DecisionRecord, readable};

const MAX_CHARS: usize = 2000;

/// A stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    /// The name of the token that brought it. Empty for this machine's own.
    pub member: String,
    pub record: DecisionRecord,
}

impl Reported {
    /// Whether a team's server made it, and not the member's own machine.
    pub fn is_servers(&self) -> bool {
        let own = conversation_of(&self.member, "");
        !self.member.is_empty() && self.record.conversation.as_ref().is_some_and(|it| it.starts_with(&own))
    }
}

impl DecisionRecord {
    /// What a team is sent: the action in one line and the trail, but not the call's input, nor where the project lies.
    pub fn for_team(mut self) -> Self {
        // It repeats the call that led to the halt, which may have been outside the team's boundary.
        if self.halted {
            self.decision.matches.iter_mut().for_each(|it| it.evidence.clear());
        }
        let folder = self.repository.trim_end_matches("/.git");
        let repository = folder.rsplit('/').next().unwrap_or_default().to_owned();
        Self { repository, input: serde_json::Value::Null, cwd: String::new(), fingerprint: None, remote: None, ..self }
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

impl AuditQuery {
    /// The decision with this id, or else the member's latest in which a guard fired. Only an admin sees another's.
    pub fn to_explain(id: Option<String>, member: &str, role: Role) -> Self {
        let member = (role < Role::Admin || id.is_none()).then(|| member.to_owned());
        Self { fired: id.is_none(), id, member, limit: 1, ..Self::default() }
    }

    /// What any of the trails has, each decision once, oldest first.
    pub fn across(&self, trails: &[&dyn AuditTrail]) -> Result<Vec<Reported>, StoreError> {
        let mut decisions = BTreeMap::new();
        for trail in trails {
            for reported in trail.page(self)? {
                decisions.entry((reported.record.time, reported.record.id.clone())).or_insert(reported);
            }
        }
        Ok(decisions.into_values().collect())
    }
}

/// By rule, and then by day.
pub type Hits = BTreeMap<String, BTreeMap<u64, usize>>;

/// The port that reads a trail.
pub trait AuditTrail: Send + Sync {
    fn page(&self, query: &AuditQuery) -> Result<Vec<Reported>, StoreError>;
    fn hits(&self) -> Result<Hits, StoreError>;
}

/// The port that keeps a team's trail.
pub trait AuditStore: AuditTrail {
    /// Adds, all at once, those that it does not have, and gives them. A decision is known by its time and id.
    fn add(&self, decisions: Vec<Reported>) -> Result<Vec<Reported>, StoreError>;
    /// Deletes at most `limit` decisions from before a day, the oldest first, and gives how many. The hits of those
    /// days go with the last of them.
    fn remove_before(&self, day: u64, limit: usize) -> Result<usize, StoreError>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct UploadReceipt {
    pub added: Vec<Reported>,
    /// Of the halts that the member asked about, those that an admin has lifted.
    pub lifted: Vec<String>,
}

impl UploadReceipt {
    /// Takes a member's decisions in. The member's redaction is not relied on.
    pub fn take(
        audit: &dyn AuditStore,
        halts: &TeamHalts,
        member: &str,
        records: Vec<DecisionRecord>,
        halted: Vec<String>,
    ) -> Result<Self, StoreError> {
        let report = |record: DecisionRecord| {
            let redacted = secrets::redact_json(&serde_json::json!(record.for_team()), MAX_CHARS);
            Some(Reported { member: member.into(), record: serde_json::from_value(redacted).ok()? })
        };
        let reported: Vec<_> = records.into_iter().filter_map(report).collect();
        // Repeated decisions count too, since an earlier try may have failed half way.
        let lifted = halts.reconcile(member, reported.iter().map(|it| &it.record), halted)?;
        Ok(Self { added: audit.add(reported)?, lifted })
    }
}

/// One machine's decision log as a trail: that of one repository, or of all.
pub struct OwnLog<L> {
    pub log: L,
    pub repository: Option<String>,
}

impl<L: DecisionLog> OwnLog<L> {
    fn records(&self) -> Result<impl Iterator<Item = DecisionRecord>, StoreError> {
        let is_wanted = |record: &DecisionRecord| self.repository.as_ref().is_none_or(|own| *own == record.repository);
        Ok(readable(self.log.newest_first())?.filter(is_wanted))
    }
}

impl<L: DecisionLog> AuditTrail for OwnLog<L> {
    fn page(&self, query: &AuditQuery) -> Result<Vec<Reported>, StoreError> {
        let is_wanted = |record: &DecisionRecord| {
            record.time >= query.since
                && query.id.as_ref().is_none_or(|id| *id == record.id)
                && (!query.fired || record.has_fired())
        };
        let mut records = self.records()?;
        // Processes append in no strict order of time, so a page starts after its cursor's line.
        if let Some((_, id)) = &query.before {
            records.find(|record| record.id == *id);
        }
        let records = records.filter(is_wanted).take(query.limit);
        Ok(records.map(|record| Reported { member: String::new(), record: record.for_team() }).collect())
    }

    fn hits(&self) -> Result<Hits, StoreError> {
        let mut hits = Hits::new();
        for record in self.records()? {
            record.hits().for_each(|rule| *hits.entry(rule.into()).or_default().entry(record.day()).or_default() += 1);
        }
        Ok(hits)
    }
}

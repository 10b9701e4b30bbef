//! What each rule has done, as far back as the logs go: how often it was delivered, and how often it fired.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Decider, DeliveryLog, Usage, UsageCounter};
use crate::base::store::StoreError;
use crate::rules::{Activation, Rule, RuleSet};

#[derive(Debug, Default)]
pub struct Stats {
    /// The rules that were delivered or fired, the busiest first. Each is known by [`RuleSet::name`].
    pub used: Vec<(String, Usage)>,
    /// The rules that could have been, and never were.
    pub idle: Vec<String>,
    /// The other rules, whose use leaves no trace: an agent asks for them, or its client loads them.
    pub unseen: Vec<String>,
    /// Those that hooks took part in.
    pub conversations: usize,
    pub delivered_chars: usize,
    /// Had each conversation been given, once, every rule that its client does not load by itself.
    pub everything_chars: usize,
}

impl Stats {
    /// The rules that people keep approving.
    pub fn often_approved(&self) -> Vec<String> {
        self.used.iter().filter(|(_, it)| it.after_stop.is_often_approved()).map(|(name, _)| name.clone()).collect()
    }

    /// `deliverable` gives the rules that hooks would give or offer to a client.
    pub fn gather(
        rules: &RuleSet,
        decider: &Decider,
        deliveries: &dyn DeliveryLog,
        deliverable: impl Fn(&str) -> Vec<Arc<Rule>>,
    ) -> Result<Self, StoreError> {
        let mut stats = Self::default();
        let mut counter = UsageCounter::new(rules, decider);
        let mut conversations = BTreeMap::<String, BTreeSet<Option<String>>>::new();
        for delivery in deliveries.newest_first().flatten().filter(|it| it.repository == decider.repository) {
            counter.add_delivery(&delivery);
            stats.delivered_chars += delivery.rules.iter().map(|it| it.chars).sum::<usize>();
            conversations.entry(delivery.client).or_default().insert(delivery.conversation);
        }
        for record in decider.records()? {
            counter.add_decision(&record);
            if record.by_hook {
                conversations.entry(record.client).or_default().insert(record.conversation);
            }
        }
        let checks = decider.findings.iter().flat_map(|log| log.newest_first().flatten());
        checks.filter(|it| it.repository == decider.repository).for_each(|check| counter.add_check(check));
        let usage = counter.usage;

        let mut offered = BTreeSet::new();
        for (client, held) in &conversations {
            let rules = deliverable(client);
            stats.conversations += held.len();
            stats.everything_chars += held.len() * rules.iter().map(|rule| rule.body.chars().count()).sum::<usize>();
            offered.extend(rules.iter().map(|rule| rule.origin.uri.clone()));
        }
        let leaves_trace = |rule: &Rule| {
            let is_pushed = matches!(rule.activation, Activation::Always | Activation::Files);
            rule.metadata.has_guard || (is_pushed && (conversations.is_empty() || offered.contains(&rule.origin.uri)))
        };
        let unused = rules.listed().chain(rules.guarded()).filter(|rule| !usage.contains_key(rules.name(rule)));
        for (id, is_idle) in
            unused.map(|rule| (rules.name(rule).to_owned(), leaves_trace(rule))).collect::<BTreeMap<_, _>>()
        {
            if is_idle { stats.idle.push(id) } else { stats.unseen.push(id) }
        }
        stats.used = usage.into_iter().collect();
        stats.used.sort_by_key(|(_, usage)| std::cmp::Reverse(usage.delivered + usage.fired));
        Ok(stats)
    }
}

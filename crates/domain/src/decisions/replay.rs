//! Runs guards over past calls, so that a person sees a rule's false stops before turning it on. Nothing is executed.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::Decider;
use super::record::DecisionRecord;
use crate::action::{GivenFacts, GuardEvent, Layout};
use crate::base::secrets;
use crate::guard::{Case, Evaluation, Outcome, ScopedGuard, Subject, Truth};
use crate::rules::{Rule, RuleSet};

const MAX_SAMPLES: usize = 10;

/// What a transcript or the log holds.
#[derive(Debug, Clone)]
pub enum Past {
    Call(Box<PastCall>),
    /// A line, or a call in one, that could not be read.
    Unreadable,
}

#[derive(Debug, Clone)]
pub struct PastCall {
    /// In milliseconds since the epoch.
    pub time: u64,
    pub client: String,
    pub conversation: Option<String>,
    pub tool: String,
    pub input: Value,
    pub cwd: String,
    /// Where its conversation began. Outside this project, that stands for the project's root.
    pub start: String,
    pub branch: Option<String>,
}

impl From<DecisionRecord> for Past {
    fn from(DecisionRecord { time, client, conversation, tool, input, cwd, .. }: DecisionRecord) -> Self {
        // The log leaves out an input that is too large.
        if input.is_null() {
            return Self::Unreadable;
        }
        let start = cwd.clone();
        Self::Call(Box::new(PastCall { time, client, conversation, tool, input, cwd, start, branch: None }))
    }
}

/// Its size depends on the rules, and not on the number of calls.
#[derive(Debug, Default)]
pub struct ReplayReport {
    pub calls: usize,
    /// The calls that at least one rule would have stopped.
    pub stopped: usize,
    pub unreadable: usize,
    /// The calls that are too large or too deep to judge.
    pub over_limit: usize,
    /// By name, each rule that fired or was unknown.
    pub rules: BTreeMap<String, Tally>,
}

/// A call counts once for a rule, whatever the number of its guards.
#[derive(Debug, Default)]
pub struct Tally {
    pub stopped: usize,
    pub warned: usize,
    /// The calls on which it might have fired, had their facts been kept.
    pub unknown: usize,
    /// The latest that differ, newest first.
    pub samples: Vec<Sample>,
}

/// Every text in it is redacted.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sample {
    pub time: u64,
    pub client: String,
    pub tool: String,
    pub action: String,
    pub then: Outcome,
    pub evidence: String,
}

impl ReplayReport {
    /// The order of merging does not matter, so calls can be replayed on any number of threads.
    pub fn merge(mut self, other: Self) -> Self {
        self.calls += other.calls;
        self.stopped += other.stopped;
        self.unreadable += other.unreadable;
        self.over_limit += other.over_limit;
        for (id, tally) in other.rules {
            self.rules.entry(id).or_default().add(tally);
        }
        self
    }
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.stopped += other.stopped;
        self.warned += other.warned;
        self.unknown += other.unknown;
        for sample in other.samples {
            match self.samples.iter_mut().find(|it| it.action == sample.action) {
                Some(twin) if *twin < sample => *twin = sample,
                Some(_) => {}
                None => self.samples.push(sample),
            }
            self.samples.sort_by(|left, right| right.cmp(left));
            self.samples.truncate(MAX_SAMPLES);
        }
    }
}

/// Some guards, ready to be tried on past calls.
pub struct Replay<'a> {
    pub(super) decider: &'a Decider,
    active: &'a RuleSet,
    /// By the name of their rule, each with its outcome, the strictest first.
    pub(super) guards: BTreeMap<&'a str, Vec<(ScopedGuard<'a>, Outcome)>>,
}

impl Decider {
    /// The calls in `transcripts`, then those of this project that only the log has.
    pub fn past(&self, transcripts: impl Iterator<Item = Past> + Send) -> impl Iterator<Item = Past> + Send {
        let mut transcripts = transcripts.fuse();
        let mut told = FxHashSet::default();
        let records = self.records();
        let fault = records.is_err().then_some(Past::Unreadable);
        let mut log = records.into_iter().flatten().filter(|record| record.event == GuardEvent::Tool);
        std::iter::from_fn(move || {
            let next = transcripts.next();
            if let Some(Past::Call(call)) = &next {
                told.extend(call.conversation.clone());
            }
            next.or_else(|| log.find(|it| it.conversation.as_ref().is_none_or(|id| !told.contains(id))).map(Past::from))
        })
        .chain(fault)
    }

    /// Of the draft alone, or else of the active rules.
    pub fn replay<'a>(&'a self, active: &'a RuleSet, draft: Option<&'a Rule>) -> Replay<'a> {
        let mut guards = BTreeMap::<_, Vec<_>>::new();
        for rule in draft.map_or_else(|| active.guarded().map(|rule| &**rule).collect(), |draft| vec![draft]) {
            let name = if draft.is_some() { rule.id().as_str() } else { active.name(rule) };
            for scoped in rule.guards().filter(|it| it.guard.event == GuardEvent::Tool) {
                let then = if draft.is_some() { scoped.guard.then } else { self.policy.outcome(scoped) };
                if then != Outcome::Pass {
                    guards.entry(name).or_default().push((scoped, then));
                }
            }
        }
        guards.values_mut().for_each(|guards| guards.sort_by_key(|(_, then)| std::cmp::Reverse(*then)));
        Replay { decider: self, active, guards }
    }
}

impl Replay<'_> {
    /// The names of the rules that guard tool calls.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.guards.keys().copied()
    }

    /// The report on one entry, to be merged with the others.
    pub fn of(&self, past: Past) -> ReplayReport {
        let Past::Call(call) = past else {
            return ReplayReport { unreadable: 1, ..ReplayReport::default() };
        };
        let PastCall { time, client, conversation, tool, input, cwd, start, branch } = *call;
        let Decider { engine, layout, .. } = self.decider;
        let elsewhere =
            layout.inside(&start).is_none().then(|| Layout { root: layout.resolve(&start, "."), ..layout.clone() });
        let layout = elsewhere.as_ref().unwrap_or(layout);
        let facts = GivenFacts { branch, ..GivenFacts::default() };
        let action =
            engine.analyser.action(&tool, input, json!({ "session": { "id": conversation }, "client": client }), cwd);
        let analysis = engine.analyser.analyse(&action, layout, &facts);
        let protects = self.decider.protection(self.active, Vec::new());
        let case = Case::new(&action, layout, &facts, &*engine.code, &protects);
        let subjects: Vec<_> = analysis.effects.iter().map(|effect| Subject::new(&case, effect)).collect();
        let tally = |guards: &[_]| {
            let mut unknown = None;
            for &(scoped, then) in guards {
                for evaluation in Evaluation::each(scoped, &subjects) {
                    if evaluation.result == Truth::True {
                        let tool = secrets::excerpt(&tool, 200);
                        let action = secrets::excerpt(&action.summary(), 300);
                        let samples = vec![Sample {
                            time,
                            client: client.clone(),
                            tool,
                            action,
                            then,
                            evidence: evaluation.evidence(),
                        }];
                        let stopped = usize::from(Outcome::stops(then));
                        return Some(Tally { stopped, warned: 1 - stopped, unknown: 0, samples });
                    }
                    unknown =
                        unknown.or_else(|| evaluation.could_fire().then(|| Tally { unknown: 1, ..Tally::default() }));
                }
            }
            unknown
        };
        let rules: BTreeMap<_, _> =
            self.guards.iter().filter_map(|(id, guards)| tally(guards).map(|it| ((*id).to_owned(), it))).collect();
        ReplayReport {
            calls: 1,
            stopped: rules.values().any(|tally| tally.stopped > 0).into(),
            unreadable: 0,
            over_limit: (analysis.limit.is_some() || case.limit().is_some()).into(),
            rules,
        }
    }
}

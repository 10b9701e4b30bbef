//! Decides on an action in the light of approvals and halts, and logs the decision.

use super::findings::{FindingLog, FindingRecord, LoggedFinding};
use super::log::{DecisionLog, readable};
use super::record::DecisionRecord;
use super::{Approval, Approvals, DecisionError, Halt, Halts, StoreFault};
use crate::action::{Action, ActionKind, Analysis, Facts, GuardEvent, Layout};
use crate::base::clock::Clock;
use crate::base::path::{ProjectPath, under};
use crate::base::store::StoreError;
use crate::base::{secrets, text};
use crate::checks::{Finding, Inspector, WholeChange};
use crate::guard::{Case, Decision, Engine, Match, Outcome, Policy, ScopedGuard, decide};
use crate::rules::{Reach, RuleLoader, RuleSet, Source};

/// How much of each text of a call is logged, and of all of them.
const LOGGED_CHARS: usize = 8000;
const LOGGED_BYTES: usize = 64 << 10;
const LOGGED_FINDINGS: usize = 500;

const NOT_UNDERSTOOD: &str = "this call names no command, file, URL or text to write, which most guards look at; the \
    plain forms are shell {command}, write {path, content}, read {path} and fetch {url}";

pub struct Decider {
    pub engine: Engine,
    pub layout: Layout,
    pub policy: Policy,
    /// What all work trees of the project share.
    pub repository: String,
    /// The settings files in force.
    pub settings_files: Vec<String>,
    pub clock: Box<dyn Clock>,
    pub log: Box<dyn DecisionLog>,
    /// A server checks no work tree, and has none.
    pub findings: Option<Box<dyn FindingLog>>,
    pub approvals: Approvals,
    pub halts: Halts,
    pub outer: Vec<OuterProject>,
}

/// A project that the current one lies in, as a submodule does. Its guards hold here too.
pub struct OuterProject {
    pub root: String,
    pub loader: RuleLoader,
}

/// Who wants the decision.
#[derive(Debug, Clone)]
pub struct Caller {
    pub client: String,
    pub conversation: Option<String>,
    /// Whether the client is able to put a question to a person.
    pub can_ask: bool,
    /// Whether the client says that nobody is watching.
    pub unattended: bool,
    pub kind: CallerKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallerKind {
    /// The action follows at once.
    Hook,
    /// The action is only asked about, which does not use up a hook's approval.
    Query,
    /// It only wants to see the decision. None is logged, and no approval is used up.
    Preview,
}

impl Decider {
    /// Decides, and logs the decision. A store that fails never loosens it.
    pub fn evaluate(
        &self,
        loader: &RuleLoader,
        action: &Action,
        analysis: &Analysis,
        caller: &Caller,
        facts: &dyn Facts,
    ) -> DecisionRecord {
        self.evaluate_with(loader, action, analysis, caller, facts, Vec::new)
    }

    /// `more` gives the matches of slower checks. It is called only if no guard has stopped the action.
    pub(crate) fn evaluate_with(
        &self,
        loader: &RuleLoader,
        action: &Action,
        analysis: &Analysis,
        caller: &Caller,
        facts: &dyn Facts,
        more: impl FnOnce() -> Vec<Match>,
    ) -> DecisionRecord {
        let mut places = analysis.places(&self.layout);
        places.extend(self.layout.inside(&action.cwd).and_then(ProjectPath::new));
        let rules = loader.reload(Reach::GuardsTowards(&places));
        let outer: Vec<_> = self
            .outer
            .iter()
            .map(|it| (it.root.as_str(), it.loader.reload(Reach::GuardsTowards(&self.places_in(&it.root, &places)))))
            .collect();
        // The user's own rules and the presets come with each project.
        let is_new = |it: &ScopedGuard<'_>| {
            it.uri.starts_with(&Source::Project.uri("")) || rules.guards().all(|own| own.uri != it.uri)
        };
        let outer_guards = outer.iter().flat_map(|(root, rules)| {
            rules.guards().filter(is_new).map(|it| ScopedGuard { outer_root: Some(root), ..it })
        });
        let outer_guards: Vec<_> = outer_guards.collect();
        let outer_files =
            outer_guards.iter().filter_map(|it| Some(self.layout.resolve(it.outer_root?, it.path))).collect();
        let protects = self.protection(&rules, outer_files);
        let case = Case::new(action, &self.layout, facts, &*self.engine.code, &protects).timed(&*self.clock);
        let mut decision = decide(&case, analysis, rules.guards().chain(outer_guards), &self.policy);

        let time = self.clock.millis();
        let id = self.log.new_id();

        let conversation = caller.conversation.as_deref().filter(|_| action.event() == GuardEvent::Tool);
        let denial = conversation.map(|conversation| self.halts.denial(conversation)).transpose();
        let mut faults = Vec::from_iter(denial.clone().err().map(StoreFault::Halt));
        let halt = denial.ok().flatten().flatten();
        if halt.is_none() && !decision.outcome.stops() {
            decision = Decision::new([decision.matches, more()].concat(), decision.trails);
        }
        let fingerprint = decision.outcome.stops().then(|| self.fingerprint(action));
        let mut note = None;
        let mut approved_as = None;
        let mut approval_reason = None;
        let approval_of = |fingerprint: &str, decision: &Decision| {
            if caller.kind == CallerKind::Preview {
                self.approvals.find(fingerprint, decision, time)
            } else {
                self.approvals.take(fingerprint, decision, caller.kind == CallerKind::Hook, time)
            }
        };
        if let Some(denial) = &halt {
            decision = Decision::new(vec![denial.clone()], Vec::new());
        } else if let Some(approval) = fingerprint.as_deref().and_then(|it| approval_of(it, &decision).ok()?) {
            decision.matches.retain(|it| !it.then.stops());
            decision = Decision::new(decision.matches, decision.trails);
            let why = approval.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
            note = Some(format!("a person approved this as {}{why}", approval.id));
            approved_as = Some(approval.id);
            approval_reason = approval.reason;
        }

        let cannot_ask = !caller.can_ask || self.policy.unattended.unwrap_or(caller.unattended);
        let outcome = match decision.outcome {
            Outcome::Pass if action.is_opaque() && caller.kind != CallerKind::Hook => {
                note.get_or_insert_with(|| NOT_UNDERSTOOD.into());
                Outcome::Pass
            }
            Outcome::Pass => Outcome::Pass,
            would if self.policy.observe => {
                note.get_or_insert_with(|| format!("guard.mode is observe, or the outcome would be {}", would.name()));
                Outcome::Pass
            }
            Outcome::Ask if cannot_ask => {
                note = Some("nobody can be asked here, so it is denied".into());
                Outcome::Deny
            }
            outcome => outcome,
        };
        if let (Outcome::Halt, Some(conversation), Some(cause)) =
            (outcome, &caller.conversation, decision.matches.first())
        {
            let halt = Halt {
                id: id.clone(),
                conversation: conversation.clone(),
                repository: self.repository.clone(),
                cause: cause.clone(),
            };
            let failure = self.halts.add(&halt).err();
            note = failure.as_ref().map(|error| format!("later calls are not halted: {error}"));
            faults.extend(failure.map(StoreFault::Halt));
        }

        let input =
            Some(secrets::redact_json(&action.input, LOGGED_CHARS)).filter(|it| it.to_string().len() <= LOGGED_BYTES);
        let mut record = DecisionRecord {
            id,
            time,
            repository: self.repository.clone(),
            client: caller.client.clone(),
            conversation: caller.conversation.clone(),
            by_hook: caller.kind == CallerKind::Hook,
            event: action.event(),
            tool: secrets::excerpt(&action.tool, 200),
            input: input.unwrap_or_default(),
            cwd: action.cwd.clone(),
            summary: secrets::excerpt(&action.summary(), 300),
            fingerprint,
            decision,
            outcome,
            halted: halt.is_some(),
            note,
            approved_as,
            remote: None,
            outside_team: false,
            approval_reason,
            faults,
        };
        // What people write to their agent is kept only when a guard fired on it.
        if (record.event == GuardEvent::Tool || record.has_fired())
            && caller.kind != CallerKind::Preview
            && let Err(error) = self.log.append(&record)
        {
            let fault = StoreFault::Log(error);
            record.note = Some(record.note.map_or_else(|| fault.to_string(), |note| format!("{note}; {fault}")));
            record.faults.push(fault);
        }
        record
    }

    /// The project's root and these places in it, as seen from a root above.
    fn places_in(&self, outer_root: &str, places: &[ProjectPath]) -> Vec<ProjectPath> {
        let own = under(&self.layout.root, outer_root).unwrap_or_default();
        places
            .iter()
            .map(ProjectPath::as_str)
            .chain([""])
            .filter_map(|place| ProjectPath::new(&format!("{own}/{place}")))
            .collect()
    }

    /// The same, for a call that is only asked about.
    pub fn ask(
        &self,
        loader: &RuleLoader,
        action: &Action,
        client: &str,
        conversation: Option<String>,
        facts: &dyn Facts,
    ) -> DecisionRecord {
        let client = secrets::excerpt(client, 100);
        let caller = Caller { client, conversation, can_ask: true, unattended: false, kind: CallerKind::Query };
        self.evaluate(loader, action, &self.engine.analyser.analyse(action, &self.layout, facts), &caller, facts)
    }

    /// The decision that `ask` would give, without a trace. It has no conversation, so it halts none.
    pub fn preview(&self, loader: &RuleLoader, action: &Action, facts: &dyn Facts) -> DecisionRecord {
        let client = "preview".into();
        let caller = Caller { client, conversation: None, can_ask: true, unattended: false, kind: CallerKind::Preview };
        self.evaluate(loader, action, &self.engine.analyser.analyse(action, &self.layout, facts), &caller, facts)
    }

    pub fn inspector<'a>(&'a self, guards: impl Iterator<Item = ScopedGuard<'a>>) -> Inspector<'a> {
        Inspector::new(&self.engine, &self.layout, &self.policy, guards)
    }

    pub fn whole_change<'a>(&'a self, rules: &'a RuleSet, facts: &'a dyn Facts) -> WholeChange<'a> {
        let Self { engine, layout, policy, .. } = self;
        let has_guards = rules.guards().any(|it| it.guard.event == GuardEvent::Change);
        WholeChange {
            engine,
            layout,
            policy,
            rules,
            facts,
            history: has_guards.then(|| facts.history().ok()).flatten(),
        }
    }

    /// A check holds even if it cannot be logged.
    pub fn log_findings<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) {
        let logged = |it: &Finding| LoggedFinding {
            rule: it.rule.clone(),
            fingerprint: it.fingerprint(),
            observed: it.is_observed(),
        };
        let findings: Vec<_> =
            findings.into_iter().filter(|it| !it.is_skipped()).take(LOGGED_FINDINGS).map(logged).collect();
        if let Some(log) = self.findings.as_ref().filter(|_| !findings.is_empty()) {
            _ = log.append(&FindingRecord { time: self.clock.millis(), repository: self.repository.clone(), findings });
        }
    }

    pub fn approve(&self, id: &str, always: bool, reason: Option<&str>) -> Result<Approval, DecisionError> {
        self.approvals.grant(self.find(Some(id))?, always, reason, self.clock.millis())
    }

    /// Whether a guard or settings lie at a path, or with `true`, also under it.
    pub(super) fn protection(&self, rules: &RuleSet, more: Vec<String>) -> impl Fn(&str, bool) -> bool {
        let layout = &self.layout;
        let protected = std::cell::LazyCell::new(move || {
            let files = rules.guarded().map(|rule| &rule.origin.path).chain(&self.settings_files);
            files.map(|path| layout.resolve(&layout.root, path)).chain(more).collect::<Vec<_>>()
        });
        move |path, tree| {
            // A shell's wildcard passes over dot folders, unless it is inside one. A search by `find` does not.
            let reaches_hidden =
                path.contains("/**/") || layout.inside(path).is_some_and(|it| it.starts_with('.') || it.contains("/."));
            let pattern = (path.contains('*') && reaches_hidden).then(|| path.replace("/**/", "/*"));
            let is_hit = |file: &String| under(file, path).is_some_and(|rest| tree || rest.is_empty());
            let case = layout.letter_case();
            let fits =
                |file: &str| pattern.as_ref().is_some_and(|it| text::fits_wildcard(&case.fold(it), &case.fold(file)));
            protected.iter().any(|file| is_hit(file) || fits(file))
        }
    }

    pub(crate) fn fingerprint(&self, action: &Action) -> String {
        let place = |path: &str| self.layout.display(&self.layout.resolve(&action.cwd, &self.layout.expand_home(path)));
        let cwd = self.layout.inside(&action.cwd).unwrap_or(&action.cwd);
        let (folder, what) = match &action.kind {
            // One client gives a path whole, and another from its folder.
            ActionKind::Files(files) => (
                "",
                serde_json::to_string(&files.iter().map(|it| (place(&it.path), &it.operation)).collect::<Vec<_>>()),
            ),
            ActionKind::Mcp | ActionKind::Other | ActionKind::OverLimit(_) => {
                (cwd, serde_json::to_string(&(&action.tool, &action.input)))
            }
            // Not the raw input: an agent that tries again describes the same command in other words.
            _ => (cwd, serde_json::to_string(&action.kind)),
        };
        text::digest(&[&self.repository, folder, &what.unwrap_or_default()])
    }

    /// This repository's decisions, newest first.
    pub fn records(&self) -> Result<impl Iterator<Item = DecisionRecord>, StoreError> {
        Ok(readable(self.log.newest_first())?.filter(|record| record.repository == self.repository))
    }

    /// The decision with this id, in any project, or else this project's latest in which a guard fired.
    pub fn find(&self, id: Option<&str>) -> Result<DecisionRecord, DecisionError> {
        match id {
            Some(id) => readable(self.log.newest_first())?
                .find(|it| it.id == id.trim())
                .ok_or_else(|| DecisionError::UnknownDecision(secrets::excerpt(id, 40))),
            None => self.records()?.find(DecisionRecord::has_fired).ok_or(DecisionError::NothingFired),
        }
    }
}

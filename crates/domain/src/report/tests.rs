//! The evidence, from logs and a trail in memory.

use jiff::Timestamp;
use serde_json::json;

use super::evidence::PAGE;
use super::{Evidence, EvidenceSources, SYNC_DAYS, Waivers};
use crate::base::clock::DAY;
use crate::base::store::StoreError;
use crate::decisions::{DecisionLog, DecisionRecord};
use crate::guard::Outcome;
use crate::rules::Rule;
use crate::team::{BundledRule, OwnLog, Syncs, TeamHalts, Token, Tokens};
use crate::testing::{
    InMemoryDecisions, InMemoryDeliveries, InMemoryValues, TestConversation, TestProject, fake, rule_with, sh, write,
};

struct TestServer {
    trail: OwnLog<InMemoryDecisions>,
    tokens: Vec<Token>,
    syncs: Syncs,
}

impl TestServer {
    fn with(records: impl IntoIterator<Item = DecisionRecord>) -> Self {
        let log = InMemoryDecisions::default();
        records.into_iter().for_each(|record| log.append(&record.for_team()).unwrap());
        let syncs = Syncs(Box::new(InMemoryValues::default()));
        Self { trail: OwnLog { log, repository: None }, tokens: Vec::new(), syncs }
    }

    fn evidence(&self, project: &TestProject, since: Option<u64>) -> Evidence {
        let values = || Box::new(InMemoryValues::default());
        let sources = EvidenceSources {
            project: "project",
            rules: &project.loader.snapshot(),
            decider: &project.decider,
            deliveries: &InMemoryDeliveries::default(),
            trail: &self.trail,
            tokens: &self.tokens,
            syncs: &self.syncs,
            team_halts: &TeamHalts { active: values(), lifted: values() },
        };
        Evidence::gather(&sources, Waivers::default(), since).unwrap()
    }
}

fn no_make(name: &str) -> Rule {
    rule_with(name, json!({"guard": {"when": {"command": "make"}}}), "")
}

fn oldest_first(project: &TestProject) -> Vec<DecisionRecord> {
    Vec::from_iter(project.decider.records().unwrap()).into_iter().rev().collect()
}

#[test]
fn a_server_counts_a_members_approval_as_the_member_does() {
    let member = TestConversation::new([no_make("g")]);
    let decider = &member.project.decider;
    member.tries(sh("make"));
    let reason = format!(" Release, with {} ", fake("ghp_", 36));
    decider.approve(&decider.find(None).unwrap().id, true, Some(&reason)).unwrap();
    for command in ["make", "make", "make other", "ls"] {
        member.tries(sh(command));
    }
    let at_home = TestServer::with([]).evidence(&member.project, None);
    let at_server = TestServer::with(oldest_first(&member.project)).evidence(&TestProject::new([no_make("g")]), None);
    for (evidence, stands) in [(at_home, Some("always")), (at_server, None)] {
        let usage = &evidence.rules[0].usage;
        assert_eq!([usage.fired, usage.stopped, usage.after_stop.approved], [4, 2, 1]);
        let [approval] = &evidence.decisions.approvals().items[..] else { panic!("{evidence:?}") };
        assert_eq!((approval.uses, approval.stands, approval.rules.concat()), (2, stands, "g".into()));
        assert!(approval.reason.as_ref().is_some_and(|it| it.starts_with("Release") && !it.contains(&fake("", 36))));
    }
}

#[test]
fn a_long_trail_is_counted_whole_and_listed_in_part() {
    let stop = TestProject::new([no_make("g")]).decide(sh("make"));
    let copy = |n| DecisionRecord { id: format!("d{n}"), time: n as u64, outcome: Outcome::Halt, ..stop.clone() };
    let server = TestServer::with((0..2 * PAGE).map(copy));
    let project = TestProject::new([no_make("g")]);
    let evidence = server.evidence(&project, None);
    let stops = &evidence.rules[0].stops;
    assert_eq!([evidence.trail.decisions, stops.total, evidence.decisions.halts.total], [2 * PAGE; 3]);
    assert_eq!([stops.items.len(), evidence.decisions.halts.items.len()], [10, 500]);
    assert_eq!(Some(stops.items[0].record.time), evidence.trail.newest);
    assert_eq!(server.evidence(&project, Some(5)).trail.oldest, Some(5));
}

#[test]
fn a_decision_counts_once_and_another_projects_is_left_out() {
    let mut project = TestProject::new([no_make("g")]);
    let sent_from_elsewhere = project.decide(sh("make a"));
    project.decide(sh("make private"));
    project.decider.repository = "other".into();
    let evidence = TestServer::with([sent_from_elsewhere, project.decide(sh("make b"))]).evidence(&project, None);
    assert_eq!([evidence.log.decisions, evidence.trail.decisions, evidence.other_projects], [1, 1, 1]);
    assert_eq!(evidence.rules[0].usage.stopped, 2);
    assert!(!format!("{evidence:?}").contains("private"));
}

#[test]
fn a_members_stop_goes_to_the_right_one_of_two_namesakes() {
    let mut received = no_make("g");
    received.origin.path = BundledRule::uri_of(&received);
    let server = TestServer::with([TestProject::new([received]).decide(sh("make"))]);
    let evidence = server.evidence(&TestProject::new([no_make("g"), no_make("web/g")]), None);
    let stopped: Vec<_> = evidence.rules.iter().map(|it| (it.name.as_str(), it.usage.stopped)).collect();
    assert_eq!(stopped, [("rules://project/.agentrules/g.md", 1), ("rules://project/web/.agentrules/g.md", 0)]);
}

#[test]
fn controls_group_rules_in_any_letter_case() {
    let project = TestProject::new([
        rule_with("a", json!({"controls": "GOVERN 1.2, govern 1.2, Art. 14"}), "A."),
        rule_with("b", json!({"controls": ["Govern 1.2"]}), "B."),
        rule_with("c", json!({}), "C."),
    ]);
    let evidence = TestServer::with([]).evidence(&project, None);
    let controls: Vec<_> = evidence.controls().into_iter().map(|(id, rules)| (id, rules.len())).collect();
    assert_eq!(controls, [("Art. 14", 1), ("GOVERN 1.2", 2)]);
}

#[test]
fn a_rule_that_stops_nothing_is_not_shown_as_enforced() {
    let mut project = TestProject::new([no_make("a"), no_make("b")]);
    project.decider.policy.outcomes.insert("b".into(), Outcome::Pass);
    for (observe, expected) in [(false, ["deny", "off"]), (true, ["observe", "off"])] {
        project.decider.policy.observe = observe;
        let rules = TestServer::with([]).evidence(&project, None).rules;
        assert_eq!(rules.into_iter().flat_map(|it| it.enforcement).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_member_is_synced_for_a_week() {
    let project = TestProject::new([]);
    let mut server = TestServer::with([]);
    server.tokens =
        ["ann", "bob"].map(|name| Tokens::temporary(name, [0; 32], Timestamp::UNIX_EPOCH).0.0.remove(0)).into();
    server.syncs.record("ann", &project.clock).unwrap();
    let synced = || server.evidence(&project, None).members.into_iter().filter(|it| it.is_synced).count();
    project.clock.advance(SYNC_DAYS * DAY - 1);
    assert_eq!(synced(), 1);
    project.clock.advance(1);
    assert_eq!(synced(), 0);
    server.syncs.record("ann", &project.clock).unwrap();
    assert_eq!(synced(), 1);
}

#[test]
fn a_waiver_needs_a_guard_and_a_reason() {
    let project = TestProject::denying(json!({"content": "BAD"}));
    let text = "// agentrules-allow g:\r\nBAD /* agentrules-allow g: old data */\r\n// agentrules-allow gone: why\r\n";
    let files = [Ok(("a.c".into(), text.into())), Err(StoreError("too large".into()))];
    let waivers = Waivers::among(files, &project.loader.snapshot());
    let found: Vec<_> = waivers.found.items.iter().map(|it| (it.line, it.reason.as_str())).collect();
    assert_eq!((found, waivers.unread_files), (vec![(2, "old data")], 1));

    project.decide(write("b.c", "BAD // agentrules-allow g: hurry"));
    assert_eq!(TestServer::with([]).evidence(&project, None).decisions.waiver_requests.total, 1);
}

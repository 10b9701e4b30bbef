//! What the REST API has besides the agents' tools.

use std::collections::BTreeSet;

use agentrules_domain::base::clock::{Clock, DAY};
use agentrules_domain::base::text;
use agentrules_domain::decisions::Halt;
use agentrules_domain::team::{Activity, AuditPage, AuditQuery, AuditSearch, Fired};
use agentrules_infra::clock::SystemClock;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::app::error::{Error, Result};
use crate::app::wire::{self, Audited, BundleAnswer, CallArguments, Explanation, Me};
use crate::app::{Access, Backend, Principal};
use crate::mcp::tools::{NoArguments, Tool};

const MAX_PAGE: usize = 1000;

pub(super) fn all() -> Vec<Tool> {
    vec![
        Tool::for_principal("me", "Show the token's name and role.", me).needs(Access::READER),
        Tool::new("get_rule", "Get one rule, by id or URI.", |backend, Id { id }| {
            Ok(wire::RuleJson::whole(backend.loader().snapshot().find(&id)?))
        })
        .reads_rules(),
        Tool::for_principal("get_bundle", "Get all rules with their guards, as `sync` does.", bundle)
            .needs(Access::READER),
        Tool::for_principal(
            "report_decisions",
            "Add decisions to the audit trail. It is safe to repeat.",
            |backend, principal, upload| backend.take_decisions(principal, upload),
        ),
        Tool::for_principal("get_revision", "Get values that change when the rules or the decisions do.", revision)
            .reads_rules(),
        Tool::for_principal(
            "preview",
            "Decide on a call without logging it, halting, or using up an approval.",
            preview,
        ),
        Tool::new("list_decisions", "List the audit trail, newest first.", decisions).needs(Access::ADMIN),
        Tool::new("count_hits", "Count how often each guard has fired, and name those that never have.", hits)
            .needs(Access::ADMIN),
        Tool::new("list_halts", "List the halted conversations, newest first.", halts).needs(Access::ADMIN),
        Tool::new("lift_halt", "Lift the halt of this decision.", lift).needs(Access::ADMIN),
        Tool::for_principal(
            "get_memory",
            "Get one memory, with its relations and history.",
            |backend, principal, Id { id }| backend.memory(principal).show(&id),
        ),
        Tool::for_principal("delete_memory", "Delete a memory for good.", |backend, principal, Id { id }| {
            Ok(DeletedMemories { deleted: backend.memory(principal).router.delete(&[id])? })
        })
        .needs(Access::ADMIN),
        Tool::for_principal("get_material", "Get what a member's brief is made from.", material),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Id {
    pub(super) id: String,
}

#[derive(Serialize, JsonSchema)]
struct DeletedMemories {
    deleted: Vec<String>,
}

fn me(backend: &dyn Backend, principal: &Principal, _: NoArguments) -> Result<Me> {
    let version = env!("CARGO_PKG_VERSION").into();
    let projects = backend.app().settings.team.projects.clone();
    Ok(Me {
        name: principal.member.clone(),
        role: principal.access.role(),
        version,
        team: backend.has_members(),
        projects,
    })
}

#[derive(Deserialize, JsonSchema)]
struct KnownBundle {
    /// The digest of the bundle that the caller has
    known: Option<String>,
}

fn bundle(backend: &dyn Backend, principal: &Principal, KnownBundle { known }: KnownBundle) -> Result<BundleAnswer> {
    let bundle = backend.bundle(principal)?;
    Ok(BundleAnswer { bundle: (known.as_ref() != Some(&bundle.digest)).then(|| (*bundle).clone()) })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RevisionJson {
    /// Of the rules, their diagnostics and the settings that bear on them
    rules: String,
    /// Of the latest decision and the halts. Only an admin gets it
    #[serde(skip_serializing_if = "Option::is_none")]
    decisions: Option<String>,
    /// Whether an error in the settings keeps some of them out of force
    broken_settings: bool,
}

/// Digests of content, so that replicas agree.
fn revision(backend: &dyn Backend, principal: &Principal, _: NoArguments) -> Result<RevisionJson> {
    let app = backend.app();
    let set = backend.loader().snapshot();
    let rules = serde_json::to_string(&set.all().map(|rule| &**rule).collect::<Vec<_>>())?;
    let settings = format!(
        "{:?}",
        (
            set.diagnostics(),
            &app.diagnostics,
            &app.config_files,
            app.policy(),
            &app.settings.presets,
            &app.settings.server,
            &app.settings.checkpoints
        )
    );
    // A fault is a change too. The view that loads again says what it is.
    let decisions = || {
        let latest = backend.trail().page(&AuditQuery { limit: 1, ..AuditQuery::default() });
        let latest = latest.map(|page| page.into_iter().map(|it| it.record.id).collect::<Vec<_>>());
        let halts = backend.halts().map(|halts| halts.into_iter().map(|it| it.id).collect::<Vec<_>>());
        text::digest(&[&format!("{:?}", (latest.ok(), halts.ok()))])
    };
    let decisions = (principal.access >= Access::ADMIN).then(decisions);
    Ok(RevisionJson {
        rules: text::digest(&[&rules, &settings]),
        decisions,
        broken_settings: app.has_broken_settings(),
    })
}

#[derive(Serialize, JsonSchema)]
struct Labelled<T> {
    #[serde(flatten)]
    decision: T,
    /// The decision, or for a call that passed although a guard fired, approved or observed
    label: &'static str,
}

fn preview(backend: &dyn Backend, principal: &Principal, call: CallArguments) -> Result<Labelled<Explanation>> {
    let record = backend.preview(principal, call);
    Ok(Labelled { decision: Explanation::of_preview(&record), label: record.label() })
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Paging {
    /// Words that must all be in the action, the id, a fired rule's id, or the member's, project's, client's or tool's name
    query: String,
    /// Only those with this label
    label: Option<String>,
    /// Only those in which a guard fired
    fired: bool,
    /// Only those of the token with this name
    member: Option<String>,
    /// Default 50, at most 1,000
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Decisions {
    decisions: Vec<Labelled<Audited>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

fn decisions(
    backend: &dyn Backend,
    Paging { query, label, fired, member, limit, cursor }: Paging,
) -> Result<Decisions> {
    let read = |cursor: String| cursor.split_once('-').and_then(|(time, id)| Some((time.parse().ok()?, id.to_owned())));
    let before = cursor
        .map(|it| read(it).ok_or_else(|| Error::new("cursor must be the nextCursor of an earlier page")))
        .transpose()?;
    let limit = match limit.unwrap_or(50) {
        0 => return Err(Error::new("limit must be at least 1")),
        limit => limit.min(MAX_PAGE),
    };
    let among = AuditQuery { id: None, member, fired, since: 0, before, limit };
    let AuditPage { decisions, next } = AuditSearch { words: query, label }.page(&*backend.trail(), among)?;
    Ok(Decisions {
        decisions: decisions.iter().map(|it| Labelled { decision: it.into(), label: it.record.label() }).collect(),
        next_cursor: next.map(|(time, id)| format!("{time}-{id}")),
    })
}

#[derive(Serialize, JsonSchema)]
struct HitsJson {
    /// The last 30, in UTC
    days: Vec<String>,
    /// The busiest first
    rules: Vec<RuleHits>,
    /// The ids of the rules whose guards have never fired
    idle: BTreeSet<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RuleHits {
    rule: String,
    fired: usize,
    by_day: Vec<usize>,
}

fn hits(backend: &dyn Backend, _: NoArguments) -> Result<HitsJson> {
    let now = <dyn Clock>::millis(&SystemClock);
    let Activity { days, rules, idle } = Activity::of(&*backend.trail(), &backend.loader().snapshot(), now)?;
    Ok(HitsJson {
        days: days.map(|day| wire::timestamp(day * DAY).strftime("%F").to_string()).collect(),
        rules: rules.into_iter().map(|Fired { rule, total, by_day }| RuleHits { rule, fired: total, by_day }).collect(),
        idle,
    })
}

#[derive(Serialize, JsonSchema)]
struct HaltsJson<T> {
    halts: Vec<T>,
}

#[derive(Serialize, JsonSchema)]
struct HaltInForce {
    #[serde(flatten)]
    halt: wire::HaltJson,
    /// The call that led to it. Once its decision is deleted, the same as `evidence`
    action: String,
    /// The part of the call that the guard fired on
    evidence: String,
    /// Absent once its decision is deleted
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
}

fn halts(backend: &dyn Backend, _: NoArguments) -> Result<HaltsJson<HaltInForce>> {
    let describe = |halt: Halt| {
        let query = AuditQuery { id: Some(halt.id.clone()), limit: 1, ..AuditQuery::default() };
        // A log that cannot be read must not keep anyone from lifting a halt.
        let record = backend.trail().page(&query).ok().and_then(|mut page| page.pop()).map(|it| it.record);
        let time = record.as_ref().map(|it| wire::time(wire::timestamp(it.time)));
        let evidence = halt.cause.evidence.clone();
        let action = record.map_or_else(|| evidence.clone(), |it| it.summary);
        HaltInForce { halt: halt.into(), action, evidence, time }
    };
    let mut halts: Vec<_> = backend.halts()?.into_iter().map(describe).collect();
    halts.sort_by(|a, b| b.time.cmp(&a.time));
    Ok(HaltsJson { halts })
}

fn lift(backend: &dyn Backend, Id { id }: Id) -> Result<HaltsJson<wire::HaltJson>> {
    Ok(HaltsJson { halts: backend.lift_halt(&id)?.into_iter().map(Into::into).collect() })
}

#[derive(Deserialize, JsonSchema)]
struct InScope {
    scope: Option<String>,
}

fn material(backend: &dyn Backend, principal: &Principal, InScope { scope }: InScope) -> Result<Map<String, Value>> {
    let material = backend.memory(principal).router.own.brief_content(scope.as_deref())?;
    Ok(json!(material).as_object().cloned().unwrap_or_default())
}

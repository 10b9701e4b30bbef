//! The routes that show a rule to a person: its text, its guards' conditions, and what they do under the settings.

use std::collections::BTreeMap;

use agentrules_domain::guard::{Policy, ScopedGuard};
use agentrules_domain::rules::{Rule, RuleId, Verify};
use schemars::JsonSchema;
use serde::Serialize;

use super::markdown::{self, MarkdownPart};
use super::operations::Id;
use crate::app::error::Result;
use crate::app::wire::RuleJson;
use crate::app::{Access, Backend, Principal};
use crate::mcp::tools::{NoArguments, Tool};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::for_principal(
            "get_rule_details",
            "Get each rule with this id, or the one with this URI or path.",
            details,
        )
        .reads_rules(),
        Tool::new("list_outcomes", "List what each rule's guards do under the settings.", outcomes).reads_rules(),
    ]
}

#[derive(Serialize, JsonSchema)]
struct RuleDetails {
    rules: Vec<RuleDetail>,
}

#[derive(Serialize, JsonSchema)]
struct RuleDetail {
    #[serde(flatten)]
    rule: RuleJson,
    /// The body, parsed
    markdown: Vec<MarkdownPart>,
    /// One for each of `guards`
    effective: Vec<EffectiveGuard>,
    /// Whether a rule with the same id replaces its text. Its guards still apply
    replaced: bool,
    /// Empty for a caller without a token
    verify: Vec<VerifyDetail>,
}

#[derive(Serialize, JsonSchema)]
struct VerifyDetail {
    run: String,
    /// edit, stop, commit or push
    on: Vec<&'static str>,
    /// Without trust, the command does not run
    trusted: bool,
}

#[derive(Serialize, JsonSchema)]
struct EffectiveGuard {
    #[serde(flatten)]
    outcome: EffectiveOutcome,
    /// One a line, with those inside a group indented. Empty for a caller without a token
    conditions: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct EffectiveOutcome {
    /// Under the settings. With pass, the guard is off
    outcome: &'static str,
    /// Whether the outcome is only logged
    observes: bool,
}

impl EffectiveOutcome {
    fn of(guard: ScopedGuard<'_>, policy: &Policy) -> Self {
        Self { outcome: policy.outcome(guard).name(), observes: policy.only_observes(guard) }
    }
}

fn details(backend: &dyn Backend, principal: &Principal, Id { id }: Id) -> Result<RuleDetails> {
    let set = backend.loader().snapshot();
    let policy = backend.app().policy();
    // Like the bundle, conditions and commands are not public.
    let is_reader = principal.access >= Access::READER;
    let effective = |it: ScopedGuard<'_>| EffectiveGuard {
        outcome: EffectiveOutcome::of(it, &policy),
        conditions: if is_reader { it.guard.when.outline() } else { Vec::new() },
    };
    let verify = |it: &Verify| VerifyDetail {
        run: it.run.clone(),
        on: it.on.iter().map(|on| on.name()).collect(),
        trusted: it.is_trusted,
    };
    let detail = |rule: &Rule| RuleDetail {
        rule: RuleJson::whole(rule),
        markdown: markdown::parts(&rule.body),
        effective: rule.guards().map(effective).collect(),
        replaced: set.is_replaced(rule),
        verify: rule.metadata.verify.iter().filter(|_| is_reader).map(verify).collect(),
    };
    let mut rules: Vec<_> = set.namesakes(&RuleId::new(&id)).map(|rule| detail(rule)).collect();
    if rules.is_empty() {
        rules.push(detail(set.find(&id)?));
    }
    Ok(RuleDetails { rules })
}

#[derive(Serialize, JsonSchema)]
struct EffectiveOutcomes {
    /// By the rule's URI, one for each guard
    outcomes: BTreeMap<String, Vec<EffectiveOutcome>>,
}

fn outcomes(backend: &dyn Backend, _: NoArguments) -> Result<EffectiveOutcomes> {
    let set = backend.loader().snapshot();
    let policy = backend.app().policy();
    let of = |rule: &Rule| rule.guards().map(|it| EffectiveOutcome::of(it, &policy)).collect();
    Ok(EffectiveOutcomes { outcomes: set.guarded().map(|rule| (rule.origin.uri.clone(), of(rule))).collect() })
}

//! The `guard` toolset.

use agentrules_domain::guard::RuleFiles;
use agentrules_domain::rules::Source;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{State, Tool};
use crate::error::Result;
use crate::wire::{Call, Decision, Diagnostic, Example, Explanation, Rule, Sample, Scenario};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new("evaluate", "Ask the guards about a tool call. Use it before a risky command or edit; go ahead only on pass or warn.", evaluate),
        Tool::new("explain", "Show why a decision was made: each rule and condition, with what it saw. Use it after a stop.", explain),
        Tool::new("simulate_rule", "Try a draft rule on its examples and on past calls. Use it before save_rule.", simulate),
        Tool::new(
            "save_rule",
            "Add a rule, or replace one that has no guard. Use it when the user states a lasting rule. Optional frontmatter: \
             description, tags, applyTo (globs), guard: {when: {command|path|content|code}, then: warn|ask|deny, message, \
             examples: {stop: [], pass: []}}.",
            save,
        )
        .writes(),
        Tool::new("delete_rule", "Delete a rule that has no guard. Use it only when the user asks.", delete).writes(),
    ]
}

fn evaluate(state: &State, call: Call) -> Result<Decision> {
    let conversation = call.conversation().unwrap_or_else(|| state.conversation.clone());
    let action = state.guarding.action(call, &state.app.project.root);
    Ok((&state.guarding.ask(&state.library, &action, "mcp", Some(conversation))).into())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Explain {
    /// Default: the latest in which a guard fired
    id: Option<String>,
}

fn explain(state: &State, Explain { id }: Explain) -> Result<Explanation> {
    Ok((&state.guarding.guardian.find(id.as_deref())?).into())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Simulate {
    /// Markdown with frontmatter
    rule: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Simulated {
    ok: bool,
    diagnostics: Vec<Diagnostic>,
    examples: Vec<Example>,
    /// Made up if there are no examples
    scenarios: Vec<Scenario>,
    /// How many past calls it was tried on
    replayed: usize,
    would_have_stopped: usize,
    /// Calls on which it might have fired, given facts that are gone
    unknown: usize,
    /// Lines of transcripts
    unreadable: usize,
    samples: Vec<Sample>,
}

fn simulate(state: &State, Simulate { rule }: Simulate) -> Result<Simulated> {
    let draft = state.app.rule_writer().draft(Source::Project, "draft", &rule)?;
    let simulation = state.guarding.guardian.simulate(draft, &state.library.snapshot(), state.app.transcripts());
    Ok(Simulated {
        ok: simulation.is_ok(),
        diagnostics: simulation.diagnostics.iter().map(Diagnostic::from).collect(),
        examples: simulation.examples.iter().map(|result| Example::new(result, None)).collect(),
        scenarios: simulation.scenarios.iter().map(Scenario::from).collect(),
        replayed: simulation.replayed,
        would_have_stopped: simulation.tally.stopped + simulation.tally.warned,
        unknown: simulation.tally.unknown,
        unreadable: simulation.unreadable,
        samples: simulation.tally.samples.iter().map(Sample::from).collect(),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Save {
    /// Such as testing/naming
    id: String,
    /// Markdown with frontmatter
    rule: String,
    #[serde(default)]
    source: Owner,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Owner {
    #[default]
    Project,
    User,
}

fn save(state: &State, Save { id, rule, source }: Save) -> Result<Rule> {
    let source = match source {
        Owner::Project => Source::Project,
        Owner::User => Source::User,
    };
    Ok(Rule::whole(&*state.guarding.guardian.save(&state.library, &state.app.rule_writer(), source, &id, &rule)?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Delete {
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct Deleted {
    /// With its body, so that it can be saved again
    deleted: Rule,
}

fn delete(state: &State, Delete { id }: Delete) -> Result<Deleted> {
    Ok(Deleted {
        deleted: Rule::whole(&*state.guarding.guardian.delete(&state.library, &state.app.rule_writer(), &id)?),
    })
}

// Decisions with their trails: the recent ones, those that halted a conversation, and one made to try a command.

import { get, send } from "./api.js";
import { announce, h } from "./dom.js";
import { badge, byline, empty, facts, field, loaded, moment, paged, prose } from "./widgets.js";
import { region, row, ruleLink, taskButton, toolbar } from "./widgets.js";

/**
 * @typedef {{ depth: number, condition: string, result: string, saw: string }} Step
 * @typedef {{ rule: string, path: string, line: number, effect: string, result: string, conditions: Step[] }} Trail
 * @typedef {{ rule: string, then: string, message: string }} Match
 * @typedef {{ id: string, decision: string, action: string, tool: string, client: string, time: string,
 *   matches: Match[], trail: Trail[], note?: string, remedy?: string, member?: string, project?: string }} Decision
 */

const DECISIONS_A_PAGE = 25;
const VERDICTS = { true: "fired on", false: "came close on", unknown: "could not tell for" };

/** @param {Step} step */
function trailStep({ depth, condition, result, saw }) {
  const indents = Array.from({ length: depth }, () => h("i.indent"));
  const text = h("span", {}, h("span.id", {}, condition), saw && h("span.saw", {}, "saw ", h("span.id", {}, saw)));
  return h("li", {}, badge(result), indents, text);
}

/** @param {Trail} trail */
function guardTrail({ rule, path, line, effect, result, conditions }) {
  const verdict = h("span", {}, ruleLink(rule), ` ${VERDICTS[result]} `, h("code", {}, effect));
  return h("div.trail", {}, h("p", {}, verdict, byline(`${path}:${line}`)), h("ol", {}, conditions.map(trailStep)));
}

/** @param {Decision} decision */
function explanation({ id, action, tool, matches, trail, note, remedy }) {
  return [
    h("pre", {}, action),
    note && h("p.notice", {}, h("span", {}, prose(note))),
    matches.map(({ then, message }) => h("p.lead", {}, badge(then), h("span", {}, prose(message)))),
    trail.length > 0 ? trail.map(guardTrail) : h("p.quiet", {}, "No guard fired, and none came close."),
    facts({ Decision: h("span.id", {}, id), Tool: tool, "To let it through": remedy && h("code", {}, remedy) }),
  ];
}

/**
 * @param {Decision} it
 * @param {boolean} team
 */
function decisionRow(it, team) {
  const rules = [...new Set(it.matches.map((match) => match.rule))].join(", ");
  const about = byline(rules, team && it.member, team && it.project, it.client);
  const summary = [badge(it.decision), h("span.grow", {}, h("span.id.clip", {}, it.action), about), moment(it.time)];
  return row(summary, async () => explanation(it));
}

/** @param {import("./api.js").Me} me */
export function decisionsView({ team }) {
  const fired = h("input", { type: "checkbox", change: () => list.reload() });
  const page = async (cursor) => {
    const { decisions, nextCursor } = await get("decisions", { fired: fired.checked, limit: DECISIONS_A_PAGE, cursor });
    return { rows: decisions.map((it) => decisionRow(it, team)), nextCursor };
  };
  const advice = team
    ? "Members send theirs once they have joined, with `agentrules install --remote URL`."
    : "`agentrules install` sets up your agents' hooks. Or try a command here.";
  const list = loaded(() => paged(page, empty(fired.checked ? "No guard has fired yet" : "No decisions yet", advice)));
  const filter = h("label.check", {}, fired, "Only where a guard fired");
  return [toolbar(list.reload, filter, h("button", {}, "Refresh")), list.element];
}

/** @param {import("./api.js").Me} me */
export function haltsView({ team }) {
  const halt = ({ id, conversation, rule, message }) => {
    const lift = async () => {
      await send("DELETE", `halts/${encodeURIComponent(id)}`);
      announce(team ? "Lifted. A member's halt ends at its next sync." : "Lifted.");
      await list.reload();
    };
    const about = byline(ruleLink(rule), `conversation ${conversation}`, `decision ${id}`);
    const button = taskButton("button", ["Lift", h("span.unseen", {}, ` halt ${id}`)], lift);
    return h("div.line", {}, badge("halt"), h("span.grow", {}, h("span", {}, prose(message)), about), button);
  };
  const list = loaded(async () => {
    const { halts } = await get("halts");
    if (halts.length > 0) return h("div.card.rows", {}, halts.map(halt));
    return empty("Nothing is halted", "When a guard with `then: halt` fires, its conversation waits here.");
  });
  return list.element;
}

/** @param {import("./api.js").Me} me */
export function tryView({ team }) {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  const command = h("input.id", { required: true, placeholder: "git push --force origin main", ...plain });
  const result = region(async () => {
    // Each try is a conversation of its own, so that a halt does not deny the next.
    const context = { session_id: `dashboard-${Date.now().toString(36)}` };
    const call = { tool: "shell", input: { command: command.value }, context };
    const { id, remedy } = await send("POST", "evaluate", call);
    const decision = { ...(await get(`decisions/${encodeURIComponent(id)}`)), remedy };
    announce(`The decision is ${decision.decision}`);
    return h("section.card.panel", {}, h("h2.lead", {}, "Decision ", badge(decision.decision)), explanation(decision));
  });
  const unknown = team && " On a server, facts such as the branch or a file's text are unknown.";
  return [
    toolbar(result.reload, field("Shell command", command), h("button.primary", {}, "Decide")),
    h("p.quiet", {}, "A try is logged like any other decision, so it shows among the hits and halts.", unknown),
    result.element,
  ];
}

// Decisions with their trails: the recent ones, those that halted a conversation, and one made to try a command.

import { get, send } from "./api.js";
import { announce, h } from "./dom.js";
import { loaded, paged, region, row } from "./region.js";
import { badge, byline, choice, confirmed, empty, facts, field, filters, moment, prose } from "./widgets.js";
import { ruleLink, taskButton, toolbar } from "./widgets.js";

/**
 * @typedef {{ depth: number, condition: string, result: string, saw: string }} Step
 * @typedef {{ rule: string, path: string, line: number, effect: string, result: string, conditions: Step[] }} Trail
 * @typedef {{ rule: string, then: string, message: string }} Match
 * @typedef {{ id: string, label: string, action: string, tool: string, client: string, time: string,
 *   matches: Match[], trail: Trail[], note?: string, remedy?: string, member?: string, project?: string }} Decision
 */

const DECISIONS_A_PAGE = 25;
const LABELS = ["pass", "observed", "approved", "warn", "ask", "deny", "halt"];
const VERDICTS = { true: "fired on", false: "came close on", unknown: "could not tell for" };

/** @param {Step} step */
function trailStep({ depth, condition, result, saw }) {
  const indents = Array.from({ length: depth }, () => h("i.indent"));
  const text = h("span", {}, h("span.id", {}, condition), saw && h("span.saw", {}, "saw ", h("span.id", {}, saw)));
  return h("li", {}, badge(result), indents, text);
}

/** @param {Trail} trail */
function guardTrail({ rule, path, line, effect, result, conditions }) {
  const verdict = h("span", {}, ruleLink(rule, path), ` ${VERDICTS[result]} `, h("code", {}, effect));
  return h("div.trail", {}, h("p", {}, verdict, byline(`${path}:${line}`)), h("ol", {}, conditions.map(trailStep)));
}

/** @param {Decision} decision */
function explanation({ id, action, tool, matches, trail, note, remedy }) {
  return [
    h("pre", {}, action),
    note && h("p.notice", {}, h("span", {}, prose(note))),
    matches.map(({ then, message }) => h("p.lead", {}, badge(then === "pass" ? "observed" : then), h("span", {}, prose(message)))),
    trail.length > 0 ? trail.map(guardTrail) : h("p.quiet", {}, "No guard fired, and none came close."),
    facts({ Decision: id && h("span.id", {}, id), Tool: tool, "To let it through": remedy && h("code", {}, remedy) }),
  ];
}

/**
 * @param {Decision} it
 * @param {boolean} team
 */
function decisionRow(it, team) {
  const fired = [...it.matches, ...it.trail.filter(({ result }) => result === "true")];
  const rules = [...new Set(fired.map(({ rule }) => rule))].join(", ");
  const about = byline(rules, team && it.member, team && it.project, it.client);
  const summary = [badge(it.label), h("span.grow", {}, h("span.id.clip.text", {}, it.action), about), moment(it.time)];
  return row(it.id, summary, async () => explanation(it));
}

/**
 * @param {import("./api.js").Me} me
 * @param {URLSearchParams} parameters
 */
export function decisionsView({ team }, parameters) {
  let extent = {};
  const advice = team
    ? "Members send theirs once they have joined, with `agentrules install --remote URL`."
    : "`agentrules install` sets up your agents' hooks.";
  const list = loaded(() => {
    const wanted = { query: parameters.get("query"), label: parameters.get("label"), fired: parameters.has("fired") };
    const page = async (cursor) => {
      const { decisions, nextCursor } = await get("decisions", { ...wanted, limit: DECISIONS_A_PAGE, cursor });
      return { rows: decisions.map((it) => decisionRow(it, team)), nextCursor };
    };
    const nothing = Object.values(wanted).some(Boolean)
      ? empty("No decision matches", "Try other words, or another outcome.")
      : empty("No decisions yet", advice);
    return paged(page, nothing, extent);
  }, ["decisions"]);
  const search = () => {
    extent = {};
    return list.reload();
  };
  const form = filters(parameters, search,
    field("Search", h("input", { name: "query", type: "search", placeholder: "a command, a rule or an id" })),
    field("Outcome", choice("label", LABELS)),
    h("label.check", {}, h("input", { name: "fired", type: "checkbox" }), "Only where a guard fired"));
  return [form, list.element];
}

/** @param {import("./api.js").Me} me */
export function haltsView({ team }) {
  const halt = ({ id, conversation, rule, message, action, evidence, time }) => {
    // A long command is cut, perhaps before the part that counts.
    const cause = evidence && !action.includes(evidence) && h("span.saw", {}, "fired on ", h("span.id", {}, evidence));
    const lift = async () => {
      const words = { question: "Lift this halt?", no: "Keep it", yes: "Lift it" };
      const effect = h("p.quiet", {}, `The conversation ${conversation} can then make calls again.`);
      if (!(await confirmed(words, h("pre", {}, action), cause, effect))) return;
      await send("DELETE", `halts/${encodeURIComponent(id)}`);
      announce(team ? "Lifted. A member's halt ends at its next sync." : "Lifted.");
      await list.reload();
    };
    const about = byline(time && moment(time), ruleLink(rule), `conversation ${conversation}`, `decision ${id}`);
    const text = h("span.grow", {}, h("span.id.text", {}, action), cause, h("span", {}, prose(message)), about);
    const button = taskButton("button", ["Lift", h("span.unseen", {}, ` halt ${id}`)], lift);
    return h("div.line", { "data-key": id }, badge("halt"), text, button);
  };
  const list = loaded(async () => {
    const { halts } = await get("halts");
    if (halts.length > 0) return h("div.card.rows", {}, halts.map(halt));
    return empty("Nothing is halted", "When a guard with `then: halt` fires, its conversation waits here.");
  }, ["decisions"]);
  return list.element;
}

/** @param {KeyboardEvent} event */
function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

/** @param {import("./api.js").Me} me */
export function tryView({ team }) {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false", keydown: submitOnEnter };
  const command = h("textarea.id", { required: true, rows: 3, placeholder: "git push --force origin main", ...plain });
  let tried;
  const result = region(async () => {
    if (!tried) return undefined;
    const decision = await send("POST", "preview", { tool: "shell", input: { command: tried } });
    announce(`The decision is ${decision.label}`);
    const heading = h("h2.lead", {}, "Decision ", badge(decision.label));
    return h("section.card.panel", {}, heading, explanation({ ...decision, id: undefined }));
  }, ["rules"]);
  const decide = () => {
    tried = command.value;
    return result.reload();
  };
  const unknown = team && " On a server, facts such as the branch or a file's text are unknown.";
  return [
    toolbar(decide, field("Shell command", command), h("button.primary", {}, "Decide")),
    h("p.quiet", {}, "Shift+Enter starts a new line. A try is not logged, halts nothing and uses up no approval.", unknown),
    result.element,
  ];
}

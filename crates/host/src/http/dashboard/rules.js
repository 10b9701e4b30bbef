// The rules: search, what applies to a file, and each rule's text and guards.

import { get } from "./api.js";
import { h } from "./dom.js";
import { badge, byline, counted, empty, facts, field, loaded, paged, prose, row, toolbar } from "./widgets.js";

/**
 * @typedef {{ event: string, then: string, message: string | null }} Guard
 * @typedef {{ id: string, path: string, source: string, activation: string, description: string | null,
 *   category: string | null, tags: string[], applyTo: string[], folder?: string, priority: number, guards?: Guard[],
 *   body?: string }} Rule
 */

const RULES_A_PAGE = 50;
const ACTIVATIONS = { always: "always applies", request: "on request", manual: "when named", guard: "only guards" };

/** @param {string} id */
function fetchRule(id) {
  return get(`rules/${encodeURIComponent(id)}`);
}

/** @param {Rule} rule */
function ruleInside({ body, guards = [], path, applyTo, folder, category, tags, priority }) {
  const guard = ({ event, then, message }) =>
    h("p.lead", {}, badge(then), h("span.grow", {}, h("span", {}, prose(message ?? "")), byline(`event: ${event}`)));
  return [
    body && h("div.text", {}, prose(body.replaceAll("\r\n", "\n"))),
    guards.length > 0 && [h("h2", {}, "Guards"), guards.map(guard)],
    facts({
      File: h("span.id", {}, path),
      "Applies to": applyTo.length > 0 && applyTo.map((glob) => [h("code", {}, glob), " "]),
      Folder: folder,
      Category: category,
      Tags: tags.join(", "),
      Priority: String(priority),
    }),
  ];
}

/** @param {Rule} rule */
function ruleRow(rule, open = false) {
  const when = ACTIVATIONS[rule.activation] ?? rule.applyTo.join(", ");
  const about = byline(rule.description && h("span.id", {}, rule.id), rule.source, when);
  const outcomes = [...new Set(rule.guards?.map((guard) => guard.then))];
  const summary = [h("span.grow", {}, h("strong.clip", {}, rule.description ?? rule.id), about), outcomes.map(badge)];
  return row(summary, async () => ruleInside(rule.body ? rule : await fetchRule(rule.id)), open);
}

/**
 * @param {import("./api.js").Me} _me
 * @param {URLSearchParams} parameters With `id`, that rule alone.
 */
export function rulesView(_me, parameters) {
  const id = parameters.get("id");
  if (id) {
    const one = loaded(async () => h("div.card.rows", {}, ruleRow(await fetchRule(id), true)));
    return [h("p", {}, h("a", { href: "#rules" }, "← All rules")), one.element];
  }
  const words = h("input", { type: "search", placeholder: "migrations" });
  const file = h("input.id", { type: "search", placeholder: "src/api/users.ts", spellcheck: "false" });
  const list = loaded(async () => {
    const filters = { query: words.value.trim(), files: file.value.trim() };
    let first;
    const page = async (cursor) => {
      const answer = await get("rules", { ...filters, guards: true, maxChars: 0, limit: RULES_A_PAGE, cursor });
      first ??= answer;
      return { rows: answer.rules.map((rule) => ruleRow(rule)), nextCursor: answer.nextCursor };
    };
    const nothing = filters.query || filters.files
      ? empty("No rule matches", "Try other words, or a path from the project's root.")
      : empty("No rules yet", "Add a Markdown file to `.agentrules/rules`.");
    const rows = await paged(page, nothing);
    return [first.total > 0 && byline(counted(first.total, "rule"), first.note), rows];
  });
  const fields = [field("Search", words), field("What applies to this file?", file)];
  return [toolbar(list.reload, fields, h("button.primary", {}, "Find")), list.element];
}

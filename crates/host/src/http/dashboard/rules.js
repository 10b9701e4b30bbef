// The rules: search, what applies to a file, and each rule's text and guards.

import { get } from "./api.js";
import { h } from "./dom.js";
import { markdown } from "./markdown.js";
import { loaded, paged, row } from "./region.js";
import { badge, byline, counted, empty, facts, field, filters, prose } from "./widgets.js";

/**
 * @typedef {{ event: string, then: string, message: string | null }} Guard
 * @typedef {{ outcome: string, observes: boolean, conditions?: string[] }} Effective
 * @typedef {{ run: string, on: string[], trusted: boolean }} Verify
 * @typedef {{ id: string, uri: string, path: string, source: string, activation: string, description: string | null,
 *   category: string | null, tags: string[], applyTo: string[], folder?: string, priority: number, guards?: Guard[],
 *   markdown?: import("./markdown.js").Part[], effective?: Effective[], body?: string, replaced?: boolean,
 *   verify?: Verify[] }} Rule
 */

const RULES_A_PAGE = 50;
const ACTIVATIONS = { always: "always applies", request: "on request", manual: "when named", guard: "only guards" };

/**
 * @param {string} id Or a URI.
 * @returns {Promise<Rule[]>}
 */
async function fetchRules(id) {
  return (await get("rule-details", { id })).rules;
}

/** @param {Effective} effective */
function effectiveLabel({ outcome, observes }) {
  if (outcome === "pass") return "off";
  return observes ? "observed" : outcome;
}

/**
 * @param {Guard} guard
 * @param {Effective} effective
 */
function guardCard({ event, then, message }, effective) {
  const { outcome, observes, conditions } = effective;
  const about = byline(
    `event: ${event}`,
    outcome !== then && `the file says ${then}, and the settings say ${outcome}`,
    observes && outcome !== "pass" && `it would ${outcome}, and is only logged`);
  const text = h("span.grow", {}, message && h("span", {}, prose(message)), about);
  return [h("p.lead", {}, badge(effectiveLabel(effective)), text), conditions.length > 0 && h("pre", {}, conditions.join("\n"))];
}

/** @param {Verify} verify */
function verifyCard({ run, on, trusted }) {
  return [byline(`on ${on.join(", ")}`, !trusted && prose("it runs only after `agentrules trust`")), h("pre", {}, run)];
}

/** @param {Rule} rule */
function ruleInside({ markdown: parts, body, replaced, guards = [], effective, verify, ...about }) {
  const { path, applyTo, folder, category, tags, priority } = about;
  return [
    replaced && h("p.notice.wary", {}, "A rule with the same id replaces this text. Its guards still apply."),
    parts.length > 0 && markdown(parts),
    // Rendering hides some of what an agent reads, such as a link's definition.
    body && h("details.aside", {}, h("summary", {}, "As the agent reads it"), h("pre", {}, body)),
    guards.length > 0 && [h("h2", {}, "Guards"), guards.map((guard, index) => guardCard(guard, effective[index]))],
    verify.length > 0 && [h("h2", {}, "Verified by"), verify.map(verifyCard)],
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

/**
 * One that comes with its details is open.
 * @param {Rule} rule
 * @param {Effective[]} effective
 */
function ruleRow(rule, effective = []) {
  const when = ACTIVATIONS[rule.activation] ?? rule.applyTo.join(", ");
  const about = byline(rule.description && h("span.id", {}, rule.id), rule.source, rule.folder, when);
  const labels = [...new Set(effective.map(effectiveLabel))];
  const summary = [h("span.grow", {}, h("strong.clip", {}, prose(rule.description ?? rule.id)), about), labels.map(badge)];
  const inside = async () => ruleInside(rule.markdown ? rule : (await fetchRules(rule.uri))[0]);
  return row(rule.uri, summary, inside, Boolean(rule.markdown));
}

/**
 * The rule in that file, or else all that have the id.
 * @param {string} id
 * @param {string | null} path
 */
function namedRules(id, path) {
  const place = loaded(async () => {
    const all = await fetchRules(id);
    const inFile = all.filter((rule) => rule.path === path);
    const rules = inFile.length > 0 ? inFile : all;
    return [
      rules.length > 1 && byline(`${rules.length} rules have this id`),
      h("div.card.rows", {}, rules.map((rule) => ruleRow(rule, rule.effective))),
    ];
  }, ["rules"]);
  return [h("p", {}, h("a", { href: "#rules" }, "← All rules")), place.element];
}

/**
 * @param {import("./api.js").Me} _me
 * @param {URLSearchParams} parameters
 */
export function rulesView(_me, parameters) {
  if (parameters.get("id")) return namedRules(parameters.get("id"), parameters.get("path"));
  let extent = {};
  const list = loaded(async () => {
    const wanted = { query: parameters.get("query"), files: parameters.get("files") };
    const reached = extent;
    const { outcomes } = await get("outcomes");
    let first;
    const page = async (cursor) => {
      const answer = await get("rules", { ...wanted, guards: true, maxChars: 0, limit: RULES_A_PAGE, cursor });
      first ??= answer;
      return { rows: answer.rules.map((rule) => ruleRow(rule, outcomes[rule.uri])), nextCursor: answer.nextCursor };
    };
    const nothing = wanted.query || wanted.files
      ? empty("No rule matches", "Try other words, or a path from the project's root.")
      : empty("No rules yet", "Add a Markdown file to `.agentrules/rules`.");
    const rows = await paged(page, nothing, reached);
    return [first.total > 0 && byline(counted(first.total, "rule"), first.note), rows];
  }, ["rules"]);
  const search = () => {
    extent = {};
    return list.reload();
  };
  const words = h("input", { name: "query", type: "search", placeholder: "migrations" });
  const file = h("input.id", { name: "files", type: "search", placeholder: "src/api/users.ts", spellcheck: "false" });
  return [filters(parameters, search, field("Search", words), field("What applies to this file?", file)), list.element];
}

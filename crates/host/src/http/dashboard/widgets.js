// The parts that several views share.

import { announce, byId, fill, h } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

const TONES = {
  pass: "good", on: "good", active: "good",
  warn: "wary", warning: "wary", unknown: "wary",
  ask: "note", info: "note", true: "note",
  deny: "bad", error: "bad", halt: "grave",
};

/** @param {string} word */
export function badge(word) {
  return h("span.badge", { class: Object.hasOwn(TONES, word) && TONES[word] }, word);
}

/**
 * Sets what stands between backticks as code.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** @param {string} time In RFC 3339. */
export function moment(time) {
  const text = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return h("time", { datetime: time, title: time }, text);
}

/** @param {string} id */
export function ruleLink(id) {
  return h("a.id", { href: `#rules?${new URLSearchParams({ id })}` }, id);
}

/**
 * A line of small facts, without the empty ones.
 * @param {...Child} parts
 */
export function byline(...parts) {
  return h("span.byline", {}, parts.filter(Boolean).map((part) => h("span", {}, part, " ")));
}

/** @param {Record<string, Child>} entries The empty ones are left out. */
export function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value);
  return h("dl", {}, known.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

/** @param {Record<string, number>} figures */
export function tiles(figures) {
  const tile = ([name, figure]) => h("p.card.tile", {}, h("span", {}, name), h("b", {}, figure.toLocaleString("en")));
  return h("div.tiles", {}, Object.entries(figures).map(tile));
}

/**
 * @param {string} title
 * @param {...Child} content
 */
export function panel(title, ...content) {
  return h("section.card.panel", {}, h("h2", {}, title), content);
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, body));
}

/**
 * @param {string} title
 * @param {string} advice
 */
export function empty(title, advice) {
  return h("div.empty", {}, h("strong", {}, title), h("p.quiet", {}, prose(advice)));
}

/**
 * @param {string} label
 * @param {Element} control
 */
export function field(label, control) {
  return h("label.field", {}, label, control);
}

/**
 * @param {() => void} submit
 * @param {...Child} controls
 */
export function toolbar(submit, ...controls) {
  const listener = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form.toolbar", { submit: listener }, controls);
}

/**
 * A place for what `load` gives, or for why it failed. Of loads that overlap, the latest counts.
 * @param {() => Promise<Child>} load
 * @returns {{ element: HTMLElement, reload: () => Promise<void> }}
 */
export function region(load) {
  const element = h("div.stack.region");
  let latest = 0;
  const failure = (error) =>
    h("div.notice.bad", { role: "alert" }, h("p", {}, prose(error.message)), h("button", { click: reload }, "Try again"));
  async function reload() {
    const turn = ++latest;
    element.setAttribute("aria-busy", "true");
    const content = await load().catch(failure);
    if (turn !== latest) return;
    const hadFocus = element.contains(document.activeElement);
    fill(element, content).removeAttribute("aria-busy");
    if (hadFocus) byId("title").focus();
  }
  return { element, reload };
}

/**
 * A region that loads at once.
 * @param {() => Promise<Child>} load
 */
export function loaded(load) {
  const place = region(load);
  void place.reload();
  return place;
}

/**
 * A button that runs its task once at a time, and shows a failure beside itself.
 * @param {string} selector
 * @param {Child} label
 * @param {() => Promise<void>} task
 */
export function taskButton(selector, label, task) {
  const fault = h("span.notice.bad", { role: "alert" });
  const button = h(selector, { click }, label);
  async function click() {
    // A button that is really disabled would lose the focus.
    if (button.hasAttribute("aria-disabled")) return;
    button.setAttribute("aria-disabled", "true");
    fill(fault);
    await task().catch((error) => fill(fault, error.message));
    button.removeAttribute("aria-disabled");
  }
  return h("div.actions", {}, button, fault);
}

/**
 * A row that opens, and makes its inside the first time that it does.
 * @param {Child} summary
 * @param {() => Promise<Child>} inside
 */
export function row(summary, inside, open = false) {
  const { element, reload } = region(inside);
  const details = h("details.row", { open }, h("summary", {}, summary), element);
  details.addEventListener("toggle", reload, { once: true });
  return details;
}

/**
 * Rows, with a button that adds the next page.
 * @param {(cursor?: string) => Promise<{ rows: HTMLElement[], nextCursor?: string }>} page
 * @param {HTMLElement} nothing
 */
export async function paged(page, nothing) {
  let { rows, nextCursor } = await page();
  announce(`Showing ${counted(rows.length, "result")}`);
  if (rows.length === 0) return nothing;
  const list = h("div.card.rows", {}, rows);
  const more = taskButton("button", "Show more", async () => {
    ({ rows, nextCursor } = await page(nextCursor));
    list.append(...rows);
    (rows[0] ?? list.lastElementChild).querySelector("summary").focus();
    if (!nextCursor) more.remove();
  });
  return [list, nextCursor && more];
}

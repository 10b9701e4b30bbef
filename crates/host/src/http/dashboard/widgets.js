// The parts that several views share.

import { byId, fill, h } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

const TONES = {
  pass: "good", on: "good", active: "good", approved: "note", observed: "wary",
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

/**
 * @param {string} id
 * @param {string} [path] Its file, which tells it from other rules with that id.
 */
export function ruleLink(id, path) {
  return h("a.id", { href: `#rules?${new URLSearchParams(path ? { id, path } : { id })}` }, id);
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
 * A form whose named controls are kept in the address, so that a reload or a link keeps them.
 * @param {URLSearchParams} parameters The view's. They change when the form is submitted.
 * @param {() => void} submit
 * @param {...Child} controls
 */
export function filters(parameters, submit, ...controls) {
  const form = toolbar(() => {
    const values = new FormData(form);
    for (const { name } of named) {
      const value = values.get(name)?.trim();
      if (value) parameters.set(name, value);
      else parameters.delete(name);
    }
    const [view] = location.hash.split("?");
    history.replaceState(history.state, "", parameters.size > 0 ? `${view}?${parameters}` : view);
    submit();
  }, controls, h("button.primary", {}, "Find"));
  const named = [...form.elements].filter((control) => control.name);
  for (const control of named) {
    if (control.type === "checkbox") control.checked = parameters.has(control.name);
    else control.value = parameters.get(control.name) ?? "";
    if (control.type !== "search") control.addEventListener("change", () => form.requestSubmit());
    else control.addEventListener("input", () => !control.value && parameters.has(control.name) && form.requestSubmit());
  }
  return form;
}

/**
 * @param {string} name
 * @param {string[]} values
 */
export function choice(name, values) {
  return h("select", { name }, h("option", { value: "" }, "any"), values.map((value) => h("option", {}, value)));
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
  async function click(event) {
    // A button that is really disabled would lose the focus.
    if (button.hasAttribute("aria-disabled") || event.detail > 1) return;
    button.setAttribute("aria-disabled", "true");
    fill(fault);
    await task().catch((error) => fill(fault, error.message));
    button.removeAttribute("aria-disabled");
  }
  return h("div.actions", {}, button, fault);
}

/**
 * Asks before something that cannot be taken back.
 * @param {{ question: string, no: string, yes: string }} words
 * @param {...Child} details
 * @returns {Promise<boolean>}
 */
export function confirmed({ question, no, yes }, ...details) {
  // The second half of the double click that opened it is no answer.
  const click = (event) => event.detail > 1 && event.preventDefault();
  const dialog = h("dialog.card", { "aria-labelledby": "question", click },
    h("form.stack", { method: "dialog" },
      h("h2", { id: "question" }, question),
      details,
      h("div.actions", {}, h("button", { autofocus: true }, no), h("button.danger", { value: "yes" }, yes))));
  byId("view").append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

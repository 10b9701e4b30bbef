// Parts of a view that load, and load again without losing the reader's place.

import { announce, byId, fill, h } from "./dom.js";
import { counted, prose, taskButton } from "./widgets.js";

/** @typedef {"rules" | "decisions"} Topic */

/** So many pages of new rows may push a list's last row down before it drops off. */
const SPARE_PAGES = 4;
/** @type {WeakMap<Element, { follows: Topic[], refresh: () => Promise<boolean> }>} */
const followers = new WeakMap();
/** @type {WeakMap<Element, () => Promise<void>>} For each row, what loads its inside, once. */
const insides = new WeakMap();

const keyed = (parent) => new Map([...parent.querySelectorAll("[data-key]")].map((it) => [it.dataset.key, it]));

/** The same for a control and for the one that replaces it. */
function identity(control) {
  return [control.closest("[data-key]")?.dataset.key, control.tagName, control.matches("summary") || control.textContent].join();
}

/** Opens in `next` the rows that are open in `element`. */
function openAlike(element, next) {
  const before = keyed(element);
  const rows = [...keyed(next)].filter(([, it]) => insides.has(it));
  for (const [key, it] of rows) it.open = before.get(key)?.open ?? it.open;
  for (const aside of next.querySelectorAll(".aside")) {
    const place = before.get(aside.closest("[data-key]")?.dataset.key) ?? element;
    aside.open = place.querySelector(".aside")?.open;
  }
  return Promise.all(rows.filter(([, it]) => it.open).map(([, it]) => insides.get(it)()));
}

/** Keeps the focus, and keeps the first open row on the screen where it is, or else the first row. */
function replaceContent(element, next) {
  const focus = element.contains(document.activeElement) && identity(document.activeElement);
  const top = (it) => it.getBoundingClientRect().top;
  const onScreen = [...keyed(element)].filter(([, it]) => it.getBoundingClientRect().bottom > 0 && top(it) < innerHeight);
  const [key, anchor] = onScreen.find(([, it]) => it.open) ?? ((scrollY > 0 && onScreen[0]) || []);
  const before = anchor && top(anchor);
  fill(element, [...next.childNodes]);
  const moved = keyed(element).get(key);
  if (moved) scrollBy(0, top(moved) - before);
  if (!focus) return;
  const control = [...element.querySelectorAll("a, button, summary")].find((it) => identity(it) === focus);
  (control ?? byId("title")).focus({ preventScroll: true });
}

/**
 * A place for what `load` gives, or for why it failed. Of loads that overlap, the latest counts.
 * @param {() => Promise<import("./dom.js").Child>} load
 * @param {Topic[]} follows It loads again when one of these changes.
 * @returns {{ element: HTMLElement, reload: () => Promise<void> }}
 */
export function region(load, follows = []) {
  const element = h("div.stack.region");
  let latest = 0;
  const failure = (error) =>
    h("div.notice.bad", { role: "alert" }, h("p", {}, prose(error.message)), h("button", { click: reload }, "Try again"));
  async function refresh() {
    const turn = ++latest;
    let fault;
    const next = h("div.stack.region", {}, await load().catch((error) => (fault = failure(error))));
    // A load that nobody asked for leaves what is being read, and says that it failed.
    if (fault && !element.hasAttribute("aria-busy")) {
      const shown = element.querySelector(":scope > .notice.bad");
      if (turn !== latest || fault.isEqualNode(shown)) return false;
      shown?.remove();
      element.prepend(fault);
      return false;
    }
    await openAlike(element, next);
    if (turn !== latest) return !fault;
    // A row may have been opened or closed meanwhile.
    void openAlike(element, next);
    element.removeAttribute("aria-busy");
    if (!element.isEqualNode(next)) replaceContent(element, next);
    return !fault;
  }
  async function reload() {
    element.setAttribute("aria-busy", "true");
    await refresh();
  }
  followers.set(element, { follows, refresh });
  return { element, reload };
}

/**
 * A region that loads at once.
 * @type {typeof region}
 */
export function loaded(load, follows) {
  const place = region(load, follows);
  void place.reload();
  return place;
}

/**
 * Brings the view up to date.
 * @param {Topic[]} topics Those that may have changed.
 * @returns {Promise<boolean>} Whether all of it loaded.
 */
export async function refreshView(topics) {
  const regions = [...byId("view").querySelectorAll(".region")].map((element) => followers.get(element));
  const due = regions.filter((it) => it.follows.some((topic) => topics.includes(topic)));
  return (await Promise.all(due.map((it) => it.refresh()))).every(Boolean);
}

/**
 * A row that opens, and makes its inside the first time that it does.
 * @param {string} key What it is known by when its list loads again.
 * @param {import("./dom.js").Child} summary
 * @param {() => Promise<import("./dom.js").Child>} inside
 */
export function row(key, summary, inside, open = false) {
  const { element, reload } = region(inside);
  let loading;
  const toggle = () => (loading ??= reload());
  const details = h("details.row", { "data-key": key, open, toggle }, h("summary", {}, summary), element);
  insides.set(details, toggle);
  return details;
}

/**
 * Rows, with a button that adds the next page.
 * @param {(cursor?: string) => Promise<{ rows: HTMLElement[], nextCursor?: string }>} page
 * @param {HTMLElement} nothing
 * @param {{ pages?: number, last?: string }} extent How far the reader has gone. It is empty for a new search.
 */
export async function paged(page, nothing, extent) {
  const list = h("div.card.rows");
  let cursor;
  let pages = 0;
  const addPage = async () => {
    const { rows, nextCursor } = await page(cursor);
    list.append(...rows);
    cursor = nextCursor;
    pages++;
    return rows;
  };
  const remember = () => Object.assign(extent, { pages, last: list.lastElementChild?.dataset.key });
  const isShort = () => extent.last && !keyed(list).has(extent.last) && pages < extent.pages + SPARE_PAGES;
  do await addPage();
  while (cursor && isShort());
  if (!extent.pages) {
    remember();
    announce(`Showing ${counted(list.children.length, "result")}`);
  }
  if (list.children.length === 0 && !cursor) return nothing;
  const more = taskButton("button", "Show more", async () => {
    const rows = await addPage();
    remember();
    (rows[0] ?? list.lastElementChild)?.querySelector("summary").focus();
    if (!cursor) more.remove();
  });
  return [list, cursor && more];
}

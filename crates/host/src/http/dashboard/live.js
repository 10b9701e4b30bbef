// Asks the server whether anything has changed, and brings the view up to date.

import { get } from "./api.js";
import { byId, fill } from "./dom.js";
import { refreshView } from "./region.js";

const POLL_MS = 2000;
const PATIENCE_MS = 10_000;
const OFFLINE = "The server does not answer, so this may be out of date.";
const BROKEN = "The settings have an error, so some of them are not in force. Diagnostics names it.";

/**
 * Resolves once it knows the present state, so that what is loaded after that misses no change.
 * @param {() => boolean} isWanted It ends when this turns false.
 */
export async function watch(isWanted) {
  let seen;
  const look = async () => {
    const now = await get("revision", {}, AbortSignal.timeout(PATIENCE_MS)).catch(() => undefined);
    if (!isWanted()) return;
    const state = now ? (now.brokenSettings ? BROKEN : "") : OFFLINE;
    if (byId("stale").textContent !== state) fill(byId("stale"), state);
    // A new load would take the selection away.
    if (!getSelection().isCollapsed) return;
    const changed = Object.keys(now ?? {}).filter((topic) => now[topic] !== seen?.[topic]);
    seen = (await refreshView(changed)) ? now : undefined;
  };
  const tick = async () => {
    if (!isWanted()) return;
    if (!document.hidden && !document.querySelector("dialog")) await look();
    setTimeout(tick, POLL_MS);
  };
  await look();
  setTimeout(tick, POLL_MS);
}

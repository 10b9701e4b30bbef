// The token, and the requests made with it. `v1/openapi.json` describes the answers.

/** @typedef {{ name: string, role: "public" | "reader" | "agent" | "admin", version: string, team: boolean }} Me */

/** Servers behind one proxy share an origin, and must not get each other's tokens. */
const TOKEN_KEY = `agentrules.token:${location.pathname}`;

/** Emits `refused` when the server does not take the token. */
export const session = Object.assign(new EventTarget(), {
  token: () => sessionStorage.getItem(TOKEN_KEY),
  /** @param {string} token */
  keep: (token) => sessionStorage.setItem(TOKEN_KEY, token),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
});

/**
 * @param {string} method
 * @param {string} path Under `v1/`, which is relative so that a proxy may add a prefix.
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function send(method, path, body, signal) {
  const token = session.token();
  const headers = { ...(token && { authorization: `Bearer ${token}` }), "content-type": "application/json" };
  const response = await fetch(`v1/${path}`, { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new Error("The server does not answer. Check that it is running, and try again.");
  });
  if (response.status === 401 && token === session.token()) session.dispatchEvent(new Event("refused"));
  const answer = await response.json().catch(() => undefined);
  if (response.ok && answer) return answer;
  const cause = answer?.error ?? "that is not an answer of agentrules; check the proxy in front of it";
  throw new Error(`The server answered ${response.status}: ${cause}`);
}

/**
 * @param {string} path
 * @param {Record<string, string | number | boolean | undefined>} [query] An empty value is left out.
 * @param {AbortSignal} [signal]
 */
export function get(path, query = {}, signal) {
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value || value === 0)));
  return send("GET", search ? `${path}?${search}` : path, undefined, signal);
}

// Walks through the dashboard by keyboard. `tests/e2e/dashboard.rs` seeds and starts a server, names the walk, and
// gives the address and the tokens as JSON in `PLAN`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { launch, tabTo } from "./browser.js";

const plan = JSON.parse(process.env.PLAN);
const { browser, page, faults } = await launch(plan.url);
// Turns a hang into a failure. Playwright ends the browser on exit.
setTimeout(() => assert.fail("the walk did not end"), 300_000).unref();
const view = page.locator("#view");

const button = (name) => page.getByRole("button", { name });
const rows = () => view.locator(".row > summary");
const settled = () => page.locator("[aria-busy]").first().waitFor({ state: "detached" });
const sees = (text) => page.locator("main:visible").getByText(text).filter({ visible: true }).first().waitFor();

async function press(target, key = "Enter") {
  await tabTo(target);
  await page.keyboard.press(key);
  await settled();
}

async function enter(label, text) {
  const input = page.getByLabel(label, { exact: true });
  await tabTo(input);
  await input.fill(text);
  await page.keyboard.press("Enter");
  await settled();
}

async function arrived(name) {
  await page.getByRole("heading", { name, level: 1 }).waitFor();
  await settled();
}

async function visit(name) {
  await press(page.getByRole("navigation").getByRole("link", { name }));
  await arrived(name);
  assert.deepEqual(await view.getByRole("alert").allTextContents(), []);
}

/** Opens the first row with this text, and gives its inside. */
async function open(hasText) {
  const summary = rows().filter({ hasText }).first();
  await press(summary);
  const inside = summary.locator("+ .region");
  await inside.locator("dl").waitFor();
  return inside;
}

async function showsMarkupAsText(place) {
  assert.ok((await place.textContent()).includes(plan.markup));
  assert.equal(await view.locator("img, script, b").count(), 0);
}

/** Takes it in light and in dark, and checks that it fits a narrow window. */
async function photograph(name) {
  const save = (variant) => page.screenshot({ path: join(plan.screenshots, `${name}-${variant}.png`) });
  const wide = page.viewportSize();
  await save("light");
  await page.emulateMedia({ colorScheme: "dark" });
  await save("dark");
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize({ width: 375, height: 900 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is too wide`);
  await save("narrow");
  await page.setViewportSize(wide);
}

/** The browser logs each failed request; these are the ones that a step has caused on purpose. */
function excuse(pattern) {
  faults.splice(0, faults.length, ...faults.filter((fault) => !pattern.test(fault)));
}

const stored = () => page.evaluate(() => [Object.values(sessionStorage), localStorage.length, document.cookie]);

async function admin() {
  await enter("Token", plan.admin);
  await arrived("Activity");
  assert.deepEqual(await stored(), [[plan.admin], 0, ""]);
  await page.getByRole("img", { name: /\d+ hits in 30 days/ }).waitFor();
  await photograph("activity");
  await press(view.getByText("Show as a table"));
  assert.equal(await view.locator(".aside tbody tr").count(), 30);
  await press(view.locator(".chips").getByRole("link", { name: "safety/disk" }));
  await sees("presets/safety/disk.md");

  await visit("Decisions");
  assert.equal(await rows().count(), 25);
  const decision = await open("onerror");
  await showsMarkupAsText(decision);
  assert.match(await decision.textContent(), /U\+202Etxt.*command: npm install/s);
  assert.ok(!(await view.textContent()).includes("\u202e"));
  await photograph("decisions");
  assert.ok((await rows().filter({ hasText: "pnpm test" }).count()) > 0);
  await press(page.getByLabel("Only where a guard fired"), "Space");
  await press(button("Show more"));
  await rows().nth(49).waitFor();
  assert.equal(await rows().filter({ hasText: "pnpm test" }).count(), 0);

  await visit("Halts");
  await sees("Only the pipeline deploys.");
  await photograph("halts");
  await press(button("Lift"));
  await sees("Nothing is halted");

  await visit("Rules");
  await showsMarkupAsText(await open("Escape"));
  assert.match(await (await open("Use pnpm")).textContent(), /second lock file.*deny.*This project uses pnpm/s);
  await photograph("rules");
  await enter("What applies to this file?", "db/2031/refunds.sql");
  await sees("Keep migrations reversible");
  await enter("What applies to this file?", "README.md");
  assert.equal(await rows().filter({ hasText: "migrations" }).count(), 0);
  await enter("What applies to this file?", "");
  await enter("Search", "reversible");
  assert.equal(await rows().count(), 1);

  await visit("Try a command");
  await enter("Shell command", "git push --force origin main");
  await sees("command: git push --dry-run");
  await photograph("try");

  await visit("Memory");
  assert.match(await (await open("in cents")).textContent(), /History.*stored as floats/s);
  await photograph("memory");
  await enter("Search", "refunds");
  await sees("due 2031-03-01");
  await enter("Search", "");
  await page.getByLabel("Kind").selectOption("log");
  await settled();
  assert.equal(await rows().count(), 1);
  await open("Saw");
  await showsMarkupAsText(rows().first());
  await press(button("Delete…"));
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
  assert.equal(await rows().count(), 1);
  await press(button("Delete…"));
  await press(button("Delete for good"));
  await sees("No memory matches");

  await visit("Diagnostics");
  await sees("aplyTo");
  await photograph("diagnostics");
}

async function roles() {
  const views = () => page.getByRole("navigation").getByRole("link").allTextContents();
  await photograph("sign-in");
  await enter("Token", "wrong");
  await sees("does not take this token");

  await enter("Token", plan.admin);
  await sees("No guard fired in the last 30 days");
  await visit("Decisions");
  await sees("No decisions yet");
  await page.context().setOffline(true);
  await press(button("Refresh"));
  await sees("The server does not answer");
  await page.context().setOffline(false);
  await press(button("Try again"));
  await sees("No decisions yet");
  await press(button("Sign out"));
  assert.deepEqual(await stored(), [[], 0, ""]);
  assert.equal(await view.textContent(), "");

  await enter("Token", plan.agent);
  await arrived("Rules");
  assert.deepEqual(await views(), ["Rules", "Try a command", "Memory", "Diagnostics"]);
  await visit("Try a command");
  await enter("Shell command", "ls");
  await sees("No guard fired");
  await visit("Memory");
  await sees("Nothing is remembered yet");
  await press(button("Sign out"));

  await enter("Token", plan.reader);
  await arrived("Rules");
  assert.deepEqual(await views(), ["Rules", "Diagnostics"]);
  execFileSync(plan.binary, ["token", "revoke", "reader"]);
  await press(button("Find"));
  await sees("does not take this token");
  assert.deepEqual(await stored(), [[], 0, ""]);
  excuse(/status of 401|ERR_INTERNET_DISCONNECTED/);
}

async function local() {
  await arrived("Activity");
  assert.equal(new URL(page.url()).hash, "");
  await page.reload();
  await page.getByRole("img", { name: /6 hits in 30 days/ }).waitFor();
  await visit("Decisions");
  assert.match(await (await open("left-pad")).textContent(), /agentrules approve/);
  await visit("Rules");
  await showsMarkupAsText(await open("Escape"));
  await visit("Memory");
  await open("Saw");
  await showsMarkupAsText(rows().first());

  await visit("Try a command");
  await enter("Shell command", "fly deploy");
  await page.getByRole("heading", { name: "Decision halt" }).waitFor();
  await enter("Shell command", `echo '${plan.markup}'`);
  await page.getByRole("heading", { name: "Decision pass" }).waitFor();
  await showsMarkupAsText(view);
  await visit("Halts");
  await press(button("Lift"));
  await sees("Nothing is halted");
  await visit("Diagnostics");
  await sees("Features");
}

try {
  await { admin, roles, local }[process.argv[2]]();
  assert.deepEqual(faults, []);
  console.log("ok");
} catch (error) {
  console.error(faults, await page.locator("body").innerText());
  throw error;
} finally {
  await browser.close();
}

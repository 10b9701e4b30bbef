// One task each, on a person's own dashboard. The project is the working directory.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { agentrules, arrived, badges, button, decide, enter, excuse, open, page, photograph, plan } from "./visitor.js";
import { press, rows, sees, settled, showsMarkupAsText, view, visit } from "./visitor.js";

const CONFIG = join(process.env.HOME, ".agentrules/config.yaml");

const decided = (label) => page.getByRole("heading", { name: `Decision ${label}` }).waitFor();
const rowWith = (hasText) => rows().filter({ hasText }).first();
const topOf = (target) => target.evaluate((element) => Math.round(element.getBoundingClientRect().top));

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function guardFile(description, command, more = "then: deny") {
  return `---\ndescription: ${description}\nguard: {when: {command: ${command}}, ${more}}\n---\nAbout ${command}.\n`;
}

export async function sharedId() {
  write("web/.agentrules/rules/use-pnpm.md", guardFile("No yarn on the web", "yarn add"));
  decide("cd web && yarn add left-pad");
  await visit("Rules");
  await sees("No yarn on the web");
  assert.match(await (await open("No yarn on the web")).textContent(), /About yarn add/);
  assert.match(await (await open("Use pnpm")).textContent(), /second lock file/);
  await visit("Activity");
  await press(view.getByRole("link", { name: "use-pnpm" }));
  await sees("2 rules have this id");
  await visit("Decisions");
  await press((await open("yarn add")).locator(".trail", { hasText: "fired on" }).getByRole("link"));
  await sees("About yarn add");
  assert.equal(await rows().count(), 1);
}

export async function severalLines() {
  const command = "echo ready\nnpm install left-pad";
  assert.equal(agentrules("eval", command).decision, "deny");
  await visit("Try a command");
  await page.getByLabel("Shell command").focus();
  await page.keyboard.insertText(command);
  await press(button("Decide"));
  await decided("deny");
}

export async function tryLeavesNoTrace() {
  agentrules("approve", decide("npm install once").id);
  const log = agentrules("log");
  await visit("Try a command");
  await enter("Shell command", "npm install once");
  await decided("approved");
  await enter("Shell command", "fly deploy");
  await decided("halt");
  assert.doesNotMatch(await view.textContent(), /agentrules (approve|resume)/);
  assert.equal(agentrules("status").halts, 0);
  assert.deepEqual(agentrules("log"), log);
  assert.deepEqual([decide("npm install once").decision, decide("npm install once").decision], ["pass", "deny"]);
}

export async function liftOne() {
  for (const conversation of ["one", "two"]) decide("fly deploy", conversation);
  await visit("Halts");
  await button("Lift halt").first().dblclick();
  await button("Keep it").click();
  await page.locator("dialog").waitFor({ state: "detached" });
  assert.equal(agentrules("status").halts, 2);
  await button("Lift halt").first().dblclick();
  await button("Lift it").dblclick();
  await view.locator(".line").nth(1).waitFor({ state: "detached" });
  assert.equal(await page.locator("dialog").count(), 0);
  assert.equal(agentrules("status").halts, 1);
}

export async function findDecision() {
  await visit("Decisions");
  await enter("Search", "PACKAGE-007");
  assert.equal(await rows().count(), 1);
  await enter("Search", "package");
  await page.getByLabel("Outcome").selectOption("deny");
  await settled();
  await button("Show more").click();
  await rows().nth(49).waitFor();
  assert.deepEqual(new Set(await badges(rows())), new Set(["deny"]));

  const chosen = rowWith("package-121");
  await chosen.click();
  const link = chosen.locator("+ .region").getByRole("link", { name: "use-pnpm" });
  await link.focus();
  const top = await topOf(chosen);
  await page.keyboard.press("Enter");
  await sees("second lock file");
  await page.goBack();
  await arrived("Decisions");
  assert.equal(await topOf(chosen), top);
  assert.ok(await link.evaluate((element) => element === document.activeElement));

  decide("npm install package-new");
  await rowWith("package-new").waitFor();
  assert.ok(Math.abs((await topOf(chosen)) - top) <= 1);
  assert.ok(await link.evaluate((element) => element === document.activeElement));

  await page.reload();
  await arrived("Decisions");
  assert.equal(await page.getByLabel("Search").inputValue(), "package");
  assert.equal(await page.getByLabel("Outcome").inputValue(), "deny");
  await page.getByLabel("Search").clear();
  await page.waitForURL((address) => !address.hash.includes("query"));
}

export async function approvedAndObserved() {
  write(".agentrules/rules/watch.md", guardFile("Watch make", "make", "mode: observe"));
  decide("make all");
  agentrules("approve", decide("npm install once").id);
  decide("npm install once");
  await visit("Decisions");
  assert.deepEqual((await badges(rows())).slice(0, 3), ["approved", "deny", "observed"]);
  assert.match(await rows().first().textContent(), /use-pnpm/);
  await photograph("labels");
  write(CONFIG, "agentrules: {guard: {mode: observe}}");
  decide("npm install later");
  await page.getByLabel("Outcome").selectOption("observed");
  await settled();
  assert.deepEqual(await badges(rows()), ["observed", "observed"]);
}

export async function readRule() {
  const body = [
    "# Why", "Use `pnpm`, **always**.", "- first\n- second", "```sh\npnpm add\n  x\n```", "| a | b |\n|-|-|\n| 1 | 2 |",
    `Inline ${plan.markup}`, "<script>alert(1)</script>", "Turned \u202e round", "[unseen]: https://example.com/b",
    "[manual](https://example.com/a) [trap](javascript:alert(1)) ![picture](https://example.com/a.png)",
  ];
  write(".agentrules/rules/long.md", guardFile("A long rule", "yarn add") + body.join("\n\n"));
  write(CONFIG, "agentrules: {guard: {outcomes: {long: warn}}}");
  await visit("Rules");
  const rule = await open("A long rule");
  const texts = (selector) => rule.locator(`.markdown ${selector}`).allTextContents();
  assert.deepEqual(await Promise.all(["h2", "code", "strong", "li", "td", "a"].map(texts)), [
    ["Why"], ["pnpm"], ["always"], ["first", "second"], ["a", "b", "1", "2"], ["manual"],
  ]);
  assert.deepEqual(await texts("pre"), ["pnpm add\n  x\n", "<script>alert(1)</script>\n"]);
  await showsMarkupAsText(rule);
  assert.match(await rule.textContent(), /U\+202E.*the file says deny, and the settings say warn.*command: yarn add/s);
  assert.deepEqual([await badges(rule), await badges(rowWith("A long rule"))], [["warn"], ["warn"]]);
  await press(rule.getByText("As the agent reads it"));
  await sees("[unseen]: https://example.com/b");
  await photograph("rule");
}

export async function followsChanges() {
  await visit("Rules");
  const rule = await open("Use pnpm");
  write(CONFIG, "agentrules: {guard: {outcomes: {use-pnpm: ask}}}");
  await rule.getByText("the settings say ask").waitFor();
  write("services/api/AGENTS.md", "---\ndescription: A nested rule\n---\nBe brief.\n");
  await sees("A nested rule");
  write(".agentrules/rules/use-pnpm.md", guardFile("Use pnpm", "bun add"));
  await rule.locator(".markdown").getByText("About bun add").waitFor();
  await visit("Diagnostics");
  write(CONFIG, "agentrules: {guard: {mode: sometimes}}");
  await sees("guard.mode takes");
  await sees("The settings have an error");
  write(CONFIG, "agentrules: {guard: {mode: enforce}}");
  await view.getByText("guard.mode takes").waitFor({ state: "detached" });
  await visit("Halts");
  decide("fly deploy");
  await sees("Only the pipeline deploys.");
  await page.context().setOffline(true);
  await sees("may be out of date");
  await page.context().setOffline(false);
  await page.locator("#stale").waitFor({ state: "hidden" });
  excuse(/ERR_INTERNET_DISCONNECTED/);
}

export async function failedRefresh() {
  decide("npm install first");
  await visit("Decisions");
  await open("npm install first");
  await page.route("**/v1/decisions?*", (route) => route.abort());
  decide("npm install second");
  await view.getByRole("alert").waitFor();
  await sees("fired on");
  await page.unroute("**/v1/decisions?*");
  await sees("npm install second");
  await sees("fired on");
  assert.equal(await view.getByRole("alert").count(), 0);
  excuse(/ERR_FAILED/);
}

export async function tryFollows() {
  await visit("Try a command");
  await enter("Shell command", "yarn add left-pad");
  await decided("pass");
  write(".agentrules/rules/yarn.md", guardFile("No yarn", "yarn add"));
  await decided("deny");
}

export async function replacedAndVerified() {
  write(join(process.env.HOME, ".agentrules/rules/migrations.md"), "---\ndescription: My own\n---\nMine.\n");
  write(".agentrules/rules/lint.md", "---\ndescription: Lint it\nverify: {run: make lint, on: commit}\n---\nLint.\n");
  await visit("Rules");
  await sees("Lint it");
  assert.match(await (await open("Lint it")).textContent(), /on commit.*only after agentrules trust.*make lint/s);
  await page.evaluate(() => (location.hash = "#rules?id=migrations"));
  await view.locator(".row", { hasText: "My own" }).getByText("replaces this text").waitFor();
  assert.equal(await view.getByText("replaces this text").count(), 1);
}

async function assertReadable(name) {
  const faulty = await view.locator(".clip, .grow").evaluateAll((all) =>
    all.filter((it) => it.scrollHeight > it.clientHeight + 1 || it.clientWidth < 240).map((it) => it.textContent));
  assert.deepEqual(faulty, [], `cut or squeezed in ${name}`);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is too wide`);
}

export async function narrow() {
  const title = "Keep every migration reversible, name it for what it does, and never edit one that has been released";
  write(".agentrules/rules/wordy.md", guardFile(title, "rake db"));
  decide(`fly deploy ${"--a-long-flag ".repeat(12)}`);
  await page.setViewportSize({ width: 390, height: 844 });
  await visit("Rules");
  await sees(title);
  for (const name of ["Rules", "Activity", "Decisions", "Results", "Diagnostics", "Halts"]) {
    await visit(name);
    await assertReadable(name);
  }
  await page.route("**/v1/halts/*", (route) => route.abort());
  await press(button("Lift"));
  await press(button("Lift it"));
  await view.getByRole("alert").getByText("does not answer").waitFor();
  await assertReadable("a halt with an error");
  await photograph("error");
  excuse(/ERR_FAILED/);
}

export async function haltDetails() {
  const { id } = decide("cd web && fly deploy --now");
  await visit("Halts");
  await sees("cd web && fly deploy --now");
  assert.equal(await view.locator("time").getAttribute("datetime"), agentrules("explain", id).time);
  decide(`echo ${"word ".repeat(100)}&& fly deploy --late`, "two");
  await view.locator(".line").first().getByText("fly deploy --late").waitFor();
}

export async function results() {
  await visit("Results");
  assert.match(await view.locator(".line", { hasText: "use-pnpm" }).textContent(), /2 fired 1 complied/);
  await view.locator(".panel", { hasText: "Never delivered or fired" }).getByRole("link", { name: "no-deploy" }).waitFor();
  await photograph("results");
  decide("npm install more");
  await sees("3 fired");
}

export async function proposals() {
  await visit("Proposals");
  await sees("Nothing to propose");
  write("AGENTS.md", "- Never run `make release`.\n- Never run `rake wipe`.\n");
  await rowWith("make release").waitFor();
  decide("make release");
  await press(page.getByLabel("Try them on"), "Space");
  await rowWith(/would have fired|no history/).waitFor();
  const path = await (await open("rake wipe")).locator("dd").first().textContent();
  await photograph("proposals");
  await press(button("Only observe"));
  await sees(`Saved ${path}`);
  assert.match(readFileSync(path, "utf8"), /mode: observe/);
  await open("make release");
  await press(button("Enforce"));
  await sees("Nothing to propose");
  assert.deepEqual([decide("make release").decision, decide("rake wipe").decision], ["deny", "pass"]);
}

export async function checkpoints() {
  await visit("Checkpoints");
  const checkpoint = await open("./script");
  assert.deepEqual(await checkpoint.locator("del, ins").allTextContents(), ["-lost\n", `+${plan.markup}\n`]);
  await showsMarkupAsText(checkpoint);
  await sees(`agentrules undo --to ${agentrules("undo", "--list").checkpoints[0].id}`);
  await photograph("checkpoints");
  assert.equal(readFileSync("notes.txt", "utf8"), "kept\nlost\n");
}

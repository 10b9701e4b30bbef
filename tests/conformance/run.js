// run.js SUITE ARGUMENT...: one scenario against the server at SERVER_URL, whose checks it prints as JSON.
// The suite cannot send a token, so a proxy on loopback adds SERVER_TOKEN, and changes nothing else.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdtempSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";

const [suite, ...scenario] = process.argv.slice(2);
const { SERVER_URL, SERVER_TOKEN } = process.env;

const proxy = createServer((asked, answer) => {
  const headers = [...asked.rawHeaders, "Authorization", `Bearer ${SERVER_TOKEN}`];
  const onward = request(`${SERVER_URL}/mcp`, { method: asked.method, headers, agent: false }, (reply) => {
    answer.writeHead(reply.statusCode, reply.rawHeaders).flushHeaders();
    reply.pipe(answer);
  });
  onward.on("error", () => answer.destroy());
  answer.on("close", () => onward.destroy());
  asked.pipe(onward);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");

const results = mkdtempSync("results-");
const program = join(import.meta.dirname, "node_modules", suite, "dist/index.js");
const url = `http://127.0.0.1:${proxy.address().port}/mcp`;
const words = [program, "server", "--url", url, "--output-dir", results, ...scenario];
await once(spawn(process.execPath, words, { stdio: ["ignore", 2, 2] }), "exit");
proxy.close().closeAllConnections();

const [checks] = globSync(`${results}/*/checks.json`);
process.stdout.write(readFileSync(checks));

//! The dashboard: what its page gives away, and walks through it in a real Chromium.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::harness::http::Http;
use crate::harness::{BINARY, Sandbox, assert_mentions, repository, text};

const MARKUP: &str = "<img src=x onerror=alert(1)></script><b>bold</b>";

const RULES: &[(&str, &str)] = &[
    (
        ".agentrules/rules/use-pnpm.md",
        "---\ndescription: Use pnpm\nguard:\n  when:\n    command: npm install|i|add\n  then: deny\n  \
         message: This project uses pnpm. Run `pnpm add`.\n---\nA second lock file would drift from `pnpm-lock.yaml`.\n",
    ),
    (
        ".agentrules/rules/no-deploy.md",
        "---\ndescription: Leave releases to the pipeline\nguard:\n  when:\n    command: fly deploy\n  then: halt\n  \
         message: Only the pipeline deploys.\n---\nA release needs a review.\n",
    ),
    (
        ".agentrules/rules/migrations.md",
        "---\ndescription: Keep migrations reversible\napplyTo: db/**/*.sql\ntags: [database]\n---\nWrite the way down too.\n",
    ),
    (
        ".agentrules/rules/handlers.md",
        "---\ndescription: Validate input at the edge\naplyTo: api/**\n---\nParse once.\n",
    ),
];

/// Decided on and never run, each with how often it comes up in a team's history.
const COMMANDS: &[(&str, usize)] = &[
    ("pnpm test", 6),
    ("cd web && npm install left-pad", 7),
    ("git push --force origin main", 5),
    ("git reset --hard HEAD~1", 4),
    ("cat .env", 3),
    ("git commit --no-verify -m wip", 2),
    ("terraform destroy", 1),
];

/// A project with markup in a rule, and with a decision on each command in its log.
fn project() -> Sandbox {
    let sandbox = Sandbox::with(RULES);
    sandbox.write(".agentrules/rules/markup.md", format!("---\ndescription: Escape {MARKUP}\n---\nBody {MARKUP}\n"));
    for (command, _) in COMMANDS {
        sandbox.json(&["eval", command]);
    }
    sandbox
}

/// Reports the decisions in the log many times over, spread unevenly across the last 30 days.
fn report_history(sandbox: &Sandbox, server: &Http, token: &str) {
    let files = fs::read_dir(sandbox.path("~/.agentrules/data/log")).unwrap().map(|file| file.unwrap().path());
    let log: String = files.filter_map(|file| fs::read_to_string(file).ok()).collect();
    let records: Vec<Value> = log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let mut decisions = Vec::new();
    for (rank, (command, weight)) in COMMANDS.iter().enumerate() {
        let record = records.iter().find(|record| record["summary"] == *command).unwrap();
        for day in 0..30 {
            let pace = if matches!(day % 7, 5 | 6) { 1 } else { 3 + (day * day + day * rank + rank * 5) % 7 };
            for _ in 0..(weight * pace + day % 5) / 8 {
                let age = (day * 86_400 + decisions.len() * 37 % 900) as u64 * 1000;
                let mut copy = record.clone();
                copy["id"] = json!(format!("{:010x}", decisions.len()));
                copy["time"] = json!(record["time"].as_u64().unwrap() - age);
                copy["repository"] = json!("shop");
                decisions.push(copy);
            }
        }
    }
    server.send("POST", "/v1/decisions", token, json!({ "decisions": decisions })).is(200);
}

/// A running `agentrules dashboard`.
struct Local {
    process: Child,
    /// With the token.
    address: String,
}

impl Local {
    fn start(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.command(&["dashboard", "--no-open"]);
        let mut process = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let stdout = BufReader::new(process.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || sender.send(stdout.lines().next()));
        let mut local = Self { process, address: String::new() };
        local.address = lines.recv_timeout(Duration::from_secs(30)).unwrap().expect("it did not start").unwrap();
        local
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// A walk whose plan has this folder takes screenshots, and checks the accessibility of each.
fn screenshots() -> String {
    format!("{}/dashboard", env!("CARGO_TARGET_TMPDIR"))
}

#[track_caller]
fn walk(sandbox: &Sandbox, name: &str, mut plan: Value) {
    plan["markup"] = json!(MARKUP);
    plan["binary"] = json!(BINARY);
    // On a busy machine a walk outlasts the patience of `Run`, so it keeps its own time.
    let mut node = sandbox.program("node");
    let output =
        node.arg(repository("tests/browser/walk.js")).arg(name).env("PLAN", plan.to_string()).output().unwrap();
    assert!(output.status.success() && output.stdout == b"ok\n", "{}", String::from_utf8_lossy(&output.stderr));
}

#[track_caller]
fn walk_own(sandbox: &Sandbox, name: &str) {
    let local = Local::start(sandbox);
    walk(sandbox, name, json!({"url": local.address, "screenshots": screenshots()}));
}

#[test]
fn a_teams_server_has_no_route_that_reads_the_machines_files() {
    let sandbox = Sandbox::with(RULES);
    let admin = sandbox.token("lead", "admin");
    let server = sandbox.serve_http(&[]);
    for path in ["/v1/stats", "/v1/suggestions", "/v1/checkpoints", "/v1/checkpoints/a"] {
        assert_mentions(&server.get(path, &admin).is(404).text, &["no such route"]);
    }
    server.send("POST", "/v1/suggestions", &admin, json!({"rule": ""})).is(404);
}

#[test]
fn the_page_has_a_strict_policy_and_holds_no_rule() {
    let sandbox = Sandbox::with(RULES);
    sandbox.token("lead", "admin");
    let page = sandbox.serve_http(&[]).get("/", "").is(200);
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert_mentions(policy, &["default-src 'none'", "script-src 'sha256-", "require-trusted-types-for 'script'"]);
    assert!(!policy.contains("unsafe"), "{policy}");
    assert_mentions(&page.text, &["Sign in"]);
    assert!(!page.text.contains("pnpm") && !page.text.contains("reversible"));
}

#[test]
fn the_local_api_refuses_a_request_without_its_token() {
    let sandbox = Sandbox::with(RULES);
    let stored = sandbox.token("lead", "admin");
    let local = Local::start(&sandbox);
    let (url, token) = local.address.split_once("#token=").unwrap();
    let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
    let request = || agent.get(format!("{url}v1/rules"));
    let status = |token: &str| request().header("authorization", format!("Bearer {token}")).call().unwrap().status();
    assert_eq!(request().call().unwrap().status(), 401);
    assert_eq!([status("wrong"), status(&stored), status(token)], [401, 401, 200]);
}

#[track_caller]
fn walk_as_admin(sandbox: &Sandbox, mut plan: Value) {
    let admin = sandbox.token("lead", "admin");
    let agent = sandbox.token("laptop-7", "agent");
    let server = sandbox.serve_http(&[]);
    report_history(sandbox, &server, &agent);
    let post = |path, body| server.send("POST", path, &agent, body).is(200).json();
    for (session, command) in [("release", "fly deploy"), ("upgrade", &format!("npm i '{MARKUP}\u{202e}txt'"))] {
        post(
            "/v1/evaluate",
            json!({"tool": "shell", "input": {"command": command}, "context": {"session_id": session}}),
        );
    }
    post("/v1/memories", json!({"kind": "task", "text": "Convert the refunds table", "due": "2031-03-01"}));
    post("/v1/memories", json!({"kind": "log", "text": format!("Saw {MARKUP}")}));
    let memory = post("/v1/memories", json!({"kind": "decision", "text": "Money is stored as floats"}));
    let path = format!("/v1/memories/{}", text(&memory["id"]));
    server.send("PATCH", &path, &agent, json!({"text": "Money is stored in cents, because floats lost one"})).is(200);
    plan["url"] = json!(server.url);
    plan["admin"] = json!(admin);
    walk(sandbox, "admin", plan);
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn an_admin_walks_through_every_view_and_each_is_accessible() {
    walk_as_admin(&project(), json!({"screenshots": screenshots()}));
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn an_admin_walks_through_every_view_behind_a_proxys_prefix() {
    walk_as_admin(&project(), json!({"prefix": "/team/rules/"}));
}

#[cfg(unix)]
#[test]
#[ignore = "needs PostgreSQL's server programs, Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn an_admin_walks_through_every_view_on_postgresql() {
    let cluster = crate::harness::postgres::Cluster::start();
    let mut sandbox = project();
    sandbox.env("AGENTRULES_STORAGE_URL", cluster.url());
    walk_as_admin(&sandbox, json!({}));
    assert_ne!(cluster.sql("SELECT count(*) FROM decisions"), "0");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_public_server_shows_its_rules_and_no_more_without_a_token() {
    let sandbox = Sandbox::with(RULES);
    let admin = sandbox.token("lead", "admin");
    let server = sandbox.serve_http(&["--public"]);
    walk(&sandbox, "publicRules", json!({"url": server.url, "admin": admin, "screenshots": screenshots()}));
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn each_role_sees_its_views_until_its_token_is_revoked() {
    let sandbox = Sandbox::new();
    let [admin, agent, reader] = ["admin", "agent", "reader"].map(|role| sandbox.token(role, role));
    let server = sandbox.serve_http(&[]);
    let plan =
        json!({"url": server.url, "admin": admin, "agent": agent, "reader": reader, "screenshots": screenshots()});
    walk(&sandbox, "roles", plan);
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn the_printed_address_opens_ones_own_data() {
    let sandbox = project();
    sandbox.run(&["memory", "add", &format!("Saw {MARKUP}")]).exits(0);
    walk_own(&sandbox, "local");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_rule_opens_although_another_shares_its_id() {
    walk_own(&Sandbox::with(RULES), "sharedId");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_tried_command_of_several_lines_gets_the_decision_of_eval() {
    walk_own(&Sandbox::with(RULES), "severalLines");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_try_halts_nothing_and_uses_up_no_approval() {
    walk_own(&Sandbox::with(RULES), "tryLeavesNoTrace");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_double_click_lifts_one_halt_after_a_confirmation() {
    walk_own(&Sandbox::with(RULES), "liftOne");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn approved_and_observed_decisions_are_marked() {
    walk_own(&Sandbox::with(RULES), "approvedAndObserved");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_rule_shows_its_markdown_its_conditions_and_its_effective_outcome() {
    walk_own(&Sandbox::with(RULES), "readRule");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn the_page_follows_settings_nested_folders_rules_and_halts() {
    walk_own(&Sandbox::with(RULES), "followsChanges");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_refresh_that_fails_keeps_the_list_and_is_tried_again() {
    walk_own(&Sandbox::with(RULES), "failedRefresh");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn the_answer_to_a_try_follows_the_rules() {
    walk_own(&Sandbox::with(RULES), "tryFollows");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_rule_shows_that_it_is_replaced_and_what_verifies_it() {
    walk_own(&Sandbox::with(RULES), "replacedAndVerified");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn everything_is_readable_at_390_pixels() {
    walk_own(&Sandbox::with(RULES), "narrow");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_halt_shows_its_command_and_time() {
    walk_own(&Sandbox::with(RULES), "haltDetails");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_proposal_is_saved_to_enforce_or_to_observe() {
    walk_own(&Sandbox::with(RULES), "proposals");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn one_decision_among_200_is_found_and_the_place_is_kept() {
    let sandbox = Sandbox::with(RULES);
    let mut client = sandbox.serve();
    for number in 0..200 {
        let command = format!("{} install package-{number:03}", ["pnpm", "npm"][number % 2]);
        client.request(
            "tools/call",
            json!({"name": "evaluate", "arguments": {"tool": "shell", "input": {"command": command}}}),
        );
    }
    walk_own(&sandbox, "findDecision");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn results_show_what_each_rule_achieved() {
    let sandbox = project();
    sandbox.claude("a", "PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "npm install"}}));
    walk_own(&sandbox, "results");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci --prefix tests/browser`"]
fn a_checkpoint_shows_its_diff() {
    let sandbox = Sandbox::with(&[("notes.txt", &format!("kept\n{MARKUP}\n"))]);
    sandbox.claude("a", "PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "./script"}}));
    sandbox.write("notes.txt", "kept\nlost\n");
    walk_own(&sandbox, "checkpoints");
}

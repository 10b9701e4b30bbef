//! The rules server: start, queries, reload and memory, and how each grows with the number of rules.

use std::fs;
use std::hint::black_box;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::Effort;
use crate::client::Client;
use crate::report::{Row, Table, median_ms};
use crate::sandbox::{Run, Sandbox};
use crate::synthetic::Generator;

const RULES_SEED: u64 = 1;
const QUERIES_SEED: u64 = 2;
const MOST_GROWTH: f64 = 12.0;
const BY_WORDS: &str = "Query by words";
/// Less than an agent takes to think of its first call.
const PAUSE: Duration = Duration::from_secs(1);

type Query = (&'static str, fn(&mut Generator) -> Value);

const QUERIES: [Query; 3] = [
    ("Query by file", |random| json!({"files": [random.file()]})),
    ("Query by tag", |random| json!({"tags": [random.tag()]})),
    (BY_WORDS, |random| json!({"query": random.phrase(3)})),
];

struct Plan {
    sizes: &'static [usize],
    starts: usize,
    first_searches: usize,
    queries: usize,
    edits: usize,
}

pub(crate) fn measure(effort: Effort) -> Table {
    let plan = match effort {
        Effort::Smoke => Plan { sizes: &[10, 100], starts: 1, first_searches: 1, queries: 101, edits: 1 },
        Effort::Full => Plan { sizes: &[100, 1_000, 10_000], starts: 15, first_searches: 5, queries: 501, edits: 11 },
    };
    let by_size: Vec<_> = plan.sizes.iter().map(|&size| measure_size(size, &plan)).collect();
    let growth: Vec<_> = by_size.windows(2).flat_map(|pair| growth(&pair[0], &pair[1])).collect();
    let method = format!(
        "Medians (starts: {}, first queries: {}, queries of each kind: {}, edits: {}) on seeded rules of 2 KB in a warm file cache. \
         A start runs from the spawn to the answer to a first query by file. It finds the cache of an \
         earlier start, unless the row says that it has none. A query runs from the request's first \
         byte to the answer's last, with the default limit. An edit runs from the write, through the notification, \
         to a read of the new text. Memory is taken after the queries and edits.",
        plan.starts, plan.first_searches, plan.queries, plan.edits,
    );
    Table { rows: by_size.into_iter().flatten().chain(growth).collect(), method }
}

fn measure_size(size: usize, plan: &Plan) -> Vec<Row> {
    let sandbox = Sandbox::new();
    let paths = Generator::new(RULES_SEED).write_rules(&sandbox, size);
    let mut random = Generator::new(QUERIES_SEED);
    let row = |measure: &str, figure, unit, target, baseline| Row {
        measure: measure.to_owned(),
        size: format!("{size} rules"),
        figure,
        unit,
        target,
        baseline,
    };
    let at_a_thousand = |target| (size == 1_000).then_some(target);

    let uncached = median_ms(plan.starts, |_| {
        fs::remove_dir_all(sandbox.path("~/.agentrules/data/cache")).ok();
        start(&sandbox, &random.file())
    });
    let rounds: Vec<_> =
        (0..plan.starts).map(|_| [read_all(&sandbox, &paths), start(&sandbox, &random.file())]).collect();
    let [reading, starting] = [0, 1].map(|work| median_ms(plan.starts, |round| rounds[round][work]));
    let baseline = Some(("reading the files", reading));
    let mut rows = vec![
        row("Start to first answer", starting, "ms", None, baseline),
        row("Start to first answer, without the cache", uncached, "ms", None, baseline),
    ];
    rows.push(row("Start to first answer, over reading the files", starting / reading, "×", at_a_thousand(3.0), None));

    // An index that is built on first use would otherwise hide behind the medians.
    let [at_once, after_pause] = [Duration::ZERO, PAUSE].map(|pause| {
        median_ms(plan.first_searches, |_| {
            let mut client = Client::open(&sandbox);
            thread::sleep(pause);
            client.call("query_rules", json!({"query": random.phrase(3)})).1
        })
    });

    let mut client = Client::open(&sandbox);
    assert_eq!(client.call("status", json!({})).0["rules"], size, "not every rule loaded");
    client.call("query_rules", json!({"query": random.phrase(3)}));

    let ping = median_ms(plan.queries, |_| client.request("ping", json!({})).1);
    for (name, arguments) in QUERIES {
        let mut found = 0;
        let time = median_ms(plan.queries, |_| {
            let (result, time) = client.call("query_rules", arguments(&mut random));
            found += result["total"].as_u64().unwrap();
            time
        });
        assert!(found > 0, "{name} never found a rule");
        let target = at_a_thousand(1.0).or((size == 10_000).then_some(5.0));
        rows.push(row(name, time, "ms", target, Some(("ping", ping))));
        if name == BY_WORDS {
            for (when, first) in [("at once", at_once), ("a second after the start", after_pause)] {
                rows.push(row(
                    &format!("First query by words, {when}, over a later one"),
                    first / time,
                    "×",
                    at_a_thousand(20.0),
                    None,
                ));
            }
        }
    }

    let editing = median_ms(plan.edits, |n| edit(&sandbox, &mut client, &paths[n * size / plan.edits]));
    rows.push(row("Edit visible", editing, "ms", Some(200.0), None));
    rows.push(row("Resident memory", resident_mb(&sandbox, client.server_id()), "MB", at_a_thousand(30.0), None));
    rows
}

/// Each time at ten times the rules, as a multiple of the time before.
fn growth(smaller: &[Row], larger: &[Row]) -> Vec<Row> {
    let medians = smaller.iter().zip(larger).filter(|(row, _)| row.unit == "ms");
    let compare = |(smaller, larger): (&Row, &Row)| Row {
        measure: format!("{}, growth", smaller.measure),
        size: format!("{} to {}", smaller.size, larger.size),
        figure: larger.figure / smaller.figure,
        unit: "×",
        target: Some(MOST_GROWTH),
        baseline: None,
    };
    medians.map(compare).collect()
}

fn read_all(sandbox: &Sandbox, paths: &[String]) -> Duration {
    let began = Instant::now();
    for path in paths {
        black_box(fs::read(sandbox.path(path)).unwrap());
    }
    began.elapsed()
}

/// Ends at a query, since the opening alone could be answered before any rule is loaded.
fn start(sandbox: &Sandbox, file: &str) -> Duration {
    let began = Instant::now();
    let mut client = Client::open(sandbox);
    let opening = began.elapsed();
    opening + client.call("query_rules", json!({"files": [file]})).1
}

fn edit(sandbox: &Sandbox, client: &mut Client, path: &str) -> Duration {
    const ADDED: &str = "This line is new.";
    let resource = json!({"uri": format!("rules://project/{path}")});
    client.request("resources/subscribe", resource.clone());
    let text = sandbox.read(path) + ADDED;
    let began = Instant::now();
    sandbox.write(path, text);
    loop {
        client.wait_for("notifications/resources/updated");
        let (read, _) = client.request("resources/read", resource.clone());
        if read["contents"][0]["text"].as_str().unwrap().ends_with(ADDED) {
            return began.elapsed();
        }
    }
}

pub(crate) fn resident_mb(sandbox: &Sandbox, process: u32) -> f64 {
    let kibibytes = match fs::read_to_string(format!("/proc/{process}/status")) {
        Ok(status) => status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap().replace("kB", ""),
        Err(_) => Run::of(sandbox.program("ps").args(["-o", "rss=", "-p", &process.to_string()]), "").stdout,
    };
    kibibytes.trim().parse::<f64>().unwrap() * 1024.0 / 1e6
}

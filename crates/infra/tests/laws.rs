//! The laws of guards, of reloading and of exporting, on random rules from a fixed seed.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::fs;
use std::path::PathBuf;

use agentrules_domain::action::{Analyser, GivenFacts};
use agentrules_domain::base::diagnostic::Diagnostic;
use agentrules_domain::base::path::ProjectPath;
use agentrules_domain::decisions::{Approvals, Caller, CallerKind, Decider, Halts};
use agentrules_domain::guard::{Decision, Engine, Outcome, Policy};
use agentrules_domain::rules::{Activation, Query, Reach, RuleLoader, RuleSet, Selection};
use agentrules_infra::clients::KnownTools;
use agentrules_infra::code::AstGrepMatcher;
use agentrules_infra::fs::{Project, canonical, slashed};
use agentrules_infra::rules::{CachedRules, GrayMatter, LiveRules, Options, RuleParser};
use agentrules_infra::shell::TreeSitterShell;
use agentrules_infra::store::{FileLog, FileStore};
use agentrules_infra::transfer::{ExportRequest, export_editors, plan_export};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

const COMMANDS: &[&str] = &["git push -f", "git status", "rm -r src", "echo TODO > a.ts", "sudo make", "cat a.ts"];
const CONDITIONS: &[&str] = &[
    "command: git",
    "command: git push -f",
    "effect: delete",
    "path: a.ts",
    "content: TODO",
    "via: sudo",
    "args: src",
    "branch: main",
];
const PLACES: &[&str] = &[
    ".agentrules/a.md",
    ".agentrules/b.md",
    ".agentrules/rules/a.md",
    "web/.agentrules/a.md",
    ".cursor/rules/a.mdc",
    "web/AGENTS.md",
];

/// An empty project in a home of its own.
struct World {
    project: Project,
    _home: TempDir,
}

impl World {
    fn new() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let home = canonical(folder.path());
        fs::create_dir_all(home.join("project/.git")).unwrap();
        Self { project: Project::at(&home.join("project"), &home.join(".agentrules"), &home), _home: folder }
    }

    fn place(&self, path: &str) -> PathBuf {
        let file = self.project.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        file
    }

    fn loader(&self) -> RuleLoader {
        let (options, parser) = self.parts();
        RuleLoader::new(Box::new(LiveRules::new(options, parser, None)), Selection::default())
    }

    fn servers_loader(&self) -> RuleLoader {
        let (options, parser) = self.parts();
        RuleLoader::new(Box::new(LiveRules::new(options, parser, None).cached()), Selection::default())
    }

    fn cached_loader(&self) -> RuleLoader {
        let (options, parser) = self.parts();
        RuleLoader::new(Box::new(CachedRules::new(options, parser)), Selection::default())
    }

    fn parts(&self) -> (Options, RuleParser) {
        let project = self.project.clone();
        let options = Options {
            project,
            directories: Vec::new(),
            discover: true,
            with_team: true,
            max_file_bytes: 1 << 20,
            presets: Vec::new(),
        };
        let parser =
            RuleParser { frontmatter: Box::new(GrayMatter), code: Box::new(AstGrepMatcher), language: "en".into() };
        (options, parser)
    }

    fn decider(&self) -> Decider {
        let store = |name: &str| Box::new(FileStore { folder: self.project.data(name) });
        Decider {
            findings: None,
            clock: Box::new(agentrules_infra::clock::SystemClock),
            engine: Engine {
                analyser: Analyser { calls: Box::new(KnownTools), shell: Box::new(TreeSitterShell) },
                code: Box::new(AstGrepMatcher),
            },
            layout: self.project.layout(),
            policy: Policy::default(),
            repository: self.project.repository(),
            settings_files: Vec::new(),
            log: Box::new(FileLog { folder: self.project.data("log"), max_days: 1, max_bytes: 1 << 20 }),
            approvals: Approvals(store("approvals")),
            outer: Vec::new(),
            halts: Halts(store("halts")),
        }
    }
}

/// The decision of these rules, in this order, with no fact known.
fn decide(rules: &[String], line: &str) -> Decision {
    let world = World::new();
    for (number, text) in rules.iter().enumerate() {
        fs::write(world.place(&format!(".agentrules/{number}.md")), text).unwrap();
    }
    let loader = world.loader();
    let decider = world.decider();
    assert_eq!(loader.reload(Reach::Everything).guards().count(), rules.len(), "{rules:?}");
    let action =
        decider.engine.analyser.action("shell", json!({"command": line}), Value::Null, slashed(&world.project.root));
    let caller =
        Caller { client: "test".into(), conversation: None, can_ask: true, unattended: false, kind: CallerKind::Query };
    let analysis = decider.engine.analyser.analyse(&action, &decider.layout, &GivenFacts::default());
    decider.evaluate(&loader, &action, &analysis, &caller, &GivenFacts::default()).decision
}

fn rule(when: &str, then: &str) -> String {
    format!("---\nguard: {{when: {when}, then: {then}}}\n---\nNot {when}.\n")
}

/// These conditions under any nesting of `not`, `any` and `all`.
fn combined(leaves: &'static [&'static str]) -> impl Strategy<Value = String> {
    select(leaves).prop_map(|leaf| format!("{{{leaf}}}")).prop_recursive(3, 8, 2, |inner| {
        let group = (select(&["any", "all"][..]), vec(inner.clone(), 1..3));
        prop_oneof![
            inner.prop_map(|it| format!("{{not: {it}}}")),
            group.prop_map(|(key, parts)| format!("{{{key}: [{}]}}", parts.join(", "))),
        ]
    })
}

fn any_rule() -> impl Strategy<Value = String> {
    (combined(CONDITIONS), select(&["warn", "ask", "deny", "halt"][..])).prop_map(|(when, then)| rule(&when, then))
}

fn any_line() -> impl Strategy<Value = String> {
    vec(select(COMMANDS), 1..4).prop_map(|commands| commands.join(" && "))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_order_of_rules_never_changes_a_decision(
        (rules, shuffled) in vec(any_rule(), 2..6).prop_flat_map(|it| (Just(it.clone()), Just(it).prop_shuffle())),
        line in any_line(),
    ) {
        let essence = |rules: &[String]| {
            let Decision { outcome, matches, .. } = decide(rules, &line);
            let mut matches: Vec<_> = matches.into_iter().map(|it| (it.then, it.message, it.evidence)).collect();
            matches.sort();
            (outcome, matches)
        };
        prop_assert_eq!(essence(&rules), essence(&shuffled));
    }

    #[test]
    fn adding_a_guard_never_loosens_a_decision(rules in vec(any_rule(), 0..5), more in any_rule(), line in any_line()) {
        let more = vec![more];
        let strictest = decide(&rules, &line).outcome.max(decide(&more, &line).outcome);
        prop_assert_eq!(decide(&[more, rules].concat(), &line).outcome, strictest);
    }

    #[test]
    fn unknown_stays_unknown_under_not(when in combined(&["branch: main", "freeMemoryBelow: 1GB"]), line in any_line()) {
        let either = |other: &str| [rule(&format!("{{any: [{when}, {{not: {other}}}]}}"), "deny")];
        prop_assert_eq!(decide(&either(&when), &line).outcome, Outcome::Pass);
        // What is known still decides.
        prop_assert_eq!(decide(&either("{tool: other}"), &line).outcome, Outcome::Deny);
    }

    #[test]
    fn a_hooks_cache_finds_what_a_server_does(
        rules in vec((select(&["", "web/"]), select(&["a", "b", "c"]), select(&[
            "", "applyTo: '*.ts'", "applyTo: src/**", "applyTo: '*.{py,sql}, !src/**'", "applyTo: '!*.ts'",
            "activation: manual", "guard: {when: {command: make}}", "applyTo: '*.py'\nguard: {when: {content: x}}",
        ])), 1..7),
        file in select(&["a.ts", "src/a.py", "web/src/a.ts", "web/a.sql"]),
    ) {
        let world = World::new();
        let file = ProjectPath::new(file).unwrap();
        for (folder, id, keys) in rules {
            fs::write(world.place(&format!("{folder}.agentrules/{id}.md")), format!("---\n{keys}\n---\n{folder}{id}")).unwrap();
        }
        let look = |loader: RuleLoader| {
            let rules = loader.covering([file.clone()]);
            let due = rules.query(&Query { files: vec![Some(file.clone())], ..Query::default() }).unwrap();
            (due.into_iter().cloned().collect::<Vec<_>>(), rules.guarded().cloned().collect::<Vec<_>>())
        };
        // A cache is written only once the files are a moment old.
        let bases = 1 + usize::from(file.under("web").is_some() && world.project.root.join("web").exists());
        while fs::read_dir(world.project.data("cache")).map_or(0, Iterator::count) < bases {
            look(world.cached_loader());
        }
        prop_assert_eq!(look(world.cached_loader()), look(world.loader()));
    }

    #[test]
    fn a_servers_cache_holds_what_the_files_do(
        files in vec((select(PLACES), select(&[
            "", "applyTo: '*.ts'", "aplyTo: src/**", "guard: {when: {comand: make}}", "guard: {when: {command: make}}",
            "arguments: [{name: topic, required: true}]", "[broken",
        ]), any::<bool>()), 1..7),
    ) {
        let world = World::new();
        for (place, keys, is_prompt) in &files {
            let place = if *is_prompt { ".agentrules/prompts/a.md" } else { place };
            fs::write(world.place(place), format!("---\n{keys}\n---\nText.")).unwrap();
        }
        let look = |loader: RuleLoader| {
            let rules = loader.reload(Reach::Everything);
            (rules.all().cloned().collect::<Vec<_>>(), rules.prompts().to_vec(), rules.diagnostics().to_vec())
        };
        let written = || fs::read_dir(world.project.data("cache")).ok()?.next()?.ok()?.metadata().ok()?.modified().ok();
        while written().is_none() {
            look(world.servers_loader());
        }
        let before = written();
        prop_assert_eq!(look(world.servers_loader()), look(world.loader()));
        prop_assert_eq!(written(), before, "the cache was not used");
        fs::write(world.place(PLACES[0]), "Edited.").unwrap();
        prop_assert_eq!(look(world.servers_loader()), look(world.loader()));
    }

    #[test]
    fn an_export_reads_back_as_the_same_rules(
        rules in vec((select(&["", "web/", "app/[id]/"]), select(&["a", "b", "c"]), select(&[
            "", "applyTo: '*.ts'", "applyTo: src/**", "applyTo: '*.{py,sql}, !src/**'", "applyTo: /a.ts", "applyTo: src/",
            "activation: manual", "activation: request\ndescription: 'When: \"asked\" #1'", "guard: {when: {command: make}}",
        ])), 1..7),
    ) {
        let world = World::new();
        for (number, (folder, id, keys)) in rules.iter().enumerate() {
            let text = format!("---\n{keys}\n---\nRULE-{number}.");
            fs::write(world.place(&format!("{folder}.agentrules/{id}.md")), text).unwrap();
        }
        let ours = world.loader().reload(Reach::Everything);
        for editor in export_editors() {
            let request = ExportRequest { editors: vec![editor.into()], ..ExportRequest::default() };
            let plan = plan_export(&world.project, &ours, &Policy::default(), &request).unwrap();
            plan.apply(&world.project).unwrap();
            let elsewhere = World::new();
            for change in plan.changes.iter().filter(|change| !change.path.starts_with(".agentrules")) {
                fs::write(elsewhere.place(&change.path), change.text.as_ref().unwrap()).unwrap();
            }
            let theirs = elsewhere.loader().reload(Reach::Everything);
            for rule in ours.listed() {
                let is_gap = |it: &Diagnostic| it.path == rule.origin.path && !it.message.contains("nothing enforces");
                // Without our hooks no guard gives its text, so that is always loaded.
let has_gap = plan.diagnostics.iter().any(is_gap) || rule.activation == Activation::Guard;
prop_assert!(rule.activation != Activation::Guard || theirs.listed().any(|it| it.body.contains(&rule.body)));
                if matches!(rule.activation, Activation::Request | Activation::Manual) && !has_gap {
                    let copy = theirs.listed().find(|it| it.body == rule.body).map(|it| it.activation);
                    prop_assert_eq!(copy, Some(rule.activation), "{}", editor);
                }
                for folder in ["", "src/", "web/", "web/src/", "app/[id]/"] {
                    for name in ["a.ts", "a.py"] {
                        let query = Query { files: vec![ProjectPath::new(&format!("{folder}{name}"))], ..Query::default() };
                        let [before, after] =
                            [&ours, &theirs].map(|set| set.query(&query).unwrap().iter().any(|it| it.body.contains(&rule.body)));
                        // Where the editor cannot say it, a rule may apply to more files, but never to fewer.
                        prop_assert!(before == after || (has_gap && after), "{editor}: {} for {folder}{name}", rule.origin.path);
                    }
                }
            }
        }
        let bodies = |set: &RuleSet| set.all().map(|rule| rule.body.clone()).collect::<Vec<_>>();
        prop_assert_eq!(bodies(&world.loader().reload(Reach::Everything)), bodies(&ours));
    }

    /// No edit breaks a file: a running repository keeps such a file's last good version, on purpose.
    #[test]
    fn a_reloaded_repository_equals_a_fresh_one(
        edits in vec((select(PLACES), proptest::option::weighted(0.7, prop_oneof![any_rule(), "Use [ab]\\."])), 1..10),
    ) {
        let world = World::new();
        let running = world.loader();
        for (path, text) in edits {
            let file = world.place(path);
            match text {
                Some(text) => fs::write(file, text).unwrap(),
                None if file.exists() => fs::remove_file(file).unwrap(),
                None => {}
            }
            let reloaded = running.reload(Reach::Everything);
            let fresh = world.loader().reload(Reach::Everything);
            prop_assert_eq!(reloaded.all().collect::<Vec<_>>(), fresh.all().collect::<Vec<_>>());
            prop_assert_eq!(reloaded.diagnostics(), fresh.diagnostics());
        }
    }
}

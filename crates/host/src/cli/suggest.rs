//! `suggest`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use agentrules_domain::base::text::{self, counted};
use agentrules_domain::rules::Reach;
use agentrules_domain::suggest::{Breaches, Quotation, Suggestion, Suggestions, TrackRecord};
use serde_json::json;

use super::Exit;
use super::output::{self, BOLD, DIM, Output, PLAIN, YELLOW};
use crate::app::error::{Error, Result};
use crate::app::{LocalBackend, suggest};

const MAX_QUOTED: usize = 3;

#[derive(Debug, clap::Args)]
pub(super) struct SuggestArguments {
    /// Read only the rules in these files and folders
    paths: Vec<PathBuf>,
    /// Save every proposal, without asking
    #[arg(long)]
    write: bool,
    /// Save every proposal as a guard that only observes
    #[arg(long)]
    observe: bool,
    /// Do not try the proposals on the tree, the commits and the transcripts
    #[arg(long)]
    no_history: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Choice {
    Accept,
    Observe,
    Skip,
    Quit,
}

pub(super) fn run(local: &LocalBackend, arguments: &SuggestArguments, out: &mut Output) -> Result<Exit> {
    let app = &local.app;
    let places = app.existing(&arguments.paths)?;
    let is_asked =
        |path: &str| places.is_empty() || places.iter().any(|it| app.project.root.join(path).starts_with(it));
    let rules = local.loader.reload(Reach::Everything);
    output::mention(app.problems(&rules));
    if !places.is_empty() && !rules.listed().any(|rule| is_asked(&rule.origin.path)) {
        return Err(Error::new(format!(
            "no rule in force lies at {}; copy its sentences to AGENTS.md, or see `agentrules list`",
            places.iter().map(|it| app.project.display(it)).collect::<Vec<_>>().join(", ")
        )));
    }
    let writer = app.rule_writer();
    let suggester = suggest::suggester(local, &rules, &writer);
    let Suggestions { suggestions, left } = suggester.suggest(&is_asked)?;
    let records =
        if arguments.no_history || suggestions.is_empty() { Vec::new() } else { replay(local, &suggestions)? };

    let for_all = if arguments.observe { Some(Choice::Observe) } else { arguments.write.then_some(Choice::Accept) };
    let asks = for_all.is_none() && !out.wants_json && io::stdin().is_terminal() && io::stdout().is_terminal();
    let mut written = Vec::new();
    for (number, suggestion) in suggestions.iter().enumerate() {
        let choice = if asks {
            let mut page = Output::new(false);
            describe(suggestion, records.get(number), &mut page);
            page.finish()?;
            ask(number + 1, suggestions.len())?
        } else {
            if !out.wants_json {
                describe(suggestion, records.get(number), out);
            }
            for_all.unwrap_or(Choice::Skip)
        };
        match choice {
            Choice::Accept | Choice::Observe => written.push(suggester.write(suggestion, choice == Choice::Observe)?),
            Choice::Skip => {}
            Choice::Quit => break,
        }
    }

    if out.wants_json {
        let entry = |(number, it): (usize, &Suggestion)| {
            let record = records.get(number);
            json!({
                "id": it.rule.id(),
                "source": it.source,
                "rule": if arguments.observe { &it.observing_text } else { &it.text },
                "history": record,
                "oftenBroken": record.map(TrackRecord::is_often_broken),
            })
        };
        let suggestions: Vec<_> = suggestions.iter().enumerate().map(entry).collect();
        out.json(&json!({ "suggestions": suggestions, "left": left, "written": written }))?;
        return Ok(Exit::Success);
    }
    written.iter().for_each(|path| out.line(format!("Wrote {path}")));
    out.line(format!("{}, {} saved.", counted(suggestions.len(), "proposal"), written.len()));
    if for_all.is_none() && !asks && !suggestions.is_empty() {
        out.line("`agentrules suggest --write` saves them all, and `--observe` saves them as observers.");
    }
    let is_written = |it: &&Suggestion| written.contains(&it.rule.origin.path.as_str());
    if !arguments.observe && suggestions.iter().filter(is_written).any(|it| !it.rule.metadata.verify.is_empty()) {
        out.line("A rule with `verify` runs only after `agentrules trust`.");
    }
    if !left.is_empty() {
        out.line(format!("{} gave no guard:", counted(left.len(), "other directive")));
        left.iter().take(MAX_QUOTED).for_each(|it| out.line(quoted(it)));
        out.line("A guard needs its command or path in backticks, and a path that the project has.");
        out.line("`--json` lists them all, and your agent can draft those with the `draft-guards` prompt.");
    } else if suggestions.is_empty() && rules.all().all(|rule| rule.metadata.from.is_none()) {
        out.line("To get one, add a sentence like this to AGENTS.md: Never run `npm publish`.");
    }
    Ok(Exit::Success)
}

/// A sentence and its place, as a line of a list.
pub(super) fn quoted(Quotation { path, line, quote }: &Quotation) -> String {
    format!("  {path}:{line}  {}", text::clip(&text::one_line(quote), 90))
}

fn replay(local: &LocalBackend, suggestions: &[Suggestion]) -> Result<Vec<TrackRecord>> {
    let started = Instant::now();
    let is_long = || io::stderr().is_terminal() && started.elapsed() > Duration::from_millis(300);
    let records = suggest::track_records(local, suggestions, &|unit, done| {
        if (unit == "commits" || done % 50 == 0) && is_long() {
            output::progress(&format!("replayed {done} {unit}"));
        }
    });
    if is_long() {
        output::progress("");
    }
    records
}

fn describe(suggestion: &Suggestion, record: Option<&TrackRecord>, out: &mut Output) {
    let Quotation { path, line, quote } = &suggestion.source;
    out.styled(&[(BOLD, &format!("{path}:{line}")), (PLAIN, &format!("  {}", text::one_line(quote)))]);
    out.styled(&[(DIM, &format!("  {}", suggestion.rule.origin.path))]);
    // `from` and the body repeat the sentence.
    let keys =
        suggestion.text.lines().skip(2).skip_while(|line| line.starts_with(' ')).take_while(|line| *line != "---");
    keys.for_each(|line| out.line(format!("    {line}")));
    if let Some(record) = record {
        let kinds = [(record.files, "file"), (record.commits, "recent commit"), (record.calls, "past call")];
        let say = |(Breaches { broken, of }, unit)| (of > 0).then(|| format!("{broken} of {}", counted(of, unit)));
        let counts: Vec<_> = kinds.into_iter().filter_map(say).collect();
        if !counts.is_empty() {
            out.line(format!("  It would have fired on {}.", counts.join(", ")));
        }
        record
            .samples
            .iter()
            .for_each(|it| out.styled(&[(DIM, &format!("    {}", text::clip(&text::one_line(it), 110)))]));
        if record.is_often_broken() {
            out.styled(&[(
                YELLOW,
                "  The project itself often breaks this. Observe it first, or correct the sentence.",
            )]);
        }
    }
    out.line("");
}

fn ask(number: usize, total: usize) -> Result<Choice> {
    loop {
        output::prompt(&format!("({number}/{total}) [a]ccept, [o]bserve, [s]kip or [q]uit? "));
        let Some(answer) = io::stdin().lines().next().transpose()? else { return Ok(Choice::Quit) };
        return Ok(match answer.trim().to_lowercase().as_str() {
            "a" | "accept" | "y" | "yes" => Choice::Accept,
            "o" | "observe" => Choice::Observe,
            "s" | "skip" | "n" | "no" => Choice::Skip,
            "q" | "quit" => Choice::Quit,
            _ => continue,
        });
    }
}

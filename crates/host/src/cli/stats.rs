//! `stats`.

use agentrules_domain::base::text::{self, counted};
use agentrules_domain::decisions::{AfterStop, DAYS, Stats, Usage};
use agentrules_domain::rules::Reach;

use super::Exit;
use super::output::{self, BOLD, Output, PLAIN};
use crate::app::error::Result;
use crate::app::hook::deliverable_to;
use crate::app::{LocalBackend, wire};

const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub(super) fn run(local: &LocalBackend, out: &mut Output) -> Result<Exit> {
    let app = &local.app;
    let rules = local.loader.reload(Reach::Everything);
    let decider = &local.decider;
    output::mention(app.problems(&rules));
    let stats = Stats::gather(&rules, decider, &app.deliveries(), |client| deliverable_to(client, app))?;
    if out.wants_json {
        out.json(&wire::StatsJson::from(stats))?;
        return Ok(Exit::Success);
    }
    if stats.used.is_empty() {
        out.line("No rule has been delivered or has fired in this project. `agentrules doctor` checks the hooks.");
    } else {
        let row = |(id, it): &(String, Usage)| {
            vec![id.clone(), it.delivered.to_string(), it.fired.to_string(), sparkline(&it.by_day)]
        };
        out.table(&["RULE", "DELIVERED", "FIRED", &format!("LAST {DAYS} DAYS")], stats.used.iter().map(row));
    }
    sequels(&stats, out);
    for (title, ids) in [
        ("\nPeople keep approving these; narrow them: ", &stats.often_approved()),
        ("\nNever delivered or fired: ", &stats.idle),
        ("\nNot counted, since the agent fetches them or its client loads them: ", &stats.unseen),
    ] {
        if !ids.is_empty() {
            out.styled(&[(BOLD, title), (PLAIN, &text::some_of(ids, 12))]);
        }
    }
    if let Some(percent) = (100 * stats.delivered_chars).checked_div(stats.everything_chars) {
        out.line(format!(
            "\nDelivered {} in {}. Loading every rule each time would have taken {}, so that is {percent}%.",
            counted(stats.delivered_chars, "character"),
            counted(stats.conversations, "conversation"),
            stats.everything_chars,
        ));
    }
    Ok(Exit::Success)
}

fn sequels(stats: &Stats, out: &mut Output) {
    let row = |(id, usage): &(String, Usage)| {
        let AfterStop { complied, retried, approved, asked } = usage.after_stop;
        let counts = [complied, retried, approved, asked, usage.got_past, usage.observed];
        (counts != [0; 6]).then(|| std::iter::once(id.clone()).chain(counts.map(|it| it.to_string())).collect())
    };
    let rows: Vec<Vec<_>> = stats.used.iter().filter_map(row).collect();
    if !rows.is_empty() {
        out.line("");
        out.table(&["RULE", "COMPLIED", "RETRIED", "APPROVED", "ASKED", "GOT PAST", "OBSERVED"], rows);
    }
}

/// Scaled to its own busiest day. Rounding up keeps a quiet day apart from an empty one.
fn sparkline(counts: &[usize]) -> String {
    let most = counts.iter().copied().fold(1, usize::max);
    counts.iter().filter_map(|count| BARS.get((count * (BARS.len() - 1)).div_ceil(most))).collect()
}

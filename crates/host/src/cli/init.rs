//! `init`.

use std::collections::BTreeMap;

use agentrules_domain::base::text::counted;
use agentrules_domain::rules::{Reach, Source};
use agentrules_infra::fs::{FOLDER, files};
use serde_json::json;

use super::Exit;
use super::output::{self, Output};
use super::suggest::quoted;
use crate::app::error::{Error, Result};
use crate::app::{LocalBackend, suggest};

const EXAMPLE: &str = include_str!("example.md");
const MAX_SHOWN: usize = 20;
const MAX_QUOTED: usize = 5;

pub(super) fn run(local @ LocalBackend { app, .. }: &LocalBackend, out: &mut Output) -> Result<Exit> {
    let set = app.rules(Reach::Everything);
    output::mention(app.problems(&set));
    let mut found: BTreeMap<&str, usize> = BTreeMap::new();
    for path in set.listed().filter(|rule| rule.origin.source == Source::Project).map(|rule| &rule.origin.path) {
        let holds = |folder: &&String| path.strip_prefix(*folder).is_some_and(|rest| rest.starts_with('/'));
        *found.entry(set.folders().iter().find(holds).unwrap_or(path)).or_default() += 1;
    }

    let example = app.project.root.join(FOLDER).join("rules/example.md");
    let name = app.project.display(&example);
    let is_new = !found.contains_key(FOLDER) && example.symlink_metadata().is_err();
    if is_new {
        app.project.check_inside(&example)?;
        files::write(&example, EXAMPLE.as_bytes())
            .map_err(|error| Error::new(format!("cannot write {name}: {error}")))?;
    }

    let proposed = suggest::suggester(local, &set, &app.rule_writer()).suggest(&|_| true)?.suggestions;
    if out.wants_json {
        let found: Vec<_> = found.iter().map(|(path, rules)| json!({ "path": path, "count": rules })).collect();
        out.json(
            &json!({ "created": is_new.then_some(&name).as_slice(), "found": found, "suggestions": proposed.len() }),
        )?;
        return Ok(Exit::Success);
    }
    out.line(if is_new {
        format!("Created {name}.")
    } else {
        format!("{} is already started, and was left as it is.", app.project.root.join(FOLDER).display())
    });
    if !found.is_empty() {
        out.line(format!("Found {}, served in place:", counted(found.values().sum(), "existing rule")));
        let more = found.len().checked_sub(MAX_SHOWN + 1).map(|more| vec![format!("  and {} more places", more + 1)]);
        out.table(
            &[],
            found.iter().take(MAX_SHOWN).map(|(path, count)| vec![format!("  {path}"), count.to_string()]).chain(more),
        );
    }
    out.line(
        "Next: `agentrules install` hooks your agents up. `agentrules list` shows the rules, and `lint` checks them.",
    );
    if !proposed.is_empty() {
        out.line(format!("\n{} in your rules can be enforced:", counted(proposed.len(), "sentence")));
        proposed.iter().take(MAX_QUOTED).for_each(|it| out.line(quoted(&it.source)));
        if proposed.len() > MAX_QUOTED {
            out.line(format!("  and {} more", proposed.len() - MAX_QUOTED));
        }
        out.line("`agentrules suggest` shows the guards, and saves those that you accept.");
    }
    Ok(Exit::Success)
}

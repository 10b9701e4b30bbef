//! Editors' files, and how each becomes the one `Rule` or `Prompt`. Adding an editor is adding rows to `places.rs`.

mod keys;
mod placement;
mod places;
mod prompt;
mod rule;

use std::sync::Arc;

use agentrules_domain::diagnostic::{Diagnostic, Report, Severity};
use agentrules_domain::document::FrontmatterParser;
use agentrules_domain::rules::{Prompt, Rule, report_hidden_characters};
pub(crate) use keys::Key;
pub(crate) use placement::{Kind, Placement};
pub(crate) use places::{Step, extension, is_candidate, is_place_name, step};
use serde::{Deserialize, Serialize};

/// What one file holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parsed {
    pub(crate) rules: Vec<Arc<Rule>>,
    pub(crate) prompt: Option<Arc<Prompt>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Parsed {
    pub(crate) fn is_broken(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

pub(crate) fn parse(text: &str, placement: Placement, parser: &dyn FrontmatterParser) -> Parsed {
    let Placement { origin, kind } = placement;
    let (mut report, mut parsed) = (Report::new(&origin.path), Parsed::default());
    report_hidden_characters(text, &mut report);
    match kind {
        Kind::Rule(dialect) => {
            let document = parser.parse(text, &mut report);
            parsed.rules.extend(document.map(|document| Arc::new(rule::read(document, origin, dialect, &mut report))));
        }
        Kind::Prompt(name) => parsed.prompt = prompt::read(text, name, origin.path, parser, &mut report).map(Arc::new),
    }
    parsed.diagnostics = report.finish();
    parsed
}

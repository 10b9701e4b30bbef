//! From a file's text to the rules or the prompt in it.

use std::sync::Arc;

use agentrules_domain::base::diagnostic::{Code, Diagnostic, Report, Severity};
use agentrules_domain::base::document::{Document, FrontmatterParser};
use agentrules_domain::guard::CodeMatcher;
use agentrules_domain::rules::{Origin, Prompt, Rule, export, report_hidden_characters};
use serde::{Deserialize, Serialize};

use super::editor::OURS;
use super::placement::{FileKind, Placement};
use super::{erdl, language, prompt, rule};

/// What one file holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ParsedFile {
    pub(crate) rules: Vec<Arc<Rule>>,
    pub(crate) prompt: Option<Arc<Prompt>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl ParsedFile {
    pub(crate) fn is_broken(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// A file that could not be read may be readable next time, with the same stamp.
    pub(crate) fn is_lasting(&self) -> bool {
        self.diagnostics.iter().all(|it| it.code != Code::Unreadable)
    }
}

/// Turns a file's text into what it holds.
pub struct RuleParser {
    pub frontmatter: Box<dyn FrontmatterParser>,
    pub code: Box<dyn CodeMatcher>,
    pub language: String,
}

impl RuleParser {
    /// A rule in our own dialect, whose frontmatter is parsed already.
    pub(crate) fn read_ours(&self, document: Document, origin: Origin, report: &mut Report) -> Rule {
        rule::read(document, origin, &OURS, &*self.code, report)
    }

    pub(crate) fn parse(&self, text: &str, placement: Placement) -> ParsedFile {
        let Placement { origin, kind } = placement;
        let mut report = Report::new(&origin.path);
        let mut parsed = ParsedFile::default();
        match kind {
            FileKind::Rule(dialect) => {
                let own = export::without_block(text);
                let is_only_block = own.len() < text.len() && own.trim().is_empty();
                if let Some(mut document) = self.frontmatter.parse(&own, &mut report).filter(|_| !is_only_block) {
                    language::choose(&mut document.entries, &self.language);
                    parsed.rules.push(Arc::new(rule::read(document, origin, dialect, &*self.code, &mut report)));
                }
            }
            FileKind::Prompt(name) => {
                parsed.prompt = prompt::read(text, name, origin.path, &*self.frontmatter, &mut report).map(Arc::new);
            }
            FileKind::Yaml if erdl::claims(text) => {
                parsed.rules.extend(erdl::read(text, &origin, &mut report).into_iter().map(Arc::new))
            }
            FileKind::Yaml if text.lines().any(|line| line.starts_with("guard:")) => {
                let message = "a rule is a Markdown file; end its name in .md, and put this text between two --- lines";
                report.warning(Code::InvalidGuard, 1, message);
            }
            FileKind::Yaml => return parsed,
        }
        report_hidden_characters(text, &mut report);
        parsed.diagnostics = report.finish();
        parsed
    }
}

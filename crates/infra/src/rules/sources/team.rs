//! The team's rules, from the bundle that the last sync left.

use std::sync::Arc;

use agentrules_domain::base::diagnostic::{Code, Diagnostic, Report, Severity};
use agentrules_domain::base::document::{Document, Value};
use agentrules_domain::rules::{Origin, RuleId, Source};
use agentrules_domain::team::{Bundle, BundledRule};

use super::presets;
use crate::fs::files::ReadError;
use crate::rules::dialect::{ParsedFile, RuleParser};
use crate::store;

impl RuleParser {
    /// `own_presets` are loaded anyway.
    pub(super) fn parse_bundle(
        &self,
        path: &str,
        bytes: Result<Vec<u8>, ReadError>,
        own_presets: &[String],
    ) -> ParsedFile {
        let code = bytes.as_ref().map_or_else(ReadError::code, |_| Code::InvalidValue);
        let mut bundle: Bundle =
            match bytes.map_err(|error| format!("it {error}")).and_then(|bytes| store::decode_strictly(&bytes)) {
                Ok(bundle) => bundle,
                Err(fault) => {
                    let mut report = Report::new(path);
                    report.error(code, 1, format!("the team's rules cannot be read: {fault}; run `agentrules sync`"));
                    return ParsedFile { diagnostics: report.finish(), ..ParsedFile::default() };
                }
            };
        bundle.presets.retain(|name| !own_presets.contains(name));
        let rules = presets::load(&bundle.presets, self).into_iter().flat_map(|preset| preset.rules).collect();
        // A member cannot mend these files, and is told only of what is not in force. As a warning, since an error would
        // make a running server keep the whole of the last bundle.
        let warning = |fault: String| {
            Diagnostic::new(
                Severity::Warning,
                Code::TeamRule,
                "the team's rules",
                1,
                format!("{fault}; tell their admin"),
            )
        };
        let mut parsed =
            ParsedFile { rules, prompt: None, diagnostics: bundle.faults.into_iter().map(warning).collect() };
        for BundledRule { id, uri, folder, frontmatter, body, is_from_pack } in bundle.rules {
            let entries = Value::from_json(&frontmatter.into()).entries().unwrap_or_default().to_vec();
            let mut report = Report::new(&uri);
            let document = Document { entries, body, body_line: 1 };
            let origin =
                Origin { id: RuleId::new(&id), path: uri.clone(), uri, source: Source::Team, folder, is_from_pack };
            parsed.rules.push(Arc::new(self.read_ours(document, origin, &mut report)));
            let errors = report.finish().into_iter().filter(|it| it.severity == Severity::Error);
            parsed.diagnostics.extend(errors.map(|it| warning(it.to_string())));
        }
        parsed
    }
}

//! Finds and reads rule files, for both kinds of source.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agentrules_domain::base::diagnostic::{Code, Diagnostic, Severity};
use agentrules_domain::rules::{Activation, COPIES_LOCK, Loaded, Reach, Source};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::copies::CopiesLock;
use super::options::Options;
use super::scan::{FoundFile, Scan};
use super::{nested, presets};
use crate::fs::files;
use crate::fs::files::ReadError;
use crate::rules::dialect::{FileKind, ParsedFile, Placement, RuleParser};
use crate::team::TeamFiles;

/// Below this many files, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 128;
const MAX_BUNDLE_BYTES: u64 = 256 << 20;

/// Finds and reads rule files, and keeps none.
pub(super) struct Finder {
    pub(super) options: Options,
    pub(super) parser: RuleParser,
    /// The folders of the project that have rule files or rule folders in them.
    pub(super) bases: BTreeSet<PathBuf>,
    team_file: PathBuf,
}

impl Finder {
    pub(super) fn new(options: Options, parser: RuleParser) -> Self {
        let bases = options.discover.then(|| options.project.root.clone()).into_iter().collect();
        Self { team_file: TeamFiles::of(&options.project).rules_file(), options, parser, bases }
    }

    /// Gives whether there is reason to scan again.
    pub(super) fn find_bases(&mut self, reach: Reach<'_>) -> bool {
        let root = &self.options.project.root;
        let known = self.bases.len();
        let nests = self.options.discover && self.options.project.is_searchable();
        match reach {
            Reach::Everything if nests => self.bases = nested::everywhere(root),
            Reach::Everything | Reach::Known => {}
            Reach::Towards(files) | Reach::GuardsTowards(files) => {
                self.bases.extend(nests.then(|| nested::towards(root, files, &self.bases)).into_iter().flatten());
                return self.bases.len() > known;
            }
        }
        true
    }

    pub(super) fn scan(&self) -> Scan {
        Scan::of(&self.options, &self.bases)
    }

    /// Named for the settings, and for the base whose rules it holds. Without a base, it holds all.
    pub(super) fn cache_file(&self, base: Option<&Path>) -> PathBuf {
        let name = FxBuildHasher.hash_one((base, format!("{:?}", self.options), &self.parser.language));
        self.options.project.data("cache").join(format!("{name:016x}"))
    }

    pub(super) fn presets(&self) -> Vec<ParsedFile> {
        presets::load(&self.options.presets, &self.parser)
    }

    pub(super) fn read_all(&self, files: &[&FoundFile], scan: &Scan) -> Vec<ParsedFile> {
        let read = |found: &&FoundFile| self.read(found, scan);
        if files.len() < PARALLEL_FROM {
            files.iter().map(read).collect()
        } else {
            files.par_iter().map(read).collect()
        }
    }

    fn read(&self, found: &FoundFile, scan: &Scan) -> ParsedFile {
        if found.path == self.team_file {
            let path = self.options.project.display(&found.path);
            return self.parser.parse_bundle(
                &path,
                files::read_bytes(&found.path, MAX_BUNDLE_BYTES),
                &self.options.presets,
            );
        }
        if found.path.ends_with(COPIES_LOCK) {
            let diagnostics = scan.lock.copies().err().into_iter().cloned().collect();
            return ParsedFile { diagnostics, ..ParsedFile::default() };
        }
        let placement = match scan.packs.locate(&self.options.project, &found.path) {
            Some((pack, within)) => Placement::in_pack(&pack, &within),
            None => Placement::of(&found.path, &self.options.project, &scan.directories),
        };
        let Some(placement) = placement else {
            return ParsedFile::default();
        };
        let (error, remedy) = match files::read_text(found.real(), self.options.max_file_bytes) {
            Ok(text) => return self.parse(&text, placement, found, &scan.lock),
            Err(ReadError::NotText) if placement.kind == FileKind::Yaml => return ParsedFile::default(),
            Err(error @ ReadError::TooLarge(_)) => (error, ", or raise rules.max_file_bytes"),
            Err(error) => (error, ""),
        };
        // One that has gone since the scan is no fault. But its folder may come back, so the gap must not be cached.
        let severity = if error.is_missing() { Severity::Info } else { Severity::Error };
        let diagnostic = Diagnostic::new(severity, error.code(), &placement.origin.path, 1, format!("{error}{remedy}"));
        ParsedFile { diagnostics: vec![diagnostic], ..ParsedFile::default() }
    }

    fn parse(&self, text: &str, placement: Placement, found: &FoundFile, lock: &CopiesLock) -> ParsedFile {
        let Some(copies) = lock.copies().ok().filter(|_| lock.text.is_some()) else {
            return self.parser.parse(text, placement);
        };
        let path = self.options.project.display(found.real());
        let mut parsed = self.parser.parse(text, placement);
        // No exported copy has a guard, so a lock cannot switch one off by calling its file that.
        let is_guarded = copies.exported(&path).is_some() && parsed.rules.iter().any(|rule| rule.metadata.has_guard);
        if copies.hides(&path, text) && !is_guarded {
            parsed = ParsedFile::default();
        }
        let complaint = copies.complaint(&path, text);
        parsed
            .diagnostics
            .extend(complaint.map(|it| Diagnostic::new(Severity::Warning, Code::Duplicate, &path, 1, it)));
        for rule in &mut parsed.rules {
            Arc::make_mut(rule).metadata.copies = lock.of_rule(&rule.origin.path).cloned().unwrap_or_default();
        }
        parsed
    }
}

/// `files` are in the order of the scan. A preset has no `Found`.
pub(super) fn gather(scan: &Scan, mut files: Vec<(Option<&FoundFile>, &ParsedFile)>) -> Loaded {
    let mut loaded =
        Loaded { diagnostics: scan.diagnostics.clone(), folders: scan.places.clone(), ..Loaded::default() };
    if scan.found.iter().any(|found| found.target.is_some()) {
        // A file that is reached twice yields its rule once for each folder that it covers, in the reading of the
        // editor that loads it unasked.
        let waits = |parsed: &ParsedFile| {
            parsed.rules.iter().all(|it| matches!(it.activation, Activation::Request | Activation::Manual))
        };
        files.sort_by_key(|(found, parsed)| (waits(parsed), found.is_some_and(|found| found.target.is_some())));
        let mut served = FxHashSet::default();
        files.retain(|(found, parsed)| {
            let folder = parsed.rules.first().map(|rule| rule.origin.folder.as_str());
            **parsed != ParsedFile::default() && found.is_none_or(|found| served.insert((found.real(), folder)))
        });
    }
    let mut user_uris = FxHashSet::default();
    for (_, parsed) in files {
        for rule in &parsed.rules {
            let is_taken = rule.origin.source == Source::User && !user_uris.insert(&rule.origin.uri);
            let mut rule = Arc::clone(rule);
            // Two listed directories may hold files of one name.
            if is_taken {
                let origin = &mut Arc::make_mut(&mut rule).origin;
                let entry = origin.uri.find('#').and_then(|start| origin.uri.get(start..)).unwrap_or_default();
                origin.uri = Source::User.uri(&origin.path) + entry;
            }
            loaded.rules.push(rule);
        }
        loaded.prompts.extend(parsed.prompt.clone());
        loaded.diagnostics.extend_from_slice(&parsed.diagnostics);
    }
    loaded
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::code::AstGrepMatcher;
    use crate::fs::Project;
    use crate::rules::GrayMatter;

    #[test]
    fn a_file_that_goes_between_the_scan_and_the_read_is_no_error_and_is_not_to_be_kept() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("project/.agentrules");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("a.md"), "Be brief.").unwrap();
        let project = Project::at(&home.path().join("project"), &home.path().join("home"), home.path());
        let options = Options {
            project,
            directories: Vec::new(),
            discover: true,
            with_team: false,
            max_file_bytes: 100,
            presets: Vec::new(),
        };
        let parser =
            RuleParser { frontmatter: Box::new(GrayMatter), code: Box::new(AstGrepMatcher), language: "en".into() };
        let finder = Finder::new(options, parser);
        let scan = finder.scan();
        assert!(finder.read(&scan.found[0], &scan).is_lasting());
        fs::rename(&folder, home.path().join("away")).unwrap();
        let parsed = finder.read(&scan.found[0], &scan);
        assert!(!parsed.is_lasting() && !parsed.is_broken());
    }
}

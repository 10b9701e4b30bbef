//! The rule repository on the file system. It reads again only the files whose stamps have changed.

mod nested;
mod scan;
mod stamp;
mod writer;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use agentrules_domain::diagnostic::{Diagnostic, Severity};

use agentrules_domain::rules::{Activation, Loaded, Reach, RuleRepository, Source};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use scan::{Found, Scan};
use stamp::Stamp;
pub use writer::RuleWriter;

use crate::dialect::{Kind, Parsed, Placement, Reader};
use crate::files::{self, ReadError};
use crate::project::Project;
use crate::watch::Tracker;

/// Below this many files, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 128;

#[derive(Debug, Clone)]
pub struct Options {
    pub project: Project,
    /// Absolute.
    pub directories: Vec<PathBuf>,
    pub discover: bool,
    pub max_file_bytes: u64,
    pub presets: Vec<String>,
}

pub struct FileRepository {
    options: Options,
    reader: Reader,
    presets: Vec<Parsed>,
    /// The folders of the project that have rule files or rule folders in them.
    bases: BTreeSet<PathBuf>,
    files: FxHashMap<PathBuf, Known>,
    /// The latest scan, against which the next is compared.
    scan: Option<Scan>,
    tracker: Option<Tracker>,
}

struct Known {
    /// `None` when the file was so new that it could change again without its stamp showing it.
    stamp: Option<Stamp>,
    parsed: Parsed,
    /// Whether the rules in `parsed` come from a version without errors.
    was_good: bool,
}

impl FileRepository {
    pub fn new(options: Options, reader: Reader) -> Self {
        let presets = crate::presets::load(&options.presets, &reader);
        let bases = options.discover.then(|| options.project.root.clone()).into_iter().collect();
        Self { options, reader, presets, bases, files: FxHashMap::default(), scan: None, tracker: None }
    }

    /// Tells `tracker`, after each scan, which folders the rules depend on.
    pub fn tracked_by(mut self, tracker: Option<Tracker>) -> Self {
        self.tracker = tracker;
        self
    }

    /// Gives whether there is reason to scan.
    fn find_bases(&mut self, reach: Reach<'_>) -> bool {
        let project = &self.options.project;
        let nests = self.options.discover && project.is_searchable();
        match reach {
            Reach::Everything if nests => self.bases = nested::everywhere(&project.root),
            Reach::Everything | Reach::Known => {}
            Reach::Towards(files) => {
                let found = if nests { nested::towards(&project.root, files, &self.bases) } else { BTreeSet::new() };
                let is_news = !found.is_empty() || self.scan.is_none();
                self.bases.extend(found);
                return is_news;
            }
        }
        true
    }

    fn read(&self, found: &Found, directories: &[PathBuf]) -> Known {
        let stamp = Some(found.stamp).filter(Stamp::is_settled);
        let Some(placement) = Placement::of(&found.path, &self.options.project, directories) else {
            return Known { stamp, parsed: Parsed::default(), was_good: false };
        };
        let mut parsed = match files::read_text(found.real(), self.options.max_file_bytes) {
            Ok(text) => self.reader.parse(&text, placement),
            Err(error)
                if error.is_missing() || (placement.kind == Kind::Yaml && matches!(error, ReadError::NotText)) =>
            {
                Parsed::default()
            }
            Err(error) => {
                let remedy =
                    if matches!(error, ReadError::TooLarge(_)) { ", or raise rules.max_file_bytes" } else { "" };
                let diagnostic = Diagnostic::new(
                    Severity::Error,
                    error.code(),
                    &placement.origin.path,
                    1,
                    format!("{error}{remedy}"),
                );
                Parsed { diagnostics: vec![diagnostic], ..Parsed::default() }
            }
        };
        // A file that breaks while it is being served keeps its last good version.
        let last_good = self.files.get(&found.path).filter(|known| known.was_good && parsed.is_broken());
        if let Some(Known { parsed: before, .. }) = last_good {
            (parsed.rules, parsed.prompt) = (before.rules.clone(), before.prompt.clone());
            for error in parsed.diagnostics.iter_mut().filter(|it| it.severity == Severity::Error) {
                error.message += " (this server keeps the file's last good version)";
            }
        }
        Known { stamp, was_good: last_good.is_some() || !parsed.is_broken(), parsed }
    }

    /// Gives whether any file reads differently now.
    fn refresh(&mut self, scan: &Scan) -> bool {
        let is_stale =
            |found: &&Found| self.files.get(&found.path).is_none_or(|known| known.stamp != Some(found.stamp));
        let stale: Vec<_> = scan.found.iter().filter(is_stale).collect();
        let read = |found: &&Found| (found.path.clone(), self.read(found, &scan.directories));
        let fresh: Vec<_> = if stale.len() < PARALLEL_FROM {
            stale.iter().map(read).collect()
        } else {
            stale.par_iter().map(read).collect()
        };

        let mut changed = false;
        for (path, known) in fresh {
            changed |= self.files.get(&path).is_none_or(|before| before.parsed != known.parsed);
            self.files.insert(path, known);
        }
        if self.files.len() > scan.found.len() {
            let present: FxHashSet<_> = scan.found.iter().map(|found| &found.path).collect();
            self.files.retain(|path, _| present.contains(path));
            changed = true;
        }
        changed
    }

    fn gather(&self, scan: &Scan) -> Loaded {
        let mut loaded =
            Loaded { diagnostics: scan.diagnostics.clone(), folders: scan.places.clone(), ..Loaded::default() };
        let mut user_uris = FxHashSet::default();
        let mut files: Vec<_> =
            scan.found.iter().filter_map(|it| Some((it, &self.files.get(&it.path)?.parsed))).collect();
        if scan.found.iter().any(|found| found.target.is_some()) {
            // A file that is reached twice yields its rule once for each folder that it covers, in the reading of the
            // editor that loads it unasked.
            files.sort_by_key(|(_, parsed)| {
                parsed.rules.iter().all(|it| matches!(it.activation, Activation::Request | Activation::Manual))
            });
            let mut served = FxHashSet::default();
            files.retain(|(found, parsed)| {
                let folder = parsed.rules.first().map(|rule| rule.origin.folder.as_str());
                **parsed != Parsed::default() && served.insert((found.real(), folder))
            });
        }
        for parsed in files.into_iter().map(|(_, parsed)| parsed).chain(&self.presets) {
            for rule in &parsed.rules {
                let mut rule = Arc::clone(rule);
                // Two listed directories may hold files of one name.
                if rule.origin.source == Source::User && !user_uris.insert(rule.origin.uri.clone()) {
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
}

impl RuleRepository for FileRepository {
    fn load(&mut self, reach: Reach<'_>) -> Option<Loaded> {
        if !self.find_bases(reach) {
            return None;
        }
        let mut scan = Scan::of(&self.options, &self.bases);
        if let Some(tracker) = &self.tracker {
            tracker.follow(std::mem::take(&mut scan.interest));
        }
        let changed = self.refresh(&scan);
        let same_scan = |last: &Scan| last.diagnostics == scan.diagnostics && last.places == scan.places;
        let loaded = (changed || !self.scan.as_ref().is_some_and(same_scan)).then(|| self.gather(&scan));
        self.scan = Some(Scan { found: Vec::new(), ..scan });
        loaded
    }
}

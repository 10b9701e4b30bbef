//! The rule source of a process that lives on. It reads again only the files whose stamps have changed.

use std::ffi::OsString;

use agentrules_domain::base::diagnostic::Severity;
use agentrules_domain::rules::{Loaded, Reach, RuleSource};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::ServerCache;
use super::finder::{Finder, gather};
use super::imported::ImportedRules;
use super::options::Options;
use super::parallel;
use super::scan::{FoundFile, Scan};
use super::watch::Tracker;
use crate::fs::Stamp;
use crate::rules::dialect::{ParsedFile, RuleParser};

pub struct LiveRules {
    finder: Finder,
    presets: Vec<ParsedFile>,
    files: FxHashMap<OsString, KnownFile>,
    /// The latest scan, against which the next is compared.
    scan: Option<Scan>,
    imported: ImportedRules,
    tracker: Option<Tracker>,
    uses_cache: bool,
}

struct KnownFile {
    /// `None` when the file was so new that it could change again without its stamp showing it, or could not be read.
    stamp: Option<Stamp>,
    parsed: ParsedFile,
    /// Whether the rules in `parsed` come from a version without errors.
    was_good: bool,
}

impl LiveRules {
    /// After each scan, `tracker` is told which folders the rules depend on.
    pub fn new(options: Options, parser: RuleParser, tracker: Option<Tracker>) -> Self {
        Self {
            finder: Finder::new(options, parser),
            presets: Vec::new(),
            files: FxHashMap::default(),
            scan: None,
            imported: ImportedRules::default(),
            tracker,
            uses_cache: false,
        }
    }

    /// For a server: the first load takes what an earlier server parsed, if no file has changed since.
    pub fn cached(self) -> Self {
        Self { uses_cache: true, ..self }
    }

    fn first_scan(&mut self, reach: Reach<'_>) -> Scan {
        let cache_file = self.finder.cache_file(None);
        let mut scan = || {
            self.finder.find_bases(reach);
            self.finder.scan()
        };
        let (cache, scan) =
            if self.uses_cache { parallel::both(|| ServerCache::read(&cache_file), scan) } else { (None, scan()) };
        if !self.uses_cache || !scan.found.iter().all(|found| found.stamp.is_settled()) {
            self.presets = self.finder.presets();
            return scan;
        }
        let found: Vec<_> = scan.found.iter().collect();
        let fingerprint = scan.fingerprint(&found);
        let parse = || {
            let mut files = self.finder.read_all(&found, &scan);
            files.extend(self.finder.presets());
            ServerCache::write(&cache_file, fingerprint, &files);
            files
        };
        let mut files =
            cache.filter(|cache| cache.fingerprint == fingerprint).map_or_else(parse, |cache| cache.files).into_iter();
        self.files.reserve(found.len());
        for (found, parsed) in found.into_iter().zip(&mut files) {
            let known =
                KnownFile { stamp: parsed.is_lasting().then_some(found.stamp), was_good: !parsed.is_broken(), parsed };
            self.files.insert(found.path.clone().into(), known);
        }
        self.presets = files.collect();
        scan
    }

    /// Gives whether any file reads differently now.
    fn refresh(&mut self, scan: &Scan) -> bool {
        let has_new_lock = self.scan.as_ref().is_some_and(|last| last.lock.text != scan.lock.text);
        let is_stale = |found: &&FoundFile| {
            has_new_lock || self.files.get(found.path.as_os_str()).is_none_or(|it| it.stamp != Some(found.stamp))
        };
        let stale: Vec<_> = scan.found.iter().filter(is_stale).collect();
        let stamps: Vec<_> = stale.iter().map(|found| Some(found.stamp).filter(Stamp::is_settled)).collect();

        let mut changed = false;
        for ((found, stamp), mut parsed) in stale.iter().zip(stamps).zip(self.finder.read_all(&stale, scan)) {
            let before = self.files.get(found.path.as_os_str());
            // A file that breaks while it is being served keeps its last good version.
            let last_good = before.filter(|known| known.was_good && parsed.is_broken());
            if let Some(KnownFile { parsed: good, .. }) = last_good {
                (parsed.rules, parsed.prompt) = (good.rules.clone(), good.prompt.clone());
                for error in parsed.diagnostics.iter_mut().filter(|it| it.severity == Severity::Error) {
                    error.message += " (this server keeps the file's last good version)";
                }
            }
            changed |= before.is_none_or(|before| before.parsed != parsed);
            let stamp = stamp.filter(|_| parsed.is_lasting());
            let was_good = last_good.is_some() || !parsed.is_broken();
            self.files.insert(found.path.clone().into(), KnownFile { stamp, parsed, was_good });
        }
        if self.files.len() > scan.found.len() {
            let present: FxHashSet<_> = scan.found.iter().map(|found| found.path.as_os_str()).collect();
            self.files.retain(|path, _| present.contains(path.as_os_str()));
            changed = true;
        }
        changed
    }
}

impl RuleSource for LiveRules {
    fn load(&mut self, reach: Reach<'_>) -> Option<Loaded> {
        let mut scan = if self.scan.is_none() {
            self.first_scan(reach)
        } else {
            self.finder.find_bases(reach).then(|| self.finder.scan())?
        };
        // The lock decides the ids in files that have not changed.
        if self.scan.as_ref().is_some_and(|last| last.packs != scan.packs) {
            self.files.values_mut().for_each(|known| known.stamp = None);
        }
        let same_scan = |last: &Scan| last.diagnostics == scan.diagnostics && last.places == scan.places;
        let changed = self.refresh(&scan) | !self.scan.as_ref().is_some_and(same_scan);
        let loaded = (changed || !self.imported.paths.is_empty()).then(|| {
            let files =
                scan.found.iter().filter_map(|it| Some((Some(it), &self.files.get(it.path.as_os_str())?.parsed)));
            gather(&scan, files.chain(self.presets.iter().map(|preset| (None, preset))).collect())
        });
        let loaded = loaded.and_then(|mut loaded| {
            let before =
                std::mem::replace(&mut self.imported, ImportedRules::by(&loaded.rules, &self.finder, &scan.lock));
            self.imported.add_to(&mut loaded);
            (changed || before != self.imported).then_some(loaded)
        });
        if let Some(tracker) = &self.tracker {
            scan.interest.paths.extend(self.imported.paths.iter().cloned());
            tracker.follow(std::mem::take(&mut scan.interest));
        }
        self.scan = Some(Scan { found: Vec::new(), ..scan });
        loaded
    }
}

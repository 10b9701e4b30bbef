//! The repository of a hook. Each call looks at every rule file's stamp, and parses only when one has changed.
//!
//! Each base has its own cache files, named for the settings and valid for one set of stamps and one binary. They are
//! disposable: one that is missing, stale or damaged is a miss, and one that cannot be written costs only time.

use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use agentrules_domain::diagnostic::{Code, Severity};
use agentrules_domain::rules::{Loaded, Reach, RuleRepository};
use rustc_hash::FxBuildHasher;

use super::scan::{Found, Scan};
use super::stamp::Stamp;
use super::{Finder, Options, gather};
use crate::dialect::{Parsed, Reader};
use crate::store;

pub struct CachedRepository {
    finder: Finder,
    /// A hook is too short-lived to scan the same folders twice.
    scan: Option<Scan>,
    loaded: Option<Part>,
}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Part {
    /// The files with a guard or a problem, which is all that most calls need.
    Guards,
    All,
}

/// Each file's position among those of its base. The presets follow the root's files.
type Entries = Vec<(usize, Parsed)>;

impl CachedRepository {
    pub fn new(options: Options, reader: Reader) -> Self {
        Self { finder: Finder::new(options, reader), scan: None, loaded: None }
    }

    fn entries(&self, base: &Path, files: &[&Found], scan: &Scan, part: Part) -> Entries {
        let Finder { options, reader, .. } = &self.finder;
        let name = FxBuildHasher.hash_one((base, format!("{options:?}"), &reader.language));
        let file = |part: Part| options.project.data("cache").join(format!("{name:016x}.{part:?}"));
        let binary = std::env::current_exe().and_then(fs::metadata).ok().map(|metadata| Stamp::of(&metadata));
        let stamps: Vec<_> = files.iter().map(|it| (it.path.as_os_str(), it.real().as_os_str(), it.stamp)).collect();
        let fingerprint = FxBuildHasher.hash_one((env!("CARGO_PKG_VERSION"), binary, &scan.directories, stamps));
        if let Some(entries) = read(&file(part), fingerprint) {
            return entries;
        }

        let is_settled = files.iter().all(|found| found.stamp.is_settled());
        let presets = if base == options.project.root { self.finder.presets() } else { Vec::new() };
        let all: Entries = self.finder.read_all(files, scan).into_iter().chain(presets).enumerate().collect();
        let matters = |parsed: &Parsed| {
            parsed.rules.iter().any(|rule| rule.metadata.has_guard)
                || parsed.diagnostics.iter().any(|it| it.severity > Severity::Info)
        };
        let mut guards: Entries = all.iter().filter(|(_, parsed)| matters(parsed)).cloned().collect();
        // One file holds all of a team's rules.
        guards.iter_mut().for_each(|(_, parsed)| parsed.rules.retain(|rule| rule.metadata.has_guard));
        // A file that could not be read may be readable next time, with the same stamp.
        let is_whole = !all.iter().flat_map(|(_, it)| &it.diagnostics).any(|it| it.code == Code::Unreadable);
        if is_settled && is_whole {
            store::remove_old(&options.project.data("cache"));
            write(&file(Part::Guards), fingerprint, &guards);
            write(&file(Part::All), fingerprint, &all);
        }
        if part == Part::All { all } else { guards }
    }
}

/// The first eight bytes vouch for both the fingerprint and the content.
fn seal(fingerprint: u64, content: &[u8]) -> [u8; 8] {
    FxBuildHasher.hash_one((fingerprint, content)).to_le_bytes()
}

fn read(file: &Path, fingerprint: u64) -> Option<Entries> {
    let bytes = fs::read(file).ok()?;
    let (_, content) = bytes.split_first_chunk().filter(|(found, content)| **found == seal(fingerprint, content))?;
    postcard::from_bytes(content).ok()
}

fn write(file: &Path, fingerprint: u64, entries: &Entries) {
    if let Ok(content) = postcard::to_stdvec(entries) {
        store::write_private(file, &[&seal(fingerprint, &content), content.as_slice()].concat()).ok();
    }
}

impl RuleRepository for CachedRepository {
    fn load(&mut self, reach: Reach<'_>) -> Option<Loaded> {
        let wanted = if matches!(reach, Reach::GuardsTowards(_)) { Part::Guards } else { Part::All };
        let part = self.loaded.filter(|loaded| *loaded > wanted).unwrap_or(wanted);
        if self.finder.find_bases(reach) {
            self.scan = None;
        } else if self.loaded == Some(part) {
            return None;
        }
        let scan = self.scan.take().unwrap_or_else(|| self.finder.scan());
        let root = &self.finder.options.project.root;
        let nested = self.finder.bases.iter().filter(|base| *base != root);
        let by_base: Vec<(Vec<&Found>, Entries)> = ([root].into_iter().chain(nested).enumerate())
            .map(|(number, base): (usize, &PathBuf)| {
                let files: Vec<_> = scan.found.iter().filter(|found| found.base == number).collect();
                let entries = self.entries(base, &files, &scan, part);
                (files, entries)
            })
            .collect();
        let files = by_base
            .iter()
            .flat_map(|(files, entries)| entries.iter().map(|(at, parsed)| (files.get(*at).copied(), parsed)));
        let loaded = gather(&scan, files.collect());
        (self.scan, self.loaded) = (Some(scan), Some(part));
        Some(loaded)
    }
}

//! The rule source of a hook. Each call looks at every rule file's stamp, parses only when one has changed, and loads only
//! the rules that bear on the files in hand.
//!
//! Each base has its own cache file, named for the settings and valid for one set of stamps and one binary.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use agentrules_domain::base::path::ProjectPath;
use agentrules_domain::rules::{Loaded, Reach, RuleSource};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cache::{CacheEntry, HookCache, Listing};
use super::finder::{Finder, gather};
use super::imported::ImportedRules;
use super::options::Options;
use super::scan::{FoundFile, Scan};
use crate::rules::dialect::{ParsedFile, RuleParser};

pub struct CachedRules {
    finder: Finder,
    /// A hook is too short-lived to scan the same folders twice.
    scan: Option<Scan>,
    /// Nor does it read a cache twice. They are by their files.
    caches: FxHashMap<PathBuf, HookCache>,
    has_guards: bool,
    /// Whether the latest load had to parse, and so has every rule.
    is_whole: bool,
}

struct Base<'a> {
    folder: &'a Path,
    files: Vec<&'a FoundFile>,
    cache_file: PathBuf,
    fingerprint: u64,
    pieces: Vec<CacheEntry>,
    /// `None` once `pieces` has all that there is.
    cache: Option<HookCache>,
}

impl CachedRules {
    pub fn new(options: Options, parser: RuleParser) -> Self {
        Self {
            finder: Finder::new(options, parser),
            scan: None,
            caches: FxHashMap::default(),
            has_guards: false,
            is_whole: false,
        }
    }

    fn open<'a>(&mut self, number: usize, folder: &'a Path, scan: &'a Scan) -> Base<'a> {
        let files: Vec<_> = scan.found.iter().filter(|found| found.base == number).collect();
        let fingerprint = scan.fingerprint(&files);
        let cache_file = self.finder.cache_file(Some(folder));
        let cache = self.caches.remove(&cache_file).or_else(|| HookCache::open(&cache_file));
        let cache = cache.filter(|cache| cache.fingerprint == fingerprint);
        let pieces = cache.as_ref().map(|cache| cache.guards.clone()).unwrap_or_default();
        let mut base = Base { folder, files, cache_file, fingerprint, pieces, cache };
        if base.cache.is_none() {
            self.parse(&mut base, scan);
        }
        base
    }

    /// The presets follow the root's files.
    fn parse(&self, base: &mut Base<'_>, scan: &Scan) {
        let project = &self.finder.options.project;
        let is_settled = base.files.iter().all(|found| found.stamp.is_settled());
        let presets = if base.folder == project.root { self.finder.presets() } else { Vec::new() };
        base.pieces = self.finder.read_all(&base.files, scan).into_iter().chain(presets).enumerate().collect();
        base.cache = None;
        if is_settled {
            HookCache::write(&base.cache_file, base.fingerprint, &base.pieces);
        }
    }

    /// Adds the rules that may apply to `files`, or to any, and their namesakes, which may replace them.
    fn add_guidance(&self, bases: &mut [Base<'_>], files: Option<&[ProjectPath]>, scan: &Scan) {
        let bytes: Vec<_> = bases.iter_mut().map(|base| base.cache.as_mut().and_then(HookCache::index)).collect();
        let indexes: Vec<Option<Vec<Listing<'_>>>> =
            bytes.iter().map(|it| postcard::from_bytes(it.as_ref()?).ok()).collect();
        for (base, _) in bases.iter_mut().zip(&indexes).filter(|(base, index)| base.cache.is_some() && index.is_none())
        {
            self.parse(base, scan);
        }
        let may_apply = |listing: &&Listing<'_>| match (&listing.hints, files) {
            (Some(hints), Some(files)) => {
                files.iter().any(|file| hints.iter().any(|hint| file.as_str().contains(hint)))
            }
            _ => true,
        };
        let loaded = bases
            .iter()
            .flat_map(|base| &base.pieces)
            .flat_map(|(_, parsed)| &parsed.rules)
            .map(|rule| rule.id().as_str());
        let ids = indexes.iter().flatten().flatten().filter(may_apply).map(|listing| listing.id).chain(loaded);
        let ids: FxHashSet<_> = ids.map(|id| FxBuildHasher.hash_one(id)).collect();
        for (base, index) in bases.iter_mut().zip(&indexes) {
            let Some((cache, index)) = base.cache.as_mut().zip(index.as_ref()) else { continue };
            match cache.pieces(index.iter().filter(|listing| ids.contains(&FxBuildHasher.hash_one(listing.id)))) {
                Some(pieces) => base.pieces.extend(pieces),
                None => self.parse(base, scan),
            }
        }
    }
}

/// By the position of their file.
fn joined(pieces: Vec<CacheEntry>) -> BTreeMap<usize, ParsedFile> {
    let mut files = BTreeMap::<usize, ParsedFile>::new();
    for (position, piece) in pieces {
        let file = files.entry(position).or_default();
        file.rules.extend(piece.rules);
        file.diagnostics.extend(piece.diagnostics);
    }
    files
}

impl RuleSource for CachedRules {
    fn load(&mut self, reach: Reach<'_>) -> Option<Loaded> {
        let only_guards = matches!(reach, Reach::GuardsTowards(_));
        if self.finder.find_bases(reach) {
            self.scan = None;
        } else if self.is_whole || (only_guards && self.has_guards) {
            return None;
        }
        let scan = self.scan.take().unwrap_or_else(|| self.finder.scan());
        let root = &self.finder.options.project.root;
        let folders: Vec<_> =
            [root].into_iter().chain(self.finder.bases.iter().filter(|base| *base != root)).cloned().collect();
        let mut bases: Vec<_> =
            folders.iter().enumerate().map(|(number, folder)| self.open(number, folder, &scan)).collect();
        if !only_guards {
            self.add_guidance(&mut bases, if let Reach::Towards(files) = reach { Some(files) } else { None }, &scan);
        }
        let is_whole = bases.iter().all(|base| base.cache.is_none());
        self.caches.extend(bases.iter_mut().filter_map(|base| Some((base.cache_file.clone(), base.cache.take()?))));
        let by_base: Vec<_> = bases.into_iter().map(|base| (base.files, joined(base.pieces))).collect();
        let files =
            by_base.iter().flat_map(|(files, parsed)| parsed.iter().map(|(at, it)| (files.get(*at).copied(), it)));
        let mut loaded = gather(&scan, files.collect());
        if is_whole || !only_guards {
            ImportedRules::by(&loaded.rules, &self.finder, &scan.lock).add_to(&mut loaded);
        }
        drop(by_base);
        (self.scan, self.has_guards, self.is_whole) = (Some(scan), true, is_whole);
        Some(loaded)
    }
}

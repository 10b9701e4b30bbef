//! Cache files of parsed rules. A hook's has those of one base, in pieces, behind an index that says which a call needs.
//! A server's has all of them.
//!
//! Each is a fingerprint and then sealed parts. It is valid for that fingerprint, and disposable: one that is missing,
//! stale or damaged is a miss.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use agentrules_domain::base::diagnostic::Severity;
use agentrules_domain::rules::{Activation, Rule};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::rules::dialect::ParsedFile;
use crate::store;

/// Small parts are read into the same memory, one after the other, which saves page faults.
const FILES_A_PART: usize = 16;

/// One rule, or a file's diagnostics, with the file's position among those of its base.
pub(super) type CacheEntry = (usize, ParsedFile);

/// What the index says of a piece that has a rule without a guard.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Listing<'a> {
    pub(super) id: &'a str,
    /// A file that the rule applies to has one of these in its path. `None` for a rule that any call may need.
    #[serde(borrow)]
    pub(super) hints: Option<Vec<&'a str>>,
    start: u64,
    length: u32,
    seal: u64,
}

/// Its parts are the pieces that every call needs, the index, and the other pieces.
pub(super) struct HookCache {
    file: File,
    pub(super) fingerprint: u64,
    /// The pieces with a guard or a problem, which is all that most calls need.
    pub(super) guards: Vec<CacheEntry>,
    index_start: u64,
}

/// Its parts are runs of files, and an empty one ends it.
pub(super) struct ServerCache {
    pub(super) fingerprint: u64,
    /// Every file that the scan found, and then the presets.
    pub(super) files: Vec<ParsedFile>,
}

fn seal(fingerprint: u64, content: &[u8]) -> u64 {
    FxBuildHasher.hash_one((fingerprint, content))
}

fn hints(rule: &Rule) -> Option<Vec<&str>> {
    let longest = |literals: &mut dyn Iterator<Item = _>| literals.max_by_key(|it: &&str| it.len()).unwrap_or_default();
    match rule.activation {
        Activation::Files => Some(rule.metadata.apply_to.literals().map(|mut it| longest(&mut it)).collect()),
        Activation::Manual => Some(Vec::new()),
        Activation::Always | Activation::Request | Activation::Guard => None,
    }
}

fn framed(fingerprint: u64, part: &(impl Serialize + ?Sized)) -> Option<Vec<u8>> {
    let part = postcard::to_stdvec(part).ok()?;
    Some([&(part.len() as u64).to_le_bytes()[..], &seal(fingerprint, &part).to_le_bytes(), &part].concat())
}

/// One that cannot be written costs only time.
fn save(path: &Path, fingerprint: u64, parts: &[Vec<u8>]) -> Option<()> {
    store::remove_old(path.parent()?);
    let mut content = fingerprint.to_le_bytes().to_vec();
    content.reserve(parts.iter().map(Vec::len).sum());
    parts.iter().for_each(|part| content.extend(part));
    store::write_private(path, &content).ok()
}

fn read_number(file: &mut File) -> Option<u64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes).ok().map(|()| u64::from_le_bytes(bytes))
}

fn read_part(file: &mut File, fingerprint: u64) -> Option<Vec<u8>> {
    let length = read_number(file)?;
    let seal = read_number(file)?;
    read_sealed(file, fingerprint, length, seal)
}

fn read_sealed(file: &mut File, fingerprint: u64, length: u64, expected: u64) -> Option<Vec<u8>> {
    // A damaged length must not cost that much memory.
    let mut bytes = Vec::with_capacity(usize::try_from(length).ok().filter(|length| *length < 1 << 28)?);
    file.take(length).read_to_end(&mut bytes).ok()?;
    (seal(fingerprint, &bytes) == expected).then_some(bytes)
}

impl ServerCache {
    pub(super) fn write(path: &Path, fingerprint: u64, files: &[ParsedFile]) -> Option<()> {
        files.iter().all(ParsedFile::is_lasting).then_some(())?;
        let parts = files.chunks(FILES_A_PART).chain([&[][..]]).map(|part| framed(fingerprint, part));
        save(path, fingerprint, &parts.collect::<Option<Vec<_>>>()?)
    }

    /// It may be stale. So it can be read while the scan that tells is still under way.
    pub(super) fn read(path: &Path) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let fingerprint = read_number(&mut file)?;
        let mut files = Vec::new();
        loop {
            let part: Vec<ParsedFile> = postcard::from_bytes(&read_part(&mut file, fingerprint)?).ok()?;
            if part.is_empty() {
                return Some(Self { fingerprint, files });
            }
            files.extend(part);
        }
    }
}

impl HookCache {
    pub(super) fn open(path: &Path) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let fingerprint = read_number(&mut file)?;
        let guards = postcard::from_bytes(&read_part(&mut file, fingerprint)?).ok()?;
        Some(Self { index_start: file.stream_position().ok()?, file, fingerprint, guards })
    }

    pub(super) fn write(path: &Path, fingerprint: u64, files: &[CacheEntry]) -> Option<()> {
        files.iter().all(|(_, file)| file.is_lasting()).then_some(())?;
        let mut guards = Vec::new();
        let mut index = Vec::new();
        let mut rest = Vec::new();
        for (position, parsed) in files {
            let problems = parsed.diagnostics.iter().filter(|it| it.severity > Severity::Info).cloned().collect();
            let rules = parsed.rules.iter().filter(|rule| rule.metadata.has_guard).cloned().collect();
            let essential = ParsedFile { rules, prompt: None, diagnostics: problems };
            guards.extend((essential != ParsedFile::default()).then_some((*position, essential)));
            for rule in parsed.rules.iter().filter(|rule| !rule.metadata.has_guard) {
                let piece =
                    postcard::to_stdvec(&(position, ParsedFile { rules: vec![rule.clone()], ..ParsedFile::default() }))
                        .ok()?;
                let start = rest.len() as u64;
                let length = piece.len().try_into().ok()?;
                let seal = seal(fingerprint, &piece);
                index.push(Listing { id: rule.id().as_str(), hints: hints(rule), start, length, seal });
                rest.extend(piece);
            }
        }
        save(path, fingerprint, &[framed(fingerprint, &guards)?, framed(fingerprint, &index)?, rest])
    }

    pub(super) fn index(&mut self) -> Option<Vec<u8>> {
        self.file.seek(SeekFrom::Start(self.index_start)).ok()?;
        read_part(&mut self.file, self.fingerprint)
    }

    /// After the index has been read, and in its order.
    pub(super) fn pieces<'a>(&mut self, listings: impl Iterator<Item = &'a Listing<'a>>) -> Option<Vec<CacheEntry>> {
        let base = self.file.stream_position().ok()?;
        let mut at = 0;
        let mut read = |listing: &Listing<'_>| {
            if listing.start != at {
                self.file.seek(SeekFrom::Start(base + listing.start)).ok()?;
            }
            at = listing.start + u64::from(listing.length);
            postcard::from_bytes(&read_sealed(&mut self.file, self.fingerprint, listing.length.into(), listing.seal)?)
                .ok()
        };
        listings.map(&mut read).collect()
    }
}

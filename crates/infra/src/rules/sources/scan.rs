//! Lists the files that may be rules, and holds every path to the whitelist. It reads none of them.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, Metadata};
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};

use agentrules_domain::base::diagnostic::{Code, Diagnostic, Severity};
use agentrules_domain::packs::LOCK_FILE;
use agentrules_domain::rules::COPIES_LOCK;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::copies::CopiesLock;
use super::options::Options;
use super::pack_lock::{self, PackFolders};
use super::parallel;
use super::watch::Interest;
use crate::fs::{Project, Stamp, canonical};
use crate::rules::dialect::{self, PlaceStep};
use crate::team::TeamFiles;

const MAX_OPEN_FOLDERS: usize = 64;
/// Below this many files, starting a thread costs more than it saves.
const SHARED_FROM: usize = 300;

#[derive(Debug)]
pub(super) struct FoundFile {
    /// Where the file appears to lie, which decides what it is.
    pub(super) path: PathBuf,
    /// Where it really lies, if a symlink led to it.
    pub(super) target: Option<PathBuf>,
    pub(super) stamp: Stamp,
    /// Which base it was found in, in their order. The root and the listed directories are 0.
    pub(super) base: usize,
}

impl FoundFile {
    pub(super) fn real(&self) -> &Path {
        self.target.as_deref().unwrap_or(&self.path)
    }
}

#[derive(Debug, Default)]
pub(super) struct Scan {
    /// Files before links to files, then by path.
    pub(super) found: Vec<FoundFile>,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// The listed directories, as the paths in `found` start.
    pub(super) directories: Vec<PathBuf>,
    /// The rule folders that exist, for people to read.
    pub(super) places: Vec<String>,
    pub(super) packs: PackFolders,
    pub(super) interest: Interest,
    pub(super) lock: CopiesLock,
}

impl Scan {
    pub(super) fn of(options: &Options, bases: &BTreeSet<PathBuf>) -> Self {
        let project = &options.project;
        let mut scanner = Scanner {
            project,
            whitelist: vec![project.root.clone()],
            walked: FxHashSet::default(),
            trail: Vec::new(),
            base: 0,
            unstamped: Vec::new(),
            open_folders: 0,
            scan: Self::default(),
        };
        // A listed directory of the user's may be a symlink to anywhere. One in the project is the project's word.
        let is_projects = |path: &Path| {
            project.is_searchable() && path.starts_with(&project.root) && !path.starts_with(&project.home)
        };
        for directory in &options.directories {
            let real = canonical(directory);
            let is_ours = real.starts_with(&project.root) && !is_projects(directory);
            scanner.scan.directories.push(if is_ours { real.clone() } else { directory.clone() });
            scanner.whitelist.extend((!is_projects(directory)).then_some(real));
        }
        for (number, base) in
            bases.iter().enumerate().filter(|(_, base)| **base == project.root || canonical(base) == **base)
        {
            scanner.base = number;
            scanner.places_in(base, base, &[]);
        }
        scanner.base = 0;
        for directory in scanner.scan.directories.clone() {
            scanner.listed(&directory);
        }

        scanner.stamp();
        let lock = pack_lock::read(project);
        if let Err(cause) = &lock {
            scanner.fault(Code::InvalidValue, &project.root.join(LOCK_FILE), cause);
        }
        scanner.scan.packs = PackFolders::of(lock);
        let mut scan = scanner.scan;
        let files = TeamFiles::of(project);
        let team = files.rules_file();
        // A boundary that cannot be read must not switch the team's guards off.
        if options.with_team
            && let Ok(metadata) = team.metadata()
            && files.is_outside() != Ok(true)
        {
            scan.interest.paths.insert(team.clone());
            scan.found.push(FoundFile { path: team, target: None, stamp: Stamp::of(&metadata), base: 0 });
        }
        scan.lock = CopiesLock::of(project);
        if scan.lock.text.is_some() {
            let path = project.root.join(COPIES_LOCK);
            scan.found.push(FoundFile { path, target: None, stamp: Stamp::default(), base: 0 });
        }
        scan.interest.paths.insert(project.root.join(COPIES_LOCK));
        scan.interest.bases.extend(bases.iter().cloned());
        scan.found.sort_unstable_by(|a, b| {
            (a.target.is_some(), a.path.as_os_str(), a.base).cmp(&(b.target.is_some(), b.path.as_os_str(), b.base))
        });
        scan.found.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
        scan.diagnostics.sort();
        scan.diagnostics.dedup();
        scan.places.sort();
        scan.places.dedup();
        scan
    }

    /// It changes whenever parsing `files` could give another result, under the same options.
    pub(super) fn fingerprint(&self, files: &[&FoundFile]) -> u64 {
        let binary = std::env::current_exe().and_then(fs::metadata).ok().map(|metadata| Stamp::of(&metadata));
        let stamps: Vec<_> =
            files.iter().map(|it| (it.path.as_os_str(), it.target.as_deref().map(Path::as_os_str), it.stamp)).collect();
        FxBuildHasher.hash_one((
            env!("CARGO_PKG_VERSION"),
            binary,
            &self.directories,
            &self.packs,
            stamps,
            &self.lock.text,
        ))
    }
}

/// Throughout, `path` is where something appears to lie and `real` is canonical.
struct Scanner<'a> {
    project: &'a Project,
    whitelist: Vec<PathBuf>,
    /// The real folders of the current place. Each is walked once, however many links lead to it.
    walked: FxHashSet<PathBuf>,
    /// The real folders that lead to the current one.
    trail: Vec<PathBuf>,
    base: usize,
    /// Plain files, whose stamps are still to be taken. Each keeps its folder open.
    unstamped: Vec<(DirEntry, FoundFile)>,
    open_folders: usize,
    scan: Scan,
}

impl Scanner<'_> {
    fn listed(&mut self, path: &Path) {
        let real = canonical(path);
        self.scan.interest.paths.extend([path.to_owned(), real.clone()]);
        if fs::symlink_metadata(path).is_ok()
            && let Some((real, metadata)) = self.follow(path, path)
        {
            self.place(path, &real, &metadata);
        }
    }

    /// Looks for places in a base, or, after `names`, in a folder such as `.cursor`.
    fn places_in(&mut self, path: &Path, real: &Path, names: &[&str]) {
        self.scan.interest.bases.insert(real.to_owned());
        for entry in self.entries(path, real) {
            let name = entry.file_name();
            let Some(name) = name.to_str() else { continue };
            let names = [names, &[name]].concat();
            let path = path.join(name);
            let Some(step) = dialect::step(&names) else { continue };
            if name.eq_ignore_ascii_case(crate::fs::FOLDER) && self.project.is_home(&path) {
                continue;
            }
            match (step, self.resolve(&path, &entry)) {
                (PlaceStep::Place, Some((real, metadata))) => self.place(&path, &real, &metadata),
                (PlaceStep::OnTheWay, Some((real, metadata))) if metadata.is_dir() => {
                    self.places_in(&path, &real, &names)
                }
                _ => {}
            }
        }
    }

    fn place(&mut self, path: &Path, real: &Path, metadata: &Metadata) {
        if metadata.is_dir() {
            self.scan.places.push(self.project.display(path));
            self.walked.clear();
            self.folder(path, real);
        } else {
            self.file(path.to_owned(), real.to_owned(), metadata);
        }
    }

    fn folder(&mut self, path: &Path, real: &Path) {
        if real == self.project.home.join("data") || !self.walked.insert(real.to_owned()) {
            return;
        }
        self.scan.interest.folders.insert(real.to_owned());
        self.trail.push(real.to_owned());
        let mut folders = Vec::new();
        let is_linked = real.as_os_str() != path.as_os_str();
        for entry in self.entries(path, real) {
            let name = entry.file_name();
            let is_candidate = dialect::is_candidate(&name.to_string_lossy());
            let Ok(kind) = entry.file_type() else { continue };
            let is_lock = name.as_encoded_bytes().starts_with(b".#");
            if name == ".git"
                || name == "node_modules"
                || is_lock
                || !(is_candidate || kind.is_dir() || kind.is_symlink())
            {
                continue;
            }
            if kind.is_file() && !is_linked {
                let found = FoundFile { path: entry.path(), target: None, stamp: Stamp::default(), base: self.base };
                self.unstamped.push((entry, found));
                continue;
            }
            let path = path.join(&name);
            match self.resolve(&path, &entry) {
                Some((real, metadata)) if metadata.is_dir() => folders.push((kind.is_symlink(), path, real)),
                Some((real, metadata)) if is_candidate => self.file(path, real, &metadata),
                _ => {}
            }
        }
        self.open_folders += 1;
        if self.open_folders >= MAX_OPEN_FOLDERS {
            self.stamp();
        }
        // Real folders first, so that a link to one of them is the one that is passed over.
        folders.sort();
        for (_, path, real) in folders {
            self.folder(&path, &real);
        }
        self.trail.pop();
    }

    /// Most of a hook's time at a thousand rules goes here, so a second thread takes half.
    fn stamp(&mut self) {
        let stamp = |files: &mut [(DirEntry, FoundFile)]| {
            files
                .iter_mut()
                .for_each(|(entry, found)| found.stamp = entry.metadata().as_ref().map(Stamp::of).unwrap_or_default());
        };
        if self.unstamped.len() < SHARED_FROM {
            stamp(&mut self.unstamped);
        } else {
            let half = self.unstamped.len() / 2;
            let (theirs, ours) = self.unstamped.split_at_mut(half);
            parallel::both(|| stamp(ours), || stamp(theirs));
        }
        self.scan.found.extend(self.unstamped.drain(..).map(|(_, found)| found));
        self.open_folders = 0;
    }

    fn file(&mut self, path: PathBuf, real: PathBuf, metadata: &Metadata) {
        let target = (real.as_os_str() != path.as_os_str()).then_some(real);
        if target.as_deref().is_some_and(|target| !is_same_kind(&path, target)) {
            return self.fault(
                Code::BrokenSymlink,
                &path,
                "links to a file that is not a rule file, so it is not read; remove the link",
            );
        }
        self.scan.found.push(FoundFile { path, target, stamp: Stamp::of(metadata), base: self.base });
    }

    fn entries(&mut self, path: &Path, real: &Path) -> Vec<DirEntry> {
        match fs::read_dir(real) {
            Ok(entries) => return entries.flatten().collect(),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
            Err(error) => self.fault(Code::Unreadable, path, &format!("cannot be listed: {error}")),
        }
        Vec::new()
    }

    fn resolve(&mut self, path: &Path, entry: &DirEntry) -> Option<(PathBuf, Metadata)> {
        if entry.file_type().ok()?.is_symlink() {
            self.follow(path, &entry.path())
        } else {
            Some((entry.path(), entry.metadata().ok()?))
        }
    }

    fn follow(&mut self, path: &Path, link: &Path) -> Option<(PathBuf, Metadata)> {
        let Ok(real) = dunce::canonicalize(link).map(crate::fs::native) else {
            // The target may yet appear.
            let target =
                fs::read_link(link).ok().zip(link.parent()).map(|(target, from)| canonical(&from.join(target)));
            let awaited = target.filter(|target| self.allows(target));
            self.scan.interest.paths.extend(awaited);
            self.fault(Code::BrokenSymlink, path, "is a symlink that loops or leads nowhere; correct or remove it");
            return None;
        };
        if !self.allows(&real) {
            let message = "links to a place outside the project and the listed directories, so it is not read; \
                           add that place to rules.directories in your own config";
            self.fault(Code::OutsideWhitelist, path, message);
            return None;
        }
        let holder = link.parent().map(canonical).unwrap_or_default();
        if self.trail.iter().chain([&holder]).any(|folder| folder.starts_with(&real)) {
            self.fault(Code::BrokenSymlink, path, "is a symlink that loops back to a folder above it; remove it");
            return None;
        }
        self.scan.interest.paths.insert(real.clone());
        let metadata = fs::metadata(&real).ok()?;
        Some((real, metadata))
    }

    fn allows(&self, real: &Path) -> bool {
        self.whitelist.iter().any(|allowed| real.starts_with(allowed))
    }

    fn fault(&mut self, code: Code, path: &Path, message: &str) {
        self.scan.diagnostics.push(Diagnostic::new(Severity::Error, code, &self.project.display(path), 1, message));
    }
}

/// A link called `notes.md` must not make us serve `.env`.
fn is_same_kind(link: &Path, target: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    match dialect::extension(&name(target)) {
        Some(kind) => {
            matches!(kind.as_str(), "md" | "mdc" | "markdown") || dialect::extension(&name(link)) == Some(kind)
        }
        None => dialect::step(&[&name(target)]) == Some(PlaceStep::Place),
    }
}

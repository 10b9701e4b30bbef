//! Where the project and the home are.

use std::io;
use std::path::{Path, PathBuf};

use agentrules_domain::action::Layout;
use agentrules_domain::base::path::ProjectPath;
use agentrules_domain::base::spelling::LetterCase;
use agentrules_domain::base::store::StoreError;

use super::files;
use super::paths::{canonical, native, normal, slashed};

pub const FOLDER: &str = ".agentrules";

/// All three paths are canonical.
#[derive(Debug, Clone)]
pub struct Project {
    pub root: PathBuf,
    /// agentrules' own home.
    pub home: PathBuf,
    /// What `~` stands for.
    pub user_home: PathBuf,
}

impl Project {
    /// The project that `folder` lies in.
    pub fn around(folder: &Path, home: &Path, user_home: &Path) -> Self {
        let mut project = Self::at(folder, home, user_home);
        let has_rules = |folder: &&Path| folder.join(FOLDER).is_dir() && !project.is_home(&folder.join(FOLDER));
        let repository = project.root.ancestors().find(|folder| folder.join(".git").exists());
        if let Some(root) = repository.or_else(|| project.root.ancestors().find(has_rules)) {
            project.root = root.to_owned();
        }
        project
    }

    pub fn at(root: &Path, home: &Path, user_home: &Path) -> Self {
        Self { root: canonical(root), home: canonical(home), user_home: canonical(user_home) }
    }

    /// Whether `folder` is the home, which is never a project's `.agentrules`. Nor is the default home.
    pub fn is_home(&self, folder: &Path) -> bool {
        folder == self.home || folder == self.user_home.join(FOLDER) || canonical(folder) == self.home
    }

    /// A client that starts us in `/` or in the user's home has given us no project to search.
    pub fn is_searchable(&self) -> bool {
        !self.user_home.starts_with(&self.root)
    }

    pub fn data(&self, name: &str) -> PathBuf {
        self.home.join("data").join(name)
    }

    pub fn layout(&self) -> Layout {
        // Windows often gives it by a short name.
        let temp = slashed(&if cfg!(windows) { canonical } else { normal }(&std::env::temp_dir()));
        Layout { root: slashed(&self.root), home: slashed(&self.user_home), temp, own_home: slashed(&self.home) }
    }

    /// A path from the settings: `~` is the user's home, and a relative one starts at the root.
    pub fn resolve(&self, written: &str) -> PathBuf {
        let path = &native(written.replace('\\', "/"));
        normal(&path.strip_prefix("~").map_or_else(|_| self.root.join(path), |rest| self.user_home.join(rest)))
    }

    /// `path` is absolute or starts at the root, and need not exist. Gives `None` outside the project.
    pub fn locate(&self, path: &Path) -> Option<ProjectPath> {
        let path = normal(&self.root.join(path));
        let inside = |path: &Path| ProjectPath::new(&path.strip_prefix(&self.root).ok()?.to_string_lossy());
        inside(&path).or_else(|| inside(&canonical(&path)))
    }

    /// As `locate`, for a path as an agent writes it: also with `~`, or as a `file:` URI.
    pub fn locate_written(&self, written: &str) -> Option<ProjectPath> {
        let decoded =
            written.strip_prefix("file://").map(|path| percent_encoding::percent_decode_str(path).decode_utf8_lossy());
        let path = self.resolve(decoded.as_deref().unwrap_or(written));
        let on_disk = (LetterCase::OWN == LetterCase::Ignored).then(|| canonical(&path));
        self.locate(&on_disk.filter(|it| LetterCase::OWN.same(&slashed(it), &slashed(&path))).unwrap_or(path))
    }

    /// Whether anything lies at `path`, which is absolute or starts at the root.
    pub(crate) fn has(&self, path: &str) -> Result<bool, StoreError> {
        files::exists(&self.root.join(path)).map_err(|error| StoreError(format!("{path} {error}")))
    }

    /// A cloned repository can hold a symlink that would carry a write out of the project.
    pub fn check_inside(&self, path: &Path) -> io::Result<()> {
        let message = || format!("{} leads out of the project through a symlink; remove the link", self.display(path));
        if canonical(path).starts_with(&self.root) { Ok(()) } else { Err(io::Error::other(message())) }
    }

    /// From the root when inside it, else absolute.
    pub fn display(&self, path: &Path) -> String {
        slashed(path.strip_prefix(&self.root).ok().filter(|_| self.root.parent().is_some()).unwrap_or(path))
    }
}

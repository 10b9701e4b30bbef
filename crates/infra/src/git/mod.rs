//! What agentrules needs of git, read from its files: starting `git` would cost a hook more than all its other work.

mod ignores;

use std::path::{Path, PathBuf};

pub use ignores::Ignores;

use crate::files;
use crate::project::canonical;

#[derive(Debug, Clone)]
pub struct GitFolders {
    /// This work tree's own folder, which holds `HEAD`.
    pub own: PathBuf,
    /// The folder that all work trees of the repository share.
    pub common: PathBuf,
}

impl GitFolders {
    pub fn of(work_tree: &Path) -> Option<Self> {
        let dot_git = work_tree.join(".git");
        if dot_git.is_dir() {
            return Some(Self { own: dot_git.clone(), common: dot_git });
        }
        let own = canonical(&work_tree.join(line_of(&dot_git)?.strip_prefix("gitdir:")?.trim()));
        let common = line_of(&own.join("commondir")).map_or_else(|| own.clone(), |path| canonical(&own.join(path)));
        Some(Self { own, common })
    }
}

fn line_of(path: &Path) -> Option<String> {
    Some(files::read_text(path, 4096).ok()?.trim().to_owned())
}

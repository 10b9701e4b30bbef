//! Where to work.

use std::env;
use std::path::{Path, PathBuf};

use agentrules_infra::fs::{FOLDER, Project, native};

use super::error::{Error, Result};

/// What the command line says about where to work.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct Location {
    /// A settings file, read after the home's and the project's
    #[arg(long, global = true, display_order = 900, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// The project's root [default: the nearest folder with .git, or else with .agentrules]
    #[arg(long, global = true, display_order = 900, value_name = "DIR")]
    pub(crate) project: Option<PathBuf>,
    /// In place of `AGENTRULES_HOME`, for the library.
    #[arg(skip)]
    pub(crate) home: Option<PathBuf>,
}

impl Location {
    /// The project, for someone who works in `folder`.
    pub(crate) fn project(&self, folder: &Path) -> Result<Project> {
        let given_home = self
            .home
            .clone()
            .or_else(|| env::var_os("AGENTRULES_HOME").filter(|home| !home.is_empty()).map(PathBuf::from));
        let user_home = env::home_dir().or_else(|| given_home.clone());
        let user_home = user_home.ok_or_else(|| Error::new("there is no home folder; set HOME or AGENTRULES_HOME"))?;
        // A client starts us without a shell, so nothing has expanded `~`.
        let expand = |path: &Path| path.strip_prefix("~").map_or_else(|_| native(path), |rest| user_home.join(rest));
        let home = given_home.as_deref().map_or_else(|| user_home.join(FOLDER), expand);
        match self.project.as_deref().map(expand) {
            Some(root) if root.is_dir() => Ok(Project::at(&root, &home, &user_home)),
            Some(root) => Err(Error::new(format!("--project {}: no such folder", root.display()))),
            None => Ok(Project::around(folder, &home, &user_home)),
        }
    }
}

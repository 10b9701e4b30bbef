//! Wiring for checkpoints.

use std::time::Duration;

use agentrules_domain::checkpoints::Checkpoints;
use agentrules_infra::clock::SystemClock;
use agentrules_infra::fs::Project;
use agentrules_infra::git::{Git, UncommittedInGit};
use agentrules_infra::store::{CheckpointedFiles, FileCheckpoints};

use super::App;

pub(crate) fn store(project: &Project, patience: Duration) -> FileCheckpoints {
    FileCheckpoints::new(&project.data("checkpoints"), &project.root, patience)
}

pub(crate) struct CheckpointPorts<'a> {
    pub(crate) disk: CheckpointedFiles<'a>,
    git: UncommittedInGit<'a>,
}

impl<'a> CheckpointPorts<'a> {
    pub(crate) fn new(project: &'a Project, store: &'a FileCheckpoints, git: &'a Git) -> Self {
        Self { disk: CheckpointedFiles { root: &project.root, store }, git: UncommittedInGit { project, git } }
    }

    pub(crate) fn checkpoints(&self, app: &App) -> Checkpoints<'_> {
        let limits = app.settings.checkpoints.limits();
        Checkpoints { store: self.disk.store, disk: &self.disk, git: &self.git, clock: &SystemClock, limits }
    }
}

/// The project whose checkpoints are meant. Without its `.git`, its root is known only from those. An id may
/// also be of the project around a submodule.
pub(crate) fn project_of(app: &App, has_id: bool) -> Project {
    let own = &app.project;
    let working_folder = app.working_folder();
    let inner = working_folder.ancestors().take_while(|folder| *folder != own.root && folder.starts_with(&own.root));
    let looks_outside = has_id || !own.root.join(".git").exists();
    let outer = own.root.ancestors().skip(1).filter(|folder| looks_outside && !own.user_home.starts_with(folder));
    let mut candidates =
        inner.chain([own.root.as_path()]).chain(outer).map(|root| Project { root: root.into(), ..own.clone() });
    candidates.find(|project| store(project, Duration::ZERO).has_checkpoints()).unwrap_or_else(|| own.clone())
}

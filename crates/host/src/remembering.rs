//! Wiring for memory: who is writing, where and when.

use agentrules_domain::hook::{Cadence, Notes};
use agentrules_domain::memory::{MemoryStore, Notebook, Room, ScopeChange};
use agentrules_domain::secrets;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::app::App;
use crate::error::{Error, Result};
use crate::wire::{self, Boot, Brief, ListScopes, Memories, Recall, Remember, Remembered, SaveScope, Scopes, Update};

/// Memory, in the terms that tools and commands share.
pub(crate) struct Remembering<'a> {
    pub(crate) notebook: Notebook<'a>,
    brief_chars: usize,
}

impl App {
    pub(crate) fn remembering(&self, client: &str) -> Remembering<'_> {
        // A client that starts us in the user's home has given us no project.
        let project = Some(&self.project).filter(|project| project.is_searchable());
        let now = Timestamp::now();
        let notebook = Notebook {
            store: &self.database as &dyn MemoryStore,
            project: project.map(|project| project.identity()),
            branch: project.and_then(|project| project.line_of_work()),
            client: secrets::excerpt(client, 100),
            now,
            today: now.to_zoned_datetime(TimeZone::system()).date(),
        };
        Remembering { notebook, brief_chars: self.settings.memory.boot_chars }
    }

    pub(crate) fn uses_memory(&self) -> bool {
        self.settings.server.toolsets.iter().any(|set| set == "memory")
    }

    pub(crate) fn reminders(&self) -> Option<Cadence> {
        let memory = Some(&self.settings.memory).filter(|memory| memory.remind && self.uses_memory())?;
        Some(Cadence { turns: memory.remind_turns, pause_minutes: memory.remind_pause_minutes })
    }
}

impl Notes for App {
    fn brief(&self, max_bytes: usize) -> Option<String> {
        let is_wanted = self.settings.memory.boot && self.uses_memory() && self.database_file().exists();
        let Remembering { notebook, brief_chars } = is_wanted.then(|| self.remembering("hook"))?;
        let material = notebook.material(None, true).ok().filter(|material| !material.is_empty())?;
        Some(notebook.brief(material, Room { chars: brief_chars, bytes: max_bytes }).trim_end().to_owned())
    }

    fn is_in_use(&self) -> bool {
        self.database_file().exists() && self.remembering("hook").notebook.is_in_use() == Ok(true)
    }
}

impl Remembering<'_> {
    pub(crate) fn boot(&self, Boot { scope, max_chars }: Boot) -> Result<Brief> {
        let chars = max_chars.unwrap_or(self.brief_chars);
        if chars == 0 {
            return Err(Error::new("maxChars must be at least 1"));
        }
        let material = self.notebook.material(scope.as_deref(), true)?;
        Ok(Brief { markdown: self.notebook.brief(material, Room { chars, bytes: usize::MAX }) })
    }

    pub(crate) fn remember(&self, note: Remember) -> Result<Remembered> {
        Ok(self.notebook.remember(note.try_into()?)?.into())
    }

    pub(crate) fn recall(&self, recall: Recall) -> Result<Memories> {
        let memories = match recall.id.as_deref().filter(|id| !id.is_empty()) {
            Some(id) => vec![self.show(id)?],
            None => self.notebook.recall(&recall.try_into()?)?.into_iter().map(Into::into).collect(),
        };
        Ok(Memories { memories, note: None })
    }

    pub(crate) fn show(&self, id: &str) -> Result<wire::Memory> {
        let (memory, related) = self.notebook.show(id)?;
        Ok(wire::Memory::whole(memory, related))
    }

    pub(crate) fn update(&self, update: Update) -> Result<wire::Memory> {
        Ok(self.notebook.update(&update.id.clone(), update.try_into()?)?.into())
    }

    pub(crate) fn delete(&self, ids: &[String]) -> Result<Vec<String>> {
        Ok(self.notebook.delete(ids)?)
    }

    pub(crate) fn scopes(&self, ListScopes { kind, status }: ListScopes) -> Result<Scopes> {
        let (scopes, own) = self.notebook.scopes(kind.as_deref(), status.as_deref())?;
        Ok(Scopes { scopes: scopes.into_iter().map(|scope| wire::Scope::new(scope, own.as_ref())).collect() })
    }

    pub(crate) fn save_scope(&self, SaveScope { id, name, status, properties }: SaveScope) -> Result<wire::Scope> {
        let scope = self.notebook.save_scope(&id, ScopeChange { name, status, properties })?;
        Ok(wire::Scope::new(scope, self.notebook.scopes(Some("global"), None)?.1.as_ref()))
    }

    pub(crate) fn counts(&self) -> Result<wire::MemoryCounts> {
        Ok(self.notebook.tallies()?.into())
    }
}

//! Wiring for memory: who is writing, where and when, and for a team's member, which store a scope belongs to.

use std::time::Duration;

use agentrules_domain::guard::StoreError;
use agentrules_domain::hook::{Cadence, Notes};
use agentrules_domain::memory::{Change, Kind, Material, MemoryStore, Notebook, Question, Room, ScopeChange, Status};
use agentrules_domain::{secrets, text};
use agentrules_infra::team::{Connection, RemoteError, TeamFiles};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::app::App;
use crate::error::{Error, Fault, Result};
use crate::service::{Context, Visitor};
use crate::wire::{self, Boot, Brief, ListScopes, Memories, Recall, Remember, Remembered, SaveScope, Scopes, Update};

const PATIENCE: Duration = Duration::from_secs(5);
/// Leaves the rest of a second to the start hook's other work.
const BRIEF_PATIENCE: Duration = Duration::from_millis(800);
const TEAM_IS_MISSING: &str = "The team's notes could not be fetched; the boot tool tries again.";

/// Memory, in the terms that tools, routes and commands share. A team's member writes `global` here and all else to
/// the team, and reads both.
pub(crate) struct Remembering<'a> {
    app: &'a App,
    pub(crate) notebook: Notebook<'a>,
    team: Option<std::result::Result<Connection, StoreError>>,
}

impl App {
    pub(crate) fn remembering(&self, client: &str) -> Remembering<'_> {
        self.remembering_within(client, PATIENCE)
    }

    fn remembering_within(&self, client: &str, patience: Duration) -> Remembering<'_> {
        // A client that starts us in the user's home has given us no project.
        let project = Some(&self.project).filter(|project| project.is_searchable());
        let context = Context {
            client: client.into(),
            project: project.map(|project| project.identity()),
            branch: project.and_then(|project| project.line_of_work()),
        };
        let membership = TeamFiles::of(&self.project).membership().transpose();
        let team =
            membership.map(|found| found.map(|membership| Connection::new(membership, &json!(context), patience)));
        Remembering { app: self, notebook: self.notebook(context, None), team }
    }

    /// For a remote caller, whose project is the one that it names, if any.
    pub(crate) fn remembering_for(&self, visitor: &Visitor) -> Remembering<'_> {
        Remembering {
            app: self,
            notebook: self.notebook(visitor.context.clone(), Some(visitor.member.clone())),
            team: None,
        }
    }

    fn notebook(&self, Context { client, project, branch }: Context, member: Option<String>) -> Notebook<'_> {
        let (now, store) = (Timestamp::now(), &*self.database as &dyn MemoryStore);
        let (client, branch) = (secrets::excerpt(&client, 100), branch.map(|branch| secrets::excerpt(&branch, 300)));
        Notebook {
            store,
            project,
            branch,
            client,
            member,
            now,
            today: now.to_zoned_datetime(TimeZone::system()).date(),
        }
    }

    pub(crate) fn uses_memory(&self) -> bool {
        self.settings.server.offers("memory")
    }

    pub(crate) fn reminders(&self) -> Option<Cadence> {
        let memory = Some(&self.settings.memory).filter(|memory| memory.remind && self.uses_memory())?;
        Some(Cadence { turns: memory.remind_turns, pause_minutes: memory.remind_pause_minutes })
    }

    /// A hook has no time to create a database, or to connect to PostgreSQL.
    fn has_database_file(&self) -> bool {
        self.settings.storage.url.is_empty() && self.database_file().exists()
    }
}

impl Notes for App {
    fn brief(&self, max_bytes: usize) -> Option<String> {
        let memory = (self.settings.memory.boot && self.uses_memory())
            .then(|| self.remembering_within("hook", BRIEF_PATIENCE))?;
        let own = self.has_database_file().then(|| memory.notebook.material(None, true).ok()).flatten();
        let teams = memory.teams_material(None).transpose();
        let is_missing = teams.is_err() && TeamFiles::of(&self.project).is_in_use(&self.project.repository());
        let material = own.unwrap_or_default().join(teams.ok().flatten().unwrap_or_default());
        let room =
            Room { chars: self.settings.memory.boot_chars, bytes: max_bytes.saturating_sub(TEAM_IS_MISSING.len() + 1) };
        let brief = (!material.is_empty()).then(|| memory.notebook.brief(material, room).trim_end().to_owned());
        brief.into_iter().chain(is_missing.then(|| TEAM_IS_MISSING.into())).reduce(|brief, note| brief + "\n" + &note)
    }

    fn is_in_use(&self) -> bool {
        TeamFiles::of(&self.project).is_in_use(&self.project.repository())
            || (self.has_database_file() && self.remembering("hook").notebook.is_in_use() == Ok(true))
    }
}

fn is_global(scope: &str) -> bool {
    text::fold(scope) == "global"
}

fn path(collection: &str, id: &str) -> String {
    format!("/v1/{collection}/{}", Connection::encoded(id.trim()))
}

impl Remembering<'_> {
    pub(crate) fn is_member(&self) -> bool {
        self.team.is_some()
    }

    /// `None` for someone who is in no team.
    fn ask<T: DeserializeOwned>(&self, method: &str, path: &str, arguments: &impl Serialize) -> Option<Result<T>> {
        let call = |team: &Connection| match team.call(method, path, &json!(arguments)) {
            Err(RemoteError::Refused { status: 404, message }) => Err(Error::missing(message)),
            other => Ok(other?),
        };
        self.team.as_ref().map(|team| call(team.as_ref().map_err(Clone::clone)?))
    }

    /// Does something to a memory here, or if it is not here, at the team's.
    fn wherever<T>(&self, own: Result<T>, teams: impl FnOnce() -> Option<Result<T>>) -> Result<T> {
        match own {
            Err(error) if error.fault == Fault::Missing => teams().unwrap_or(Err(error)),
            own => own,
        }
    }

    /// What this machine and the team have, and a note if the team's part is missing. A scope may be known to only one.
    fn both<T>(own: Result<T>, teams: Option<Result<T>>) -> Result<(Vec<T>, Option<String>)> {
        match (own, teams) {
            (own, None) => Ok((vec![own?], None)),
            (own, Some(Ok(teams))) => Ok((own.into_iter().chain([teams]).collect(), None)),
            (Ok(own), Some(Err(error))) => Ok((vec![own], Some(format!("The team's memories are missing: {error}")))),
            (Err(_), Some(Err(error))) => Err(error),
        }
    }

    fn mark_in_use(&self) {
        TeamFiles::of(&self.app.project).mark_in_use(&self.app.project.repository());
    }

    fn teams_material(&self, scope: Option<&str>) -> Option<Result<Material>> {
        let material: Result<Material> = self.ask("GET", "/v1/boot/material", &json!({ "scope": scope }))?;
        if scope.is_none() && material.as_ref().is_ok_and(|material| !material.is_empty()) {
            self.mark_in_use();
        }
        Some(material)
    }

    pub(crate) fn boot(&self, Boot { scope, max_chars }: Boot) -> Result<Brief> {
        let chars = max_chars.unwrap_or(self.app.settings.memory.boot_chars);
        if chars == 0 {
            return Err(Error::new("maxChars must be at least 1"));
        }
        let own = self.notebook.material(scope.as_deref(), true).map_err(Error::from);
        let (parts, note) = Self::both(own, self.teams_material(scope.as_deref()))?;
        let material = parts.into_iter().fold(Material::default(), Material::join);
        Ok(Brief { markdown: self.notebook.brief(material, Room { chars, bytes: usize::MAX }), note })
    }

    pub(crate) fn remember(&self, note: Remember) -> Result<Remembered> {
        if !self.is_member() || note.scope.as_deref().map_or(self.notebook.project.is_none(), is_global) {
            return Ok(self.notebook.remember(note.try_into()?)?.into());
        }
        // A secret does not leave this machine. With an id, the note can be sent again if no answer comes.
        let (text, id) =
            (secrets::redact(&note.text).into_owned(), note.id.clone().unwrap_or_else(|| self.notebook.store.new_id()));
        let (own, supersedes): (Vec<_>, _) = note.supersedes.into_iter().partition(|id| self.notebook.show(id).is_ok());
        let (was_redacted, note) = (text != note.text, Remember { text, id: Some(id), supersedes, ..note });
        let send = || {
            self.ask::<Remembered>("POST", "/v1/memories", &note).unwrap_or_else(|| Err(Error::new("there is no team")))
        };
        match send().or_else(|error| if error.fault == Fault::Unavailable { send() } else { Err(error) }) {
            Ok(written) => {
                note.scope.is_none().then(|| self.mark_in_use());
                let superseded = [written.superseded, self.retire(own, &note)].concat();
                Ok(Remembered { redacted: was_redacted || written.redacted, superseded, ..written })
            }
            Err(error) if error.fault == Fault::Unavailable => {
                Err(Error::new(format!("this may not have been stored: {error}")))
            }
            Err(error) => Err(error),
        }
    }

    /// What a note that went to the team supersedes here, from before the joining. Gives their ids.
    fn retire(&self, mut ids: Vec<String>, note: &Remember) -> Vec<String> {
        if note.kind.parse() == Ok(Kind::Status) {
            let scopes = vec![note.scope.clone().unwrap_or("project".into())];
            let question = Question {
                words: None,
                kinds: vec![Kind::Status],
                scopes,
                statuses: vec![Status::Active],
                limit: usize::MAX,
            };
            let active = self.notebook.recall(&question).into_iter().flatten().map(|found| found.memory);
            ids.extend(active.filter(|it| it.branch.is_none() || it.branch == self.notebook.branch).map(|it| it.id));
        }
        ids.retain(|id| {
            self.notebook.update(id, Change { status: Some(Status::Superseded), ..Change::default() }).is_ok()
        });
        ids
    }

    pub(crate) fn recall(&self, recall: Recall) -> Result<Memories> {
        if let Some(id) = recall.id.as_deref().filter(|id| !id.is_empty()) {
            return Ok(Memories { memories: vec![self.show(id)?], note: None });
        }
        let own = self.notebook.recall(&recall.clone().try_into()?).map_err(Error::from);
        let own = own.map(|found| Memories { memories: found.into_iter().map(Into::into).collect(), note: None });
        let (limit, query) = (recall.limit(), recall.query.as_deref().map(|query| secrets::excerpt(query, 1000)));
        let (parts, note) = Self::both(own, self.ask("GET", "/v1/memories", &Recall { query, ..recall }))?;
        let (is_mixed, mut memories) =
            (parts.len() > 1, parts.into_iter().flat_map(|part| part.memories).collect::<Vec<_>>());
        if is_mixed {
            let score = |memory: &wire::Memory| memory.score.unwrap_or_default();
            memories.sort_by(|left, right| {
                score(right).total_cmp(&score(left)).then_with(|| right.created.cmp(&left.created))
            });
            memories.truncate(limit);
        }
        Ok(Memories { memories, note })
    }

    pub(crate) fn show(&self, id: &str) -> Result<wire::Memory> {
        let own = self.notebook.show(id).map(|(memory, related)| wire::Memory::whole(memory, related));
        self.wherever(own.map_err(Error::from), || self.ask("GET", &path("memories", id), &()))
    }

    pub(crate) fn update(&self, update: Update) -> Result<wire::Memory> {
        if let Some(scope) = update.scope.as_deref().filter(|_| self.is_member())
            && is_global(scope) != self.notebook.show(&update.id).is_ok()
        {
            return Err(Error::new(
                "global is yours and the other scopes are the team's, so it cannot move there; remember it anew",
            ));
        }
        let own = self.notebook.update(&update.id, update.clone().try_into()?);
        self.wherever(own.map(Into::into).map_err(Error::from), || {
            let text = update.text.as_deref().map(|text| secrets::redact(text).into_owned());
            let (redacted, id) = ((text != update.text).then_some(true), update.id.clone());
            let updated = self.ask("PATCH", &path("memories", &id), &Update { text, ..update })?;
            Some(updated.map(|memory: wire::Memory| wire::Memory { redacted, ..memory }))
        })
    }

    pub(crate) fn delete(&self, ids: &[String]) -> Result<Vec<String>> {
        if !self.is_member() {
            return Ok(self.notebook.delete(ids)?);
        }
        for id in ids {
            let own = self.notebook.delete(std::slice::from_ref(id)).map(|ids| json!(ids));
            self.wherever(own.map_err(Error::from), || self.ask("DELETE", &path("memories", id), &()))?;
        }
        Ok(ids.into())
    }

    pub(crate) fn scopes(&self, filter: ListScopes) -> Result<Scopes> {
        let (scopes, own) = self.notebook.scopes(filter.kind.as_deref(), filter.status.as_deref())?;
        let scopes = scopes.into_iter().map(|scope| wire::Scope::new(scope, own.as_ref())).collect();
        let (parts, note) = Self::both(Ok(Scopes { scopes, note: None }), self.ask("GET", "/v1/scopes", &filter))?;
        let mut scopes: Vec<wire::Scope> = Vec::new();
        for scope in parts.into_iter().flat_map(|part| part.scopes) {
            match scopes.iter_mut().find(|known| known.id == scope.id || (known.current && scope.current)) {
                Some(_) if is_global(&scope.id) => {}
                Some(known) => *known = scope,
                None => scopes.push(scope),
            }
        }
        Ok(Scopes { scopes, note })
    }

    pub(crate) fn save_scope(&self, scope: SaveScope) -> Result<wire::Scope> {
        let clean = secrets::redact_json(&json!(scope), 1 << 16);
        let redacted = (clean != json!(scope)).then_some(true);
        if let Some(saved) =
            (!is_global(&scope.id)).then(|| self.ask("PUT", &path("scopes", &scope.id), &clean)).flatten()
        {
            return saved.map(|saved: wire::Scope| wire::Scope { redacted, ..saved });
        }
        let SaveScope { id, name, status, properties } = scope;
        let scope = self.notebook.save_scope(&id, ScopeChange { name, status, properties })?;
        Ok(wire::Scope { redacted, ..wire::Scope::new(scope, self.notebook.scopes(Some("global"), None)?.1.as_ref()) })
    }

    /// Of this machine's store.
    pub(crate) fn counts(&self) -> Result<wire::MemoryCounts> {
        Ok(self.notebook.tallies()?.into())
    }
}

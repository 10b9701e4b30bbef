//! Export and import: everything, and safe to repeat.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::write::{check_id, fit_to_store, rivals};
use super::{Filter, Ledger, Memory, MemoryError, Notebook, Order, Result, Scope, ScopeId};
use crate::secrets;

/// One line of an export. A stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Entry {
    Scope(Scope),
    Memory(Memory),
}

/// Counts of memories.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Imported {
    pub added: usize,
    pub updated: usize,
    /// The store had them already, or a later version.
    pub unchanged: usize,
    pub redacted: usize,
}

impl Notebook<'_> {
    /// The scopes, and then the memories in the order in which they were stored.
    pub fn export(&self) -> Result<Vec<Entry>> {
        self.reading(|ledger| {
            let (scopes, memories) = (ledger.scopes("")?, ledger.list(&Filter::default(), Order::Stored, usize::MAX)?);
            Ok(scopes.into_iter().map(Entry::Scope).chain(memories.into_iter().map(Entry::Memory)).collect())
        })
    }

    /// All of them, or if one is faulty, none. Of two versions of an entry, the later stays.
    pub fn import(&self, mut entries: Vec<Entry>) -> Result<Imported> {
        entries.sort_by_key(|entry| matches!(entry, Entry::Memory(_)));
        self.writing(|ledger| {
            let (mut counts, mut statuses) = (Imported::default(), Vec::new());
            let (own_scopes, mut renamed) = (ledger.scopes("project.")?, BTreeMap::new());
            for entry in entries {
                // Two machines may know one project by two ids.
                if let Entry::Scope(scope @ Scope { origin: Some(_), .. }) = &entry
                    && let Some(own) = own_scopes.iter().find(|own| own.origin == scope.origin && own.id != scope.id)
                    && ledger.scope(&scope.id)?.is_none()
                {
                    renamed.insert(scope.id.clone(), own.id.clone());
                    continue;
                }
                match entry {
                    Entry::Scope(scope) if ledger.scope(&scope.id)?.is_some_and(|own| own.updated >= scope.updated) => {
                    }
                    Entry::Scope(scope) => ledger.put_scope(&scope.redacted()?)?,
                    Entry::Memory(memory) => {
                        let scope = renamed.get(&memory.scope).unwrap_or(&memory.scope).clone();
                        statuses.extend(self.take_in(ledger, Memory { scope, ..memory }, &mut counts)?);
                    }
                }
            }
            // Only now, since a later line may supersede the store's own status itself.
            for id in statuses {
                self.keep_latest(ledger, &id)?;
            }
            Ok(counts)
        })
    }

    /// Gives its id if it is stored as an active status.
    fn take_in(&self, ledger: &mut dyn Ledger, mut memory: Memory, counts: &mut Imported) -> Result<Option<String>> {
        check_id(&memory.id)?;
        let in_memory = |error: MemoryError| MemoryError::Invalid(format!("memory {}: {error}", memory.id));
        let (text, was_redacted) = fit_to_store(&memory.text).map_err(in_memory)?;
        if ledger.scope(&memory.scope)?.is_none() {
            self.register(ledger, Some(ScopeId::as_str(&memory.scope))).map_err(in_memory)?;
        }
        match ledger.get(&memory.id)? {
            Some(own) if own.updated >= memory.updated => {
                counts.unchanged += 1;
                return Ok(None);
            }
            Some(_) => counts.updated += 1,
            None => counts.added += 1,
        }
        counts.redacted += usize::from(was_redacted);
        memory.text = text;
        memory.history.iter_mut().for_each(|old| old.text = secrets::redact(&old.text).into_owned());
        ledger.put(&memory)?;
        Ok(memory.is_current_status().then_some(memory.id))
    }

    fn keep_latest(&self, ledger: &mut dyn Ledger, id: &str) -> Result<()> {
        let memory = super::fetch(ledger, id)?;
        let mut active = rivals(ledger, &memory)?;
        active.push(memory);
        active.sort_by_key(|it| it.updated);
        let Some(mut latest) = active.pop().filter(|_| !active.is_empty()) else { return Ok(()) };
        active.into_iter().try_for_each(|old| self.supersede(ledger, old, &mut latest))?;
        Ok(ledger.put(&latest)?)
    }
}

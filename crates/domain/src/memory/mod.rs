//! Memory: what is still moving. Decisions, status and tasks outlive a conversation here, and can become rules.

mod brief;
mod mention;
mod model;
mod notebooks;
mod promotion;
mod rank;
mod recall;
mod scope;
mod store;
mod transfer;
mod write;

pub use brief::{Material, Room};
use jiff::Timestamp;
use jiff::civil::Date;
pub use mention::{Mention, Relation};
pub use model::{Kind, Memory, Priority, Revision, Status};
pub use notebooks::{Gathered, Notebooks, TeamMemory};
pub use promotion::{Promotion, PromotionError};
pub use recall::{Found, Question};
pub use scope::{Identity, Scope, ScopeChange, ScopeId, ScopeView};
pub use store::{Filter, Ledger, MemoryStore, Order, Probe, Tally};
pub use transfer::{Entry, Imported};
pub use write::{Change, Note, Remembered, Written};

use crate::guard::StoreError;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum MemoryError {
    /// The caller's mistake, with the remedy.
    #[error("{0}")]
    Invalid(String),
    #[error("no memory has the id \"{0}\"; `agentrules memory search`, or recall, finds ids")]
    Unknown(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

type Result<T> = std::result::Result<T, MemoryError>;

/// The use cases of one store, for one caller at one moment.
pub struct Notebook<'a> {
    pub store: &'a dyn MemoryStore,
    /// `None` for a caller that is in no project.
    pub project: Option<Identity>,
    pub branch: Option<String>,
    pub client: String,
    pub member: Option<String>,
    pub now: Timestamp,
    /// In the caller's time zone.
    pub today: Date,
}

impl Notebook<'_> {
    fn reading<T>(&self, work: impl FnOnce(&mut dyn Ledger) -> Result<T>) -> Result<T> {
        store::once(|work| self.store.read(work), work)
    }

    fn writing<T>(&self, work: impl FnOnce(&mut dyn Ledger) -> Result<T>) -> Result<T> {
        store::once(|work| self.store.write(work), work)
    }
}

fn fetch(ledger: &mut dyn Ledger, id: &str) -> Result<Memory> {
    ledger.get(id.trim())?.ok_or_else(|| MemoryError::Unknown(crate::secrets::excerpt(id, 40)))
}

/// The choice that `written` spells. The first spelling of each is ours.
fn choose<T: Copy>(what: &str, written: &str, choices: &[(T, &'static [&'static str])]) -> Result<T> {
    let chosen = choices.iter().find(|(_, names)| names.iter().any(|name| crate::text::same_name(name, written)));
    chosen.map(|(choice, _)| *choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().filter_map(|(_, names)| names.first().copied()).collect();
        MemoryError::Invalid(format!("{what} must be one of {}", names.join(", ")))
    })
}

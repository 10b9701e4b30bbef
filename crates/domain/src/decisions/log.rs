//! The port to the decision log.

use super::record::DecisionRecord;
use crate::base::store::StoreError;

/// Entries of a log, newest first. A part that cannot be read is an error in its place, and the rest still follow.
pub type LogEntries<'a, T> = Box<dyn Iterator<Item = Result<T, StoreError>> + Send + 'a>;

pub trait DecisionLog: Send + Sync {
    /// For a decision that is about to be made.
    fn new_id(&self) -> String;
    fn append(&self, record: &DecisionRecord) -> Result<(), StoreError>;
    fn newest_first(&self) -> LogEntries<'_, DecisionRecord>;
}

/// The entries that can be read. A log with faults and no such entry is an error, so that it never passes for empty.
pub(crate) fn readable<T>(mut entries: LogEntries<'_, T>) -> Result<impl Iterator<Item = T>, StoreError> {
    let mut fault = None;
    let first = entries.find_map(|entry| entry.map_err(|error| fault = Some(error)).ok());
    match fault {
        Some(error) if first.is_none() => Err(StoreError(format!("{error}; mend it, or delete it to start a new log"))),
        _ => Ok(first.into_iter().chain(entries.flatten())),
    }
}

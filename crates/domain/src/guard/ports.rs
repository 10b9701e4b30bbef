//! What guards need from outside. Paths are absolute, with `/` separators.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{ActionKind, CodeRule, Record};

/// The state of the world. Each is asked only when a guard still needs it, and `None` is unknown.
pub trait Facts {
    fn exists(&self, _path: &str) -> Option<bool> {
        None
    }

    fn text(&self, _path: &str) -> Option<String> {
        None
    }

    /// `None` for what is not a folder.
    fn names_in(&self, _folder: &str) -> Option<Vec<String>> {
        None
    }

    /// The path with its symlinks resolved.
    fn real_path(&self, _path: &str) -> Option<String> {
        None
    }

    fn branch(&self, _folder: &str) -> Option<String> {
        None
    }

    fn is_branch(&self, _folder: &str, _name: &str) -> bool {
        false
    }

    /// Whether git tracks the file, or would.
    fn is_tracked(&self, _path: &str) -> Option<bool> {
        None
    }

    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// What the conversation has done so far, in order.
    fn history(&self) -> Option<Vec<Deed>> {
        None
    }

    /// In bytes.
    fn free_memory(&self) -> Option<u64> {
        None
    }

    /// The model's answer about an action, whose text is already redacted.
    fn judge(&self, _question: &str, _action: &str) -> Option<bool> {
        None
    }
}

/// For a past action, whose world is gone.
#[derive(Debug, Clone, Copy)]
pub struct NoFacts;

impl Facts for NoFacts {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Deed {
    /// A file, by its path in the project.
    Edited(String),
    /// A command that succeeded, by its words.
    Ran(Vec<String>),
}

/// Knows clients' tool names and argument keys.
pub trait CallReader: Send + Sync {
    fn read(&self, tool: &str, input: &serde_json::Value) -> ActionKind;
}

pub trait CodeMatcher: Send + Sync {
    fn validate(&self, rule: &CodeRule) -> Result<(), String>;
    /// Whether the file is in a language that it can parse.
    fn reads(&self, path: &str) -> bool;
    /// The bytes of each match.
    fn find(&self, rule: &CodeRule, path: &str, text: &str) -> Vec<Range<usize>>;
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

pub trait DecisionLog: Send + Sync {
    /// The time, in milliseconds since the epoch, and a new id.
    fn stamp(&self) -> (u64, String);
    fn append(&self, record: &Record) -> Result<(), StoreError>;
    fn newest_first(&self) -> Box<dyn Iterator<Item = Record> + Send + '_>;
}

/// Small values, each kept whole under a key.
pub trait Shelf<T>: Send + Sync {
    fn get(&self, key: &str) -> Option<T>;
    fn put(&self, key: &str, value: &T) -> Result<(), StoreError>;
    /// Of several processes that remove one key at once, exactly one is told that it did.
    fn remove(&self, key: &str) -> Result<bool, StoreError>;
    fn list(&self) -> Result<Vec<T>, StoreError>;
}

//! Trust, approvals and halts: one small JSON file each.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use agentrules_domain::guard::{Shelf, StoreError};
use agentrules_domain::text;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{decode, encode, failure, names, write_private};

#[derive(Debug, Clone)]
pub struct FileShelf {
    pub folder: PathBuf,
}

impl FileShelf {
    /// A key may be any text that a client sent, so it never becomes part of a path.
    fn file(&self, key: &str) -> PathBuf {
        self.folder.join(text::digest(&[key]) + ".json")
    }
}

impl<T: Serialize + DeserializeOwned> Shelf<T> for FileShelf {
    fn get(&self, key: &str) -> Option<T> {
        decode(&fs::read(self.file(key)).ok()?)
    }

    fn put(&self, key: &str, value: &T) -> Result<(), StoreError> {
        encode(value)
            .and_then(|bytes| write_private(&self.file(key), &bytes))
            .map_err(|error| failure(&self.folder, &error))
    }

    fn remove(&self, key: &str) -> Result<bool, StoreError> {
        match fs::remove_file(self.file(key)) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            Err(error) => Err(failure(&self.folder, &error)),
        }
    }

    fn list(&self) -> Result<Vec<T>, StoreError> {
        let read = |name: &String| decode(&fs::read(self.folder.join(name)).ok()?);
        Ok(names(&self.folder, ".json").iter().filter_map(read).collect())
    }
}

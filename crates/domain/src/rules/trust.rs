//! What a project may not do until a person has seen it: change most settings, or send actions to the judge.

use serde::{Deserialize, Serialize};

use crate::guard::{Shelf, StoreError};
use crate::text;

/// Something that a project asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub path: String,
    pub line: u32,
    /// All that it says, for a person to read.
    pub what: String,
}

impl Request {
    /// It changes when the request does, but not when it moves to another line.
    fn digest(&self) -> String {
        text::digest(&[&self.path, &self.what])
    }
}

/// What a person has trusted in one repository. A stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trust {
    digests: Vec<String>,
}

impl Trust {
    pub fn covers(&self, request: &Request) -> bool {
        !self.digests.is_empty() && self.digests.contains(&request.digest())
    }
}

/// Trust belongs to a repository, its work trees included.
pub struct Trustee {
    pub shelf: Box<dyn Shelf<Trust>>,
    pub repository: String,
}

impl Trustee {
    pub fn trust(&self) -> Trust {
        self.shelf.get(&self.repository).unwrap_or_default()
    }

    /// These requests, in place of whatever was trusted before.
    pub fn grant(&self, requests: &[Request]) -> Result<(), StoreError> {
        self.shelf.put(&self.repository, &Trust { digests: requests.iter().map(Request::digest).collect() })
    }

    pub fn revoke(&self) -> Result<(), StoreError> {
        self.shelf.remove(&self.repository).map(drop)
    }
}

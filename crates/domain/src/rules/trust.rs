//! What a project may not do until a person has seen it: change most settings, or send actions to the judge.

use serde::{Deserialize, Serialize};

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
    pub fn of(requests: &[Request]) -> Self {
        Self { digests: requests.iter().map(Request::digest).collect() }
    }

    pub fn covers(&self, request: &Request) -> bool {
        !self.digests.is_empty() && self.digests.contains(&request.digest())
    }
}

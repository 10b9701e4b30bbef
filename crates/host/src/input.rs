//! Reads one JSON value from stdin.

use std::io::{self, Read};

use agentrules_domain::guard::OverLimit;
use serde_json::Value;

const MAX_BYTES: u64 = 64 << 20;

pub(crate) enum Input {
    Json(Value),
    /// Too large or too deep to parse, with its start.
    OverLimit(OverLimit, String),
    Invalid(String),
}

pub(crate) fn read() -> Input {
    let mut bytes = Vec::new();
    if let Err(error) = io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes) {
        return Input::Invalid(error.to_string());
    }
    let json = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
    let over = |reason: &str| {
        Input::OverLimit(OverLimit::new(reason), String::from_utf8_lossy(json.get(..4096).unwrap_or(json)).into_owned())
    };
    if bytes.len() as u64 > MAX_BYTES {
        return over("its input is larger than 64 MiB");
    }
    match serde_json::from_slice(json) {
        Ok(value) => Input::Json(value),
        Err(error) if error.to_string().starts_with("recursion limit") => over("its input nests more than 128 deep"),
        Err(error) => Input::Invalid(error.to_string()),
    }
}

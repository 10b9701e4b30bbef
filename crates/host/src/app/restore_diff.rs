//! What restoring a file from a checkpoint would change, for a person to read.

use std::time::Duration;

use agentrules_domain::base::secrets;
use agentrules_domain::checkpoints::{FileState, RestoreStep};
use agentrules_infra::store::CheckpointedFiles;

use super::error::Result;

const MAX_DIFF_BYTES: u64 = 1 << 20;

/// From now to the state that would come back. Secrets are redacted.
pub(crate) fn of(RestoreStep { path, now, wanted }: &RestoreStep, disk: &CheckpointedFiles<'_>) -> Result<String> {
    let text = |state: &FileState, content: Option<Vec<u8>>| match state {
        FileState::Absent => Some(String::new()),
        FileState::Link { target } => Some(format!("a link to {target}\n")),
        _ => String::from_utf8(content?).ok().filter(|text| !text.contains('\0')),
    };
    let kept = match wanted {
        FileState::File { digest, size, .. } if *size <= MAX_DIFF_BYTES => Some(disk.store.content(digest)?),
        _ => None,
    };
    let mode = match (now, wanted) {
        (FileState::File { mode: old, .. }, FileState::File { mode: new, .. }) if old != new => {
            format!("{path}: mode {old:o} to {new:o}\n")
        }
        _ => String::new(),
    };
    let Some((old, new)) = text(now, disk.read(path, MAX_DIFF_BYTES).1).zip(text(wanted, kept)) else {
        return Ok(format!("{mode}{path} is binary, or too large to show"));
    };
    let is_same = old == new;
    let [old, new] = [old, new].map(|text| secrets::redact(&text).to_string());
    // What a diff would not show.
    let unseen = match (now, wanted) {
        (FileState::Absent, _) if is_same => Some("comes back as an empty file"),
        (_, FileState::Absent) if is_same => Some("is empty, and is removed"),
        _ if is_same => mode.is_empty().then_some("changes between a link and a file"),
        _ if old == new => Some("differs only in secrets, which are not shown"),
        _ => (old.replace("\r\n", "\n") == new.replace("\r\n", "\n")).then_some("differs only in its line endings"),
    };
    if let Some(change) = unseen {
        return Ok(format!("{mode}{path} {change}"));
    }
    let diff = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&old, &new);
    Ok(format!("{mode}{}", diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}"))).trim_end().into())
}

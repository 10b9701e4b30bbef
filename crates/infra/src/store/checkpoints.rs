//! One project's checkpoints: a log, and each content once, compressed and named by its SHA-256.
//!
//! A content is in place before the log names it, and the log before the head does. So a kill loses nothing that was kept.

use std::any::Any;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use agentrules_domain::base::store::StoreError;
use agentrules_domain::base::text;
use agentrules_domain::checkpoints::{Checkpoint, CheckpointHead, CheckpointStore};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    append_lines, decode, decode_strictly, encode, failure, lock, new_id, open_to_append, private, read_bytes,
    unreadable, write_private,
};
use crate::fs::slashed;

const LOG: &str = "log.jsonl";
const HEAD: &str = "head.json";
/// The correction of the latest entry. It is overwritten in place, which costs a tenth of replacing it.
const LATEST: &str = "latest.json";
const LOCK: &str = "lock";
const CONTENTS: &str = "contents";

#[derive(Debug, Clone)]
pub struct FileCheckpoints {
    folder: PathBuf,
    patience: Duration,
}

#[derive(Serialize, Deserialize)]
struct StoredHead<T> {
    log_length: u64,
    head: T,
}

pub(crate) fn digest_of(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl FileCheckpoints {
    /// `patience` is how long to wait for the lock.
    pub fn new(data: &Path, root: &Path, patience: Duration) -> Self {
        Self::in_folder(data.join(text::digest(&[&slashed(root)])), patience)
    }

    pub fn in_folder(folder: PathBuf, patience: Duration) -> Self {
        Self { folder, patience }
    }

    pub fn has_checkpoints(&self) -> bool {
        self.log_length() > 0
    }

    pub(crate) fn add_content(&self, digest: &str, content: &[u8]) -> Result<(), StoreError> {
        let file = self.folder.join(CONTENTS).join(digest);
        if file.metadata().is_ok_and(|it| it.len() > 0) {
            return Ok(());
        }
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        let written = encoder.write_all(content).and_then(|()| write_private(&file, &encoder.finish()?));
        written.map_err(|error| failure(&self.folder, &error))
    }

    pub fn content(&self, digest: &str) -> Result<Vec<u8>, StoreError> {
        let file = self.folder.join(CONTENTS).join(digest);
        let mut content = Vec::new();
        File::open(&file)
            .and_then(|it| ZlibDecoder::new(it).read_to_end(&mut content))
            .map_err(|error| unreadable(&file, &error))?;
        if digest_of(&content) == digest { Ok(content) } else { Err(unreadable(&file, &"it is damaged")) }
    }

    fn log_length(&self) -> u64 {
        self.folder.join(LOG).metadata().map_or(0, |it| it.len())
    }

    fn correction(&self) -> Option<Checkpoint> {
        decode(fs::read(self.folder.join(LATEST)).ok()?.split(|byte| *byte == b'\n').next()?)
    }

    fn overwrite_latest(&self, line: &[u8]) -> io::Result<()> {
        private().write(true).open(self.folder.join(LATEST))?.write_all(line)
    }

    fn failed(&self, result: io::Result<()>) -> Result<(), StoreError> {
        result.map_err(|error| failure(&self.folder, &error))
    }
}

impl CheckpointStore for FileCheckpoints {
    fn is_used(&self) -> bool {
        // If that cannot be told, taking the lock says why.
        self.folder.try_exists().unwrap_or(true)
    }

    fn lock(&self) -> Result<Box<dyn Any>, StoreError> {
        Ok(Box::new(lock(&self.folder.join(LOCK), self.patience)?))
    }

    fn new_id(&self) -> String {
        new_id(8)
    }

    fn head(&self) -> Result<Option<CheckpointHead>, StoreError> {
        let stored =
            read_bytes(&self.folder.join(HEAD))?.and_then(|bytes| decode::<StoredHead<CheckpointHead>>(&bytes));
        Ok(stored.filter(|it| it.log_length == self.log_length()).map(|it| it.head))
    }

    fn save_head(&self, head: &CheckpointHead) -> Result<(), StoreError> {
        let bytes = encode(&StoredHead { log_length: self.log_length(), head });
        self.failed(bytes.and_then(|bytes| write_private(&self.folder.join(HEAD), &bytes)))
    }

    fn log(&self) -> Result<Vec<Checkpoint>, StoreError> {
        let file = self.folder.join(LOG);
        let bytes = read_bytes(&file)?.unwrap_or_default();
        // A line that a kill or a full disk cut short never took effect. One that is whole must not be passed over.
        let is_whole = |line: &&[u8]| serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok();
        let entries = bytes.split(|byte| *byte == b'\n').filter(is_whole).map(decode_strictly::<Checkpoint>);
        let mut log = entries.collect::<Result<Vec<_>, _>>().map_err(|cause| unreadable(&file, &cause))?;
        log.extend(self.correction().filter(|it| log.last().is_some_and(|last| last.id == it.id)));
        Ok(log)
    }

    fn append(&self, checkpoint: &Checkpoint) -> Result<(), StoreError> {
        let append = || {
            let lines = self.correction().iter().chain([checkpoint]).map(encode).collect::<io::Result<Vec<_>>>()?;
            // First, or a kill would leave a correction of an entry that is no longer the latest.
            self.overwrite_latest(b"\n")?;
            append_lines(&mut open_to_append(&self.folder.join(LOG))?, &lines.concat())
        };
        self.failed(append())
    }

    fn amend(&self, correction: &Checkpoint) -> Result<(), StoreError> {
        self.failed(encode(correction).and_then(|line| self.overwrite_latest(&line)))
    }

    fn replace(&self, log: &[Checkpoint], digests: &BTreeSet<&str>) -> Result<(), StoreError> {
        let lines = log.iter().map(encode).collect::<io::Result<Vec<_>>>();
        self.failed(lines.and_then(|lines| write_private(&self.folder.join(LOG), &lines.concat())))?;
        let files = fs::read_dir(self.folder.join(CONTENTS)).into_iter().flatten().flatten();
        let mut unused = files.filter(|file| !digests.contains(&*file.file_name().to_string_lossy()));
        self.failed(unused.try_for_each(|file| fs::remove_file(file.path())))
    }

    fn remove_unused(&self, days: u64) {
        let others = self.folder.parent().and_then(|all| fs::read_dir(all).ok()).into_iter().flatten().flatten();
        for folder in others.map(|entry| entry.path()).filter(|folder| *folder != self.folder) {
            let age =
                folder.join(HEAD).metadata().and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age.as_secs() / 86_400 >= days.max(1)) {
                fs::remove_dir_all(folder).ok();
            }
        }
    }
}

//! The logs of decisions, deliveries and findings: JSON Lines in files named for their day, such as `2031-05-04.00000.jsonl`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::PathBuf;

use agentrules_domain::base::store::StoreError;
use agentrules_domain::decisions::{
    DecisionLog, DecisionRecord, Delivery, DeliveryLog, FindingLog, FindingRecord, LogEntries,
};
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;

use super::{append_lines, decode, decode_strictly, encode, failure, names, open_to_append, read_bytes, unreadable};

const ENDING: &str = ".jsonl";
/// The size limit is kept by deleting whole files, so it is divided among this many.
const FILES: u64 = 16;

#[derive(Debug, Clone)]
pub struct FileLog {
    pub folder: PathBuf,
    pub max_days: u64,
    pub max_bytes: u64,
}

impl FileLog {
    /// Why the log cannot be written, if it cannot. It creates nothing.
    pub fn fault(&self) -> Option<StoreError> {
        let nearest = self.folder.ancestors().find(|folder| folder.exists())?;
        let probe = tempfile::tempfile_in(nearest).and_then(|mut file| io::Write::write_all(&mut file, b"\n"));
        probe.err().map(|error| failure(&self.folder, &error))
    }

    /// How long each of its files is now.
    pub fn ends(&self) -> Result<BTreeMap<String, u64>, StoreError> {
        let end = |name: String| Some((name.clone(), self.folder.join(name).metadata().ok()?.len()));
        Ok(names(&self.folder, ENDING)?.into_iter().filter_map(end).collect())
    }

    /// At most `limit` of the decisions that follow `places`, oldest first. It moves the places past them.
    pub fn after(&self, places: &mut BTreeMap<String, u64>, limit: usize) -> Result<Vec<DecisionRecord>, StoreError> {
        let ends = self.ends()?;
        let mut records = Vec::new();
        places.retain(|name, place| ends.get(name).is_some_and(|end| end >= place));
        for name in ends.keys() {
            let place = places.entry(name.clone()).or_default();
            let file = File::open(self.folder.join(name))
                .and_then(|mut file| file.seek(SeekFrom::Start(*place)).map(|_| file));
            let mut file = BufReader::new(file.map_err(|error| unreadable(&self.folder.join(name), &error))?);
            let mut line = Vec::new();
            // A line without its end is still being written.
            while records.len() < limit && file.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
                *place += line.len() as u64;
                records.extend(decode::<DecisionRecord>(&std::mem::take(&mut line)));
            }
        }
        Ok(records)
    }

    fn write(&self, line: &[u8]) -> io::Result<()> {
        let now = Timestamp::now();
        let names = names(&self.folder, ENDING).map_err(io::Error::other)?;
        let today = day(now);
        let latest = names
            .iter()
            .rev()
            .find_map(|name| name.strip_prefix(&today)?.strip_suffix(ENDING)?.get(1..)?.parse::<u32>().ok());
        let open = |number: u32| open_to_append(&self.folder.join(format!("{today}.{number:05}{ENDING}")));
        let mut file = open(latest.unwrap_or(0))?;
        let is_full = file.metadata()?.len() >= self.max_bytes / FILES;
        if is_full {
            file = open(latest.unwrap_or(0) + 1)?;
        }
        if is_full || latest.is_none() {
            self.prune(&names, now);
        }
        append_lines(&mut file, line)
    }

    fn read_backwards<T: DeserializeOwned + Send + 'static>(&self) -> LogEntries<'_, T> {
        let names = match names(&self.folder, ENDING) {
            Ok(names) => names,
            Err(error) => {
                tracing::warn!("the log is left out: {error}");
                return Box::new(std::iter::once(Err(error)));
            }
        };
        Box::new(names.into_iter().rev().flat_map(|name| {
            let file = self.folder.join(name);
            let read = read_bytes(&file);
            let error = read.as_ref().err().cloned().map(Err);
            let mut bytes = read.ok().flatten().unwrap_or_default();
            let last_line = move || {
                let start = bytes.split_last()?.1.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
                Some(bytes.drain(start..).collect::<Vec<_>>())
            };
            let entry = move |line: Vec<u8>| decode_strictly(&line).map_err(|cause| unreadable(&file, &cause));
            // Whoever reads the log goes on with the rest of it, so the gap is mentioned here, once for each file.
            let mut is_mentioned = false;
            error.into_iter().chain(std::iter::from_fn(last_line).map(entry)).inspect(move |entry| {
                if let Err(error) = entry
                    && !std::mem::replace(&mut is_mentioned, true)
                {
                    tracing::warn!("part of the log is left out: {error}");
                }
            })
        }))
    }

    /// Leaves room for the file that has just been started.
    fn prune(&self, names: &[String], now: Timestamp) {
        let age = SignedDuration::from_hours(24 * self.max_days.min(36_500) as i64);
        let oldest = now.checked_sub(age).map(day).unwrap_or_default();
        let mut total = self.max_bytes / FILES;
        for name in names.iter().rev() {
            let file = self.folder.join(name);
            total += file.metadata().map_or(0, |metadata| metadata.len());
            if total > self.max_bytes || *name < oldest {
                fs::remove_file(file).ok();
            }
        }
    }
}

fn day(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}

impl DeliveryLog for FileLog {
    fn append(&self, delivery: &Delivery) -> Result<(), StoreError> {
        encode(delivery).and_then(|line| self.write(&line)).map_err(|error| failure(&self.folder, &error))
    }

    fn newest_first(&self) -> LogEntries<'_, Delivery> {
        self.read_backwards()
    }
}

impl FindingLog for FileLog {
    fn append(&self, record: &FindingRecord) -> Result<(), StoreError> {
        encode(record).and_then(|line| self.write(&line)).map_err(|error| failure(&self.folder, &error))
    }

    fn newest_first(&self) -> LogEntries<'_, FindingRecord> {
        self.read_backwards()
    }
}

impl DecisionLog for FileLog {
    fn new_id(&self) -> String {
        super::new_id(10)
    }

    fn append(&self, record: &DecisionRecord) -> Result<(), StoreError> {
        encode(record).and_then(|line| self.write(&line)).map_err(|error| failure(&self.folder, &error))
    }

    fn newest_first(&self) -> LogEntries<'_, DecisionRecord> {
        self.read_backwards()
    }
}

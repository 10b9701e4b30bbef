//! Runs another program, within limits of time and output.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

pub use subprocess::Exec;
use subprocess::Redirection;

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("did not start: {0}")]
    NotStarted(io::Error),
    #[error("gave no answer in time")]
    TooSlow,
}

#[derive(Debug)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub succeeded: bool,
}

/// The program is ended if it runs for longer, or prints more.
pub fn run(program: Exec, input: &str, patience: Duration, max_bytes: usize) -> Result<Output, ProcessError> {
    let (started, program) = (Instant::now(), program.stdout(Redirection::Pipe).stderr(Redirection::Pipe));
    let mut job = program.stdin(input.as_bytes().to_vec()).start().map_err(ProcessError::NotStarted)?;
    let read = job.communicate().and_then(|pipes| pipes.limit_time(patience).limit_size(max_bytes).read_string());
    let is_whole = read.as_ref().is_ok_and(|(stdout, stderr)| stdout.len() + stderr.len() < max_bytes);
    let status = is_whole.then(|| job.wait_timeout(patience.saturating_sub(started.elapsed())).ok()?).flatten();
    job.kill().ok();
    match read {
        Ok((stdout, stderr)) => Ok(Output { stdout, stderr, succeeded: status.is_some_and(|it| it.success()) }),
        Err(error) if error.kind() == ErrorKind::TimedOut => Err(ProcessError::TooSlow),
        Err(error) => Err(ProcessError::NotStarted(error)),
    }
}

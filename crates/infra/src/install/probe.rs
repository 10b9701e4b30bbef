//! Runs a hook or a server as its client would, to see whether it answers.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::process::{self, ProcessError, Redirection};

const TIMEOUT: Duration = Duration::from_secs(15);

pub(super) fn hook(words: &[String], payload: &Value, root: &Path) -> Result<String, String> {
    let (stdout, stderr) = run(words, &payload.to_string(), root)?;
    if (stdout + &stderr).contains("agentrules/doctor") {
        Ok("it works: it denied a test call".into())
    } else {
        Err("the probe was not denied, so the program is missing or too old; AGAIN".into())
    }
}

pub(super) fn server(words: &[String], root: &Path) -> Result<String, String> {
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "doctor", "version": "1" } });
    let requests = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/list" }),
    ];
    let (stdout, stderr) = run(words, &requests.map(|request| format!("{request}\n")).concat(), root)?;
    let tools = stdout
        .lines()
        .find_map(|line| Some(serde_json::from_str::<Value>(line).ok()?.pointer("/result/tools")?.as_array()?.len()));
    tools
        .map(|count| format!("it answered, with {count} tools"))
        .ok_or_else(|| format!("it did not answer: {}; mend that, or AGAIN", stderr.trim()))
}

/// As `--version` prints it.
pub(super) fn version(binary: &Path, root: &Path) -> Option<String> {
    let (stdout, _) = run(&[binary.to_string_lossy().into_owned(), "--version".into()], "", root).ok()?;
    stdout.split_whitespace().nth(1).map(str::to_owned)
}

fn run(words: &[String], input: &str, root: &Path) -> Result<(String, String), String> {
    let (program, args) = words.split_first().ok_or("the command is empty; AGAIN")?;
    match process::run(
        process::program(program).args(args).cwd(root).stderr(Redirection::Pipe),
        input,
        TIMEOUT,
        1 << 20,
    ) {
        Ok(output) => Ok((output.text(), output.stderr)),
        Err(ProcessError::TooSlow) => {
            Err("it gave no answer in 15 seconds; run `agentrules status` to see what is slow".into())
        }
        Err(error) => Err(format!("{program} {error}; AGAIN")),
    }
}

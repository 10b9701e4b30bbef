//! A temporary home with a git project in it, and the binary run there. The benchmark shares this file.

use std::ffi::{OsStr, OsString};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_agentrules");

/// Turns a hang into a failure. No passing test waits this long, and none asserts on time.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Sandbox {
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
    variables: Vec<(String, OsString)>,
    _folder: TempDir,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        // Not the system's temp folder, which guards treat apart.
        Self::inside(Path::new(env!("CARGO_TARGET_TMPDIR")))
    }

    /// For a test that removes `.git`, since the build folder may lie in another repository.
    #[cfg(unix)]
    pub(crate) fn in_no_other_repository() -> Self {
        Self::inside(&std::env::temp_dir())
    }

    fn inside(parent: &Path) -> Self {
        let folder = tempfile::Builder::new().prefix("home-").tempdir_in(parent).unwrap();
        let home = folder.path().canonicalize().unwrap();
        Self { project: home.clone(), home, variables: Vec::new(), _folder: folder }.in_project("project")
    }

    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        for (path, text) in files {
            sandbox.write(path, text);
        }
        sandbox
    }

    /// Moves to a new project of this name in the home.
    pub(crate) fn in_project(mut self, name: &str) -> Self {
        self.project = self.home.join(name);
        fs::create_dir(&self.project).unwrap();
        // Without a `.git` of its own, the project's root would be the checkout that holds `target`.
        self.git(&["init", "--quiet", "--template=", "--initial-branch=main"]);
        self
    }

    /// Sets a variable for every later command.
    pub(crate) fn env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.variables.push((name.to_owned(), value.as_ref().to_owned()));
    }

    pub(crate) fn with_binary_on_path(mut self) -> Self {
        let own = Path::new(BINARY).parent().unwrap().to_owned();
        let folders = env::split_paths(&env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        self.env("PATH", env::join_paths([own].into_iter().chain(folders)).unwrap());
        self
    }

    /// A path in the project, or in the home if it starts with `~/`.
    pub(crate) fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| self.project.join(path), |rest| self.home.join(rest))
    }

    /// Like `path`, with the folders above it made.
    pub(crate) fn place(&self, path: &str) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::write(self.place(path), content).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.place(to)).unwrap();
    }

    /// Writes as many editors do, by a rename, so that no reader sees half a file.
    pub(crate) fn save_atomically(&self, path: &str, content: &str) {
        let temporary = format!("{path}.tmp");
        self.write(&temporary, content);
        self.rename(&temporary, path);
    }

    pub(crate) fn remove(&self, path: &str) {
        let path = self.path(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    #[cfg(unix)]
    pub(crate) fn symlink(&self, link: &str, target: &str) {
        std::os::unix::fs::symlink(self.path(target), self.place(link)).unwrap();
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        Run::of(self.program("git").args(identity).args(args), "").exits(0);
    }

    /// Any program, started in the project with nothing of the caller's environment but `PATH`.
    pub(crate) fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.project).env_clear();
        command.env("PATH", env::var_os("PATH").unwrap()).env("HOME", &self.home).envs(self.variables.clone());
        command
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    #[track_caller]
    pub(crate) fn run(&self, args: &[&str]) -> Run {
        self.pipe(args, "")
    }

    #[track_caller]
    pub(crate) fn pipe(&self, args: &[&str], stdin: &str) -> Run {
        Run::of(&mut self.command(args), stdin)
    }

    /// Runs a command with `--json`.
    #[track_caller]
    pub(crate) fn json(&self, args: &[&str]) -> Value {
        self.run(&[args, &["--json"]].concat()).json()
    }
}

/// A finished process.
#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    #[track_caller]
    pub(crate) fn of(command: &mut Command, stdin: &str) -> Self {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let mut input = child.stdin.take().unwrap();
        let bytes = stdin.to_owned();
        // The process may rightly end without reading its input.
        thread::spawn(move || input.write_all(bytes.as_bytes()).ok());
        let stdout = drain(child.stdout.take().unwrap());
        let stderr = drain(child.stderr.take().unwrap());
        let stdout = stdout.recv_timeout(PATIENCE);
        if stdout.is_err() {
            child.kill().unwrap();
        }
        let code = child.wait().unwrap().code();
        let stderr = stderr.recv_timeout(PATIENCE).unwrap_or_default();
        let Ok(stdout) = stdout else { panic!("{command:?} did not end:\n{stderr}") };
        Self { code, stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        assert!(matches!(self.code, Some(0 | 1)), "{self:#?}");
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

fn drain(mut stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        sender.send(String::from_utf8_lossy(&bytes).into_owned()).ok();
    });
    receiver
}

//! A PostgreSQL cluster of one test's own, which goes with the test. The stores' contract shares this file.

use std::fs::{self, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::{env, iter};

use tempfile::TempDir;

pub(crate) struct Cluster {
    /// Of this cluster alone.
    pub(crate) password: String,
    port: u16,
    programs: PathBuf,
    /// The user and group to run as, since PostgreSQL refuses root.
    owner: Option<(u32, u32)>,
    folder: TempDir,
}

impl Cluster {
    pub(crate) fn start() -> Self {
        let cluster = Self::stopped();
        cluster.resume();
        cluster
    }

    pub(crate) fn stopped() -> Self {
        // In the system's temp folder, which another user can reach.
        let folder = tempfile::Builder::new().prefix("cluster-").tempdir().unwrap();
        let nobody = |flag| output(Command::new("id").args([flag, "nobody"])).parse().unwrap();
        let owner = (folder.path().metadata().unwrap().uid() == 0).then(|| (nobody("-u"), nobody("-g")));
        let password = format!("pw{:x}", random());
        let cluster = Self { password, port: free_port(), programs: programs(), owner, folder };
        chown(cluster.folder.path(), owner.map(|it| it.0), owner.map(|it| it.1)).unwrap();
        cluster.put("password", cluster.password.as_bytes());
        let access = ["--username=team", "--pwfile=password", "--auth=scram-sha-256"];
        // Most real databases sort by a language, and not by bytes as SQLite does.
        let locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"];
        output(cluster.program("initdb").args(["--pgdata=data", "--no-sync"]).args(access).args(locale));
        cluster.configure(&format!("listen_addresses = '127.0.0.1'\nport = {}", cluster.port));
        cluster.configure("unix_socket_directories = ''\ndynamic_shared_memory_type = mmap\nshared_buffers = 16MB");
        // The tests end processes, and never the machine.
        cluster.configure("fsync = off");
        cluster
    }

    pub(crate) fn url(&self) -> String {
        format!("postgres://team:{}@127.0.0.1:{}/postgres", self.password, self.port)
    }

    /// Adds settings, which count from the next start.
    pub(crate) fn configure(&self, lines: &str) {
        let file = fs::File::options().append(true).open(self.folder.path().join("data/postgresql.conf"));
        writeln!(file.unwrap(), "{lines}").unwrap();
    }

    /// Writes a file that only the server can read.
    pub(crate) fn put(&self, path: &str, content: &[u8]) {
        let path = self.folder.path().join(path);
        fs::write(&path, content).unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
        chown(&path, self.owner.map(|it| it.0), self.owner.map(|it| it.1)).unwrap();
    }

    /// Returns once it answers.
    #[track_caller]
    pub(crate) fn resume(&self) {
        let started = self.program("pg_ctl").args(["start", "--wait", "--pgdata=data", "--log=log"]).output().unwrap();
        assert!(started.status.success(), "{started:?}\n{:?}", fs::read_to_string(self.folder.path().join("log")));
    }

    /// The mode is `fast`, or `immediate`, which is a crash to recover from.
    #[track_caller]
    pub(crate) fn stop(&self, mode: &str) {
        output(&mut self.stopping(mode));
    }

    /// The rows, one to a line.
    #[track_caller]
    pub(crate) fn sql(&self, statement: &str) -> String {
        let flags = ["--no-psqlrc", "--no-align", "--tuples-only", "--command", statement];
        output(self.program("psql").args(flags).arg(self.url()))
    }

    fn stopping(&self, mode: &str) -> Command {
        let mut command = self.program("pg_ctl");
        command.args(["stop", "--wait", "--pgdata=data", "--mode", mode]);
        command
    }

    /// Without the caller's `PG*` variables, which could name another cluster.
    fn program(&self, name: &str) -> Command {
        let mut command = Command::new(self.programs.join(name));
        command.current_dir(self.folder.path()).env_clear().env("HOME", self.folder.path()).env("LC_ALL", "C");
        if let Some((user, group)) = self.owner {
            command.uid(user).gid(group);
        }
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.stopping("immediate").output().ok();
    }
}

/// Below the ports that the system hands out, so that it stays free while its server restarts.
pub(crate) fn free_port() -> u16 {
    let mut ports = iter::repeat_with(|| 10_000 + (random() % 20_000) as u16).take(100);
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).expect("no port of loopback is free")
}

fn random() -> u64 {
    RandomState::new().hash_one(0)
}

fn programs() -> PathBuf {
    let on_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let configured = Command::new("pg_config").arg("--bindir").output();
    let configured = configured.map(|it| PathBuf::from(String::from_utf8_lossy(&it.stdout).trim()));
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|it| it.path().join("bin"));
    let is_whole = |folder: &PathBuf| ["initdb", "pg_ctl", "psql"].iter().all(|name| folder.join(name).is_file());
    let found = on_path.into_iter().chain(configured).chain(debian).find(is_whole);
    found.expect("initdb, pg_ctl and psql are not found; install PostgreSQL 15 or later")
}

#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

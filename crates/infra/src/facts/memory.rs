//! How much memory the machine has available.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use agentrules_domain::guard::parse_size;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

const PATIENCE: Duration = Duration::from_secs(1);

/// In bytes, or why there is no figure.
pub fn free_memory(command: Option<&str>) -> Result<u64, String> {
    let Some(command) = command else {
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
        return system
            .ok()
            .map(|system| system.available_memory())
            .filter(|bytes| *bytes > 0)
            .ok_or("this system gives no figure; set guard.free_memory_command".into());
    };
    from_command(command).map_err(|cause| format!("guard.free_memory_command {cause}"))
}

fn from_command(command: &str) -> Result<u64, String> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let child = Command::new(shell)
        .args([flag, command])
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .stdout(Stdio::piped())
        .spawn();
    let mut child = child.map_err(|error| format!("did not start: {error}"))?;
    let (stdout, (sender, receiver)) = (child.stdout.take(), mpsc::channel());
    std::thread::spawn(move || sender.send(stdout.and_then(|stdout| std::io::read_to_string(stdout.take(256)).ok())));
    let output = receiver.recv_timeout(PATIENCE);
    child.kill().and_then(|()| child.wait()).ok();
    let output = output.map_err(|_| "did not answer within a second")?;
    output.as_deref().and_then(parse_size).ok_or("must print a size, such as 2GB or a number of bytes".into())
}

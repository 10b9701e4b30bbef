//! How much memory the machine has available.

use std::time::Duration;

use agentrules_domain::guard::parse_size;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::process::{self, Exec};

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
    let output = process::run(Exec::shell(command), "", PATIENCE, 4096).map_err(|error| error.to_string())?;
    parse_size(&output.stdout).ok_or("must print a size, such as 2GB or a number of bytes".into())
}

//! End-to-end tests: each builds a project in a sandbox and drives the built binary.

#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used,
    reason = "a panic is how a test fails"
)]

mod architecture;
mod bad_files;
#[cfg(unix)]
mod checkpoints;
mod checks;
mod commands;
mod consistency;
mod dashboard;
mod dialects;
mod discovery;
mod doctor;
#[cfg(target_os = "linux")]
mod faults;
mod guard;
mod harness;
mod hook;
mod identity;
#[cfg(unix)]
mod install;
#[cfg(target_os = "linux")]
mod installers;
#[cfg(unix)]
mod launch;
mod lint;
mod manual;
mod memory;
mod min_version;
#[cfg(target_os = "linux")]
mod packages;
mod packs;
#[cfg(unix)]
mod postgres;
mod presets;
mod prompts;
mod protocol;
mod query;
#[cfg(target_os = "linux")]
mod real_clients;
mod release;
mod reload;
mod replay;
mod report;
mod saved_files;
mod sdk;
mod settings;
mod stats;
mod suggest;
#[cfg(unix)]
mod symlinks;
mod team;
mod tools;
mod transfer;
#[cfg(target_os = "linux")]
mod wine;

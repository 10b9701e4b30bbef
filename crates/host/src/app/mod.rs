//! The application layer: the settings, the `Backend` with its two adapters, and all the wiring.

mod backend;
pub(crate) mod check;
pub(crate) mod checkpoints;
mod context;
pub(crate) mod error;
#[cfg(feature = "server")]
mod following;
pub(crate) mod hook;
mod indexer;
pub(crate) mod input;
mod local;
mod location;
pub(crate) mod logging;
mod memory;
mod principal;
pub(crate) mod report;
pub(crate) mod restore_diff;
mod retention;
pub(crate) mod settings;
mod status;
pub(crate) mod suggest;
pub(crate) mod sync;
mod team;
pub(crate) mod verify;
pub(crate) mod wire;

pub(crate) use backend::Backend;
pub(crate) use context::{App, trust_store};
#[cfg(feature = "server")]
pub(crate) use following::FollowingBackend;
pub(crate) use local::LocalBackend;
pub(crate) use location::Location;
pub(crate) use principal::{Access, ClientContext, Principal};
pub(crate) use status::why_outside;
pub(crate) use team::TeamBackend;

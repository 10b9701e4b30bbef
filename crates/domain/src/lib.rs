//! The model, the ports and the use cases of agentrules. It does no I/O, and reads no clock or environment.
//!
//! This crate is internal, and its API changes without notice. Depend on `agentrules` instead.

pub mod checks;
pub mod diagnostic;
pub mod document;
pub mod glob;
pub mod guard;
pub mod hook;
pub mod memory;
pub mod rules;
pub mod secrets;
pub mod stats;
pub mod team;
pub mod text;

#[cfg(test)]
mod testing;

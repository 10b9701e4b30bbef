//! What a team shares: who may do what, its rules in a form that travels, and the trail of its decisions.

mod access;
mod audit;
mod bundle;
mod mirror;

pub use access::{AccessError, Role, Token, TokenStore, Tokens};
pub use audit::{Audit, AuditQuery, Hits, OwnLog, Receipt, Reported, Trail};
pub use bundle::{Bundle, BundledRule};
pub use mirror::mirror;

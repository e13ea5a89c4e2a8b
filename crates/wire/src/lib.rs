//! Identities, the consortium file and authenticated links between members.
//!
//! A [`Session`] is one run among a fixed set of members, shaped as a star around the hub.
//! Protocols talk over its [`Link`]s, which are TLS connections or, in tests, [`memory`].

mod agreement;
mod channel;
mod connection;
mod consortium;
mod document;
mod door;
mod endpoint;
mod error;
mod frame;
mod hello;
mod hub;
mod identity;
mod inbox;
mod link;
mod member;
mod membership;
pub mod memory;
mod outbox;
mod run;
mod runtime;
mod session;
mod settings;
mod spoke;
pub mod stored;
mod tls;
mod value;

pub use bytes::Bytes;
pub use consortium::{Consortium, MAX_ORGS};
pub use document::load_toml;
pub use endpoint::{Attendance, Endpoint, Options};
pub use error::{Error, Result};
pub use identity::Identity;
pub use link::Link;
pub use member::{Member, PublicKey, Role};
pub use membership::Membership;
pub use runtime::block_on;
pub use session::{Session, Stats};
pub use settings::Settings;

/// No lock here guards a state that a panic could leave half-changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

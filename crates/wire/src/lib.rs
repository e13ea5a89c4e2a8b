//! Identities, the consortium file and authenticated links between members.
//!
//! A [`Session`] is one run among a fixed set of members, shaped as a star around the hub.
//! Protocols talk over its [`Link`]s, which are TLS connections or, in tests, [`memory`].

mod agreement;
mod connection;
mod consortium;
mod document;
mod endpoint;
mod error;
mod frame;
mod hello;
mod hub;
mod identity;
mod inbox;
mod link;
mod member;
pub mod memory;
mod outbox;
mod run;
mod runtime;
mod session;
mod settings;
mod spoke;
mod tls;
mod value;

pub use bytes::Bytes;
pub use consortium::{Consortium, MAX_ORGS};
pub use document::load_toml;
pub use endpoint::{Attendance, Endpoint, Membership, Options};
pub use error::{Error, Result};
pub use identity::Identity;
pub use link::Link;
pub use member::{Member, PublicKey, Role};
pub use runtime::block_on;
pub use session::{Session, Stats};
pub use settings::Settings;

/// SHA-256 over `parts`, each prefixed with its length so that their borders count.
fn digest(label: &str, parts: &[&[u8]]) -> [u8; 32] {
    let mut context = ring::digest::Context::new(&ring::digest::SHA256);
    for part in [label.as_bytes()].iter().chain(parts) {
        context.update(&(part.len() as u64).to_be_bytes());
        context.update(part);
    }
    context.finish().as_ref().try_into().expect("SHA-256 gives 32 bytes")
}

fn random() -> [u8; 32] {
    let random = ring::rand::generate(&ring::rand::SystemRandom::new());
    random.expect("the operating system provides randomness").expose()
}

/// No lock here guards a state that a panic could leave half-changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

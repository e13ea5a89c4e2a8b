//! What can go wrong, and whose fault it is.

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. The one that ends a session is sent to every member, so it never holds their data.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    /// The member sent something that the protocol does not allow.
    #[error("{} broke the protocol{}: {}", plain(member), at(step), plain(what))]
    Misbehaved { member: String, step: String, what: String },
    /// The member was started with other settings than the hub.
    #[error("{} and {} disagree: {}", plain(hub), plain(member), plain(differences))]
    Incompatible { hub: String, member: String, differences: String },
    /// The member's connection ended or fell silent.
    #[error("lost {}{}: {}", plain(member), at(step), plain(cause))]
    Lost { member: String, step: String, cause: String },
    /// The member gave up.
    #[error("{} stopped the job: {}", plain(member), plain(cause))]
    Aborted { member: String, cause: String },
    /// One end of a connection did not accept the other's key.
    #[error("{}", plain(_0))]
    Refused(String),
    /// The members did not come together in the time allowed.
    #[error("gave up waiting for {}", plain(_0))]
    Absent(String),
    /// This member's own key file, consortium file or address cannot be used.
    #[error("{}", plain(_0))]
    Setup(String),
}

impl Error {
    /// The member that ended the session, if it was one member.
    pub fn culprit(&self) -> Option<&str> {
        match self {
            Self::Misbehaved { member, .. }
            | Self::Lost { member, .. }
            | Self::Aborted { member, .. } => Some(member),
            _ => None,
        }
    }
}

fn at(step: &str) -> String {
    if step.is_empty() { String::new() } else { format!(" at step \"{}\"", plain(step)) }
}

/// Text from a peer must not be able to drive a terminal or forge a line of a log.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

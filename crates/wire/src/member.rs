//! Who takes part.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Role {
    Party1,
    Party2,
    Server,
    Org,
}

impl Role {
    /// Whether a member with this role listens, while all others dial it.
    pub fn is_hub(self) -> bool {
        matches!(self, Role::Party1 | Role::Server)
    }

    pub fn name(self) -> &'static str {
        match self {
            Role::Party1 => "party1",
            Role::Party2 => "party2",
            Role::Server => "server",
            Role::Org => "org",
        }
    }

    /// Names for members known only by their roles: `party1`, `org1`, `org2` and so on.
    pub fn default_names(roles: &[Role]) -> Vec<String> {
        let mut orgs = 0;
        let name = |role: &Role| match role {
            Role::Org => {
                orgs += 1;
                format!("org{orgs}")
            }
            other => other.to_string(),
        };
        roles.iter().map(name).collect()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Role {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Role::Party1, Role::Party2, Role::Server, Role::Org]
            .into_iter()
            .find(|role| role.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("{text:?} is no role; use party1, party2, server or org"))
    }
}

impl From<Role> for String {
    fn from(role: Role) -> String {
        role.to_string()
    }
}

impl TryFrom<String> for Role {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// An Ed25519 public key, written as hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PublicKey(pub [u8; 32]);

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> String {
        key.to_string()
    }
}

impl TryFrom<String> for PublicKey {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        hex::FromHex::from_hex(text.trim())
            .map(PublicKey)
            .map_err(|_| "a key is 64 hexadecimal digits, as `covigil keygen` prints it")
    }
}

/// A member's public entry in the consortium file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub name: String,
    pub role: Role,
    pub key: PublicKey,
}

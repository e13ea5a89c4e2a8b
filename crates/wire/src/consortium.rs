//! The public file that lists the members, their keys and the hub's address.

use std::fmt;
use std::path::Path;

use covigil_crypto::digest;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::{Error, Member, Result, Role, document};

pub const MAX_ORGS: usize = 100;
const MAX_NAME: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Consortium {
    address: String,
    members: Vec<Member>,
}

impl Consortium {
    pub fn new(address: &str, mut members: Vec<Member>) -> Result<Consortium> {
        check_address(address)?;
        check_roles(&members)?;
        members.iter_mut().for_each(|member| member.name = member.name.trim().into());
        for (index, member) in members.iter().enumerate() {
            check_name(&member.name)?;
            for earlier in &members[..index] {
                if earlier.name == member.name {
                    return Err(Error::Setup(format!("two members are named {}", member.name)));
                }
                if earlier.key == member.key {
                    let (a, b) = (&earlier.name, &member.name);
                    return Err(Error::Setup(format!("{a} and {b} have the same key")));
                }
            }
        }
        members.sort_by_key(|member| member.role);
        Ok(Consortium { address: address.to_owned(), members })
    }

    pub fn load(path: &Path) -> Result<Consortium> {
        document::load(path, Consortium::parse)
    }

    pub fn parse(text: &str) -> Result<Consortium> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct ConsortiumFile {
            #[serde(rename = "format")]
            _format: Option<IgnoredAny>,
            address: String,
            #[serde(default, alias = "members")]
            member: Vec<Member>,
        }
        // The parser's messages quote the text, so they must not be about a key file.
        if text.contains("secret key. Keep it") || text.contains("\nsecret = ") {
            return Err(Error::Setup("this is a secret key, not a consortium file".into()));
        }
        let file: ConsortiumFile = document::parse(text, |message| message)?;
        Consortium::new(file.address.trim(), file.member)
    }

    /// Where the hub can be reached, as `host:port`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// The hub, then `party2` if there is one, then the orgs in the file's order.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn hub(&self) -> &Member {
        &self.members[0]
    }

    /// Covers the members and their order, but not the address, which hosts may see differently.
    pub(crate) fn digest(&self) -> [u8; 32] {
        digest(&[b"consortium", &crate::value::encode(&self.members)])
    }
}

/// The text of the file.
impl fmt::Display for Consortium {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "format = {}\naddress = \"{}\"", document::FORMAT, self.address)?;
        self.members.iter().try_for_each(|member| write!(f, "\n{}", member.entry()))
    }
}

impl Member {
    /// This member's lines in a consortium file.
    pub fn entry(&self) -> String {
        let Member { name, role, key } = self;
        format!("[[member]]\nname = \"{name}\"\nrole = \"{role}\"\nkey = \"{key}\"\n")
    }
}

/// Names appear in logs, metrics and file names, so they are kept plain.
pub fn check_name(name: &str) -> Result<()> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c));
    if is_plain && name.starts_with(char::is_alphanumeric) && name.len() <= MAX_NAME {
        return Ok(());
    }
    Err(Error::Setup(format!(
        "{name:?} is no member name: start with a letter or digit, and use at most {MAX_NAME} \
         letters, digits, spaces, dots, hyphens and underscores"
    )))
}

pub fn check_address(address: &str) -> Result<()> {
    let is_name = |host: &str| {
        !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let is_named = address
        .rsplit_once(':')
        .is_some_and(|(host, port)| is_name(host) && port.parse::<u16>().is_ok());
    if is_named || address.parse::<std::net::SocketAddr>().is_ok() {
        return Ok(());
    }
    Err(Error::Setup(format!(
        "{address:?} is no address: write HOST:PORT, as in hub.example.net:7400 or [::1]:7400"
    )))
}

fn check_roles(members: &[Member]) -> Result<()> {
    let count = |role| members.iter().filter(|member| member.role == role).count();
    match [Role::Party1, Role::Party2, Role::Server, Role::Org].map(count) {
        [1, 1, 0, 0..=MAX_ORGS] | [0, 0, 1, 2..=MAX_ORGS] => Ok(()),
        [party1, party2, server, org] => Err(Error::Setup(format!(
            "a consortium is party1, party2 and up to {MAX_ORGS} orgs, or server and 2 to \
             {MAX_ORGS} orgs; this one has {party1} party1, {party2} party2, {server} server \
             and {org} org"
        ))),
    }
}

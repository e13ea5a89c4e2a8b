//! A member's secret signing key, and the file that holds it.

use std::fmt;
use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use covigil_crypto::os_random;
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde::Deserialize;
use zeroize::Zeroizing;

use crate::{Error, Member, PublicKey, Result, Role, consortium, document};

pub struct Identity {
    member: Member,
    seed: Zeroizing<[u8; 32]>,
    pair: Ed25519KeyPair,
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Identity").field("member", &self.member).finish_non_exhaustive()
    }
}

impl Identity {
    pub fn generate(name: &str, role: Role) -> Result<Identity> {
        Identity::from_seed(name.to_owned(), role, os_random().into())
    }

    fn from_seed(name: String, role: Role, seed: Zeroizing<[u8; 32]>) -> Result<Identity> {
        consortium::check_name(&name)?;
        let pair = Ed25519KeyPair::from_seed_unchecked(&*seed).expect("any 32 bytes are a seed");
        let key = PublicKey(pair.public_key().as_ref().try_into().expect("keys have 32 bytes"));
        Ok(Identity { member: Member { name, role, key }, seed, pair })
    }

    /// The public half.
    pub fn member(&self) -> &Member {
        &self.member
    }

    pub fn load(path: &Path) -> Result<Identity> {
        let identity = document::load(path, Identity::parse)?;
        if fs::metadata(path).is_ok_and(|file| file.permissions().mode() & 0o007 != 0) {
            tracing::warn!("other users can reach the key {}; run chmod 600 on it", path.display());
        }
        Ok(identity)
    }

    pub fn parse(text: &str) -> Result<Identity> {
        #[derive(Deserialize)]
        struct KeyFile {
            name: String,
            role: Role,
            #[serde(with = "hex")]
            secret: [u8; 32],
        }
        // The parser's own message could quote the secret.
        let file: KeyFile = document::parse(text, |_| "this is no key file from `covigil keygen`")?;
        Identity::from_seed(file.name, file.role, file.secret.into())
    }

    /// The text of the key file, secret included.
    pub fn to_secret_text(&self) -> Zeroizing<String> {
        let (Member { name, role, key }, format) = (&self.member, document::FORMAT);
        let secret = Zeroizing::new(hex::encode(self.seed.as_slice()));
        Zeroizing::new(format!(
            "# A covigil secret key. Keep it on this member's host.\n\
             # Its public key is {key}\n\
             format = {format}\nname = \"{name}\"\nrole = \"{role}\"\nsecret = \"{}\"\n",
            *secret
        ))
    }

    /// Writes a file that only its owner can read. An existing file is never touched.
    pub fn save(&self, path: &Path) -> Result<()> {
        let failed = |cause: std::io::Error| {
            Error::Setup(match cause.kind() {
                ErrorKind::AlreadyExists => {
                    format!("{} already exists, and a key is never overwritten", path.display())
                }
                _ => format!("cannot write {}: {cause}", path.display()),
            })
        };
        let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path);
        let mut file = file.map_err(failed)?;
        let written = file.write_all(self.to_secret_text().as_bytes()).and(file.sync_all());
        written.map_err(failed).inspect_err(|_| drop(fs::remove_file(path)))
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.pair.sign(message).as_ref().to_vec()
    }

    /// The key as RFC 8410 wraps it, for TLS.
    pub(crate) fn to_pkcs8(&self) -> Vec<u8> {
        const PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
        [PREFIX, self.seed.as_slice()].concat()
    }
}

//! What a member tells the hub on connecting, and whether the hub lets it in.

use serde::{Deserialize, Serialize};

use crate::{Attendance, Error, Link, Member, Membership, Result, Role, Settings};

/// Sent alone and first, so that a release that changes the rest is named as the cause.
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    Join(Settings),
    /// Only tests the connection, and the settings if there are any.
    Probe(Option<Settings>),
    /// Tells those who are waiting that this member will not come, and why.
    Withdraw(String),
}

#[derive(Serialize, Deserialize)]
struct Hello {
    name: String,
    role: Role,
    consortium: [u8; 32],
    purpose: Purpose,
}

/// The dialling member's side. It returns once the hub has let it in.
pub async fn greet(link: &Link, membership: &Membership, purpose: Purpose) -> Result<()> {
    let Member { name, role, .. } = membership.member().clone();
    let consortium = membership.consortium().digest();
    link.send_value("version", VERSION)?;
    link.send_value("hello", &Hello { name, role, consortium, purpose })?;
    link.recv_value("welcome").await
}

/// Why a member came and, if it cannot take part, why not.
pub struct Greeting {
    pub is_probe: bool,
    pub objection: Option<Error>,
}

/// The hub's side, for the `member` whose key opened `link`. An error is no concern of the job.
pub async fn hear(
    link: &Link,
    member: &Member,
    hub: &Membership,
    settings: &Settings,
    attendance: Attendance,
) -> Result<Greeting> {
    let (me, peer) = (&hub.member().name, &member.name);
    let incompatible =
        |differences| Error::Incompatible { hub: me.clone(), member: peer.clone(), differences };
    let version: String = link.recv_value("version").await?;
    if version != VERSION {
        let differences = format!("version is {VERSION} at {me} but {version:.32} at {peer}");
        return Ok(Greeting { is_probe: false, objection: Some(incompatible(differences)) });
    }
    let hello: Hello = link.recv_value("hello").await?;
    if (&hello.name, hello.role) != (peer, member.role) {
        return Err(Error::Refused(format!(
            "{me} knows this key as {peer}'s, with the role {}, and not as {:.64}'s with the role \
             {}: check your key and your consortium file",
            member.role, hello.name, hello.role
        )));
    }
    let objection = match &hello.purpose {
        Purpose::Withdraw(cause) => {
            Some(Error::Aborted { member: peer.clone(), cause: format!("{cause:.200}") })
        }
        _ if hello.consortium != hub.consortium().digest() => {
            Some(incompatible("their consortium files list different members".into()))
        }
        // A daemon learns some settings only as its input arrives, so a probe may have others.
        Purpose::Probe(Some(theirs)) if attendance != Attendance::Everyone => settings
            .limited_to(theirs)
            .differences(me, &theirs.limited_to(settings), peer)
            .map(incompatible),
        Purpose::Join(theirs) | Purpose::Probe(Some(theirs)) => {
            settings.differences(me, theirs, peer).map(incompatible)
        }
        Purpose::Probe(None) => None,
    };
    Ok(Greeting { is_probe: matches!(hello.purpose, Purpose::Probe(_)), objection })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value;

    /// A change here takes a new version, or members would meet a misleading error.
    #[test]
    fn the_format_is_fixed() {
        let purpose = Purpose::Join(Settings::new("ping"));
        let hello = Hello { name: "a".into(), role: Role::Org, consortium: [0xcc; 32], purpose };
        let expected = format!(
            "0100000000000000 61  0300000000000000 6f7267  {}  00000000 \
             0100000000000000  0300000000000000 6a6f62  0400000000000000 70696e67",
            "cc".repeat(32)
        );
        assert_eq!(hex::encode(value::encode(&hello)), expected.replace(' ', ""));
        assert_eq!(value::encode(VERSION)[8..], *VERSION.as_bytes());
    }
}

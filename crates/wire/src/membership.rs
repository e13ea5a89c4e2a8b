//! An identity together with a consortium that lists it.

use std::sync::Arc;

use crate::{Consortium, Error, Identity, Member, Result};

#[derive(Clone, Debug)]
pub struct Membership {
    consortium: Arc<Consortium>,
    identity: Arc<Identity>,
    index: usize,
}

impl Membership {
    pub fn new(consortium: Consortium, identity: Identity) -> Result<Membership> {
        let Member { name, key, .. } = identity.member();
        let index = consortium.members().iter().position(|member| member.key == *key);
        let index = index.ok_or_else(|| {
            Error::Setup(format!(
                "the consortium file does not list the key of {name} ({key}): check that \
                 --identity is the right key, and that the file is up to date"
            ))
        })?;
        Ok(Membership { consortium: consortium.into(), identity: identity.into(), index })
    }

    pub fn consortium(&self) -> &Consortium {
        &self.consortium
    }

    /// This member, as the consortium file has it.
    pub fn member(&self) -> &Member {
        &self.consortium.members()[self.index]
    }

    /// This member's index among the consortium's members.
    pub fn index(&self) -> usize {
        self.index
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.identity
    }
}

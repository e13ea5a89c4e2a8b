//! The engine that a member has, by its role and the job's settings.

use covigil_crypto::Prg;
use covigil_wire::{Result, Session};

use super::{Bystander, Engine, Paillier, Shares, Task};
use crate::Format;

pub enum Seat<'a> {
    Shares(Box<Shares<'a>>),
    Paillier(Box<Paillier<'a>>),
    Bystander(Bystander<'a>),
}

impl<'a> Seat<'a> {
    pub async fn new(session: &'a Session, format: &'a Format, prg: Prg) -> Result<Self> {
        if session.me() > 1 {
            return Ok(Self::Bystander(Bystander::new(session, format).await?));
        }
        let shares = Shares::new(session, format, prg).await?;
        Ok(match format.packing {
            Some(packing) => Self::Paillier(Paillier::new(shares, packing).await?.into()),
            None => Self::Shares(shares.into()),
        })
    }

    /// What the pair computes on outside the recurrences.
    pub fn shares(&self) -> Option<&Shares<'a>> {
        match self {
            Self::Shares(shares) => Some(shares),
            Self::Paillier(paillier) => Some(paillier.logs()),
            Self::Bystander(_) => None,
        }
    }
}

/// Sets up this member's engine and runs `task` on it. `prg` is [`Prg::from_os`] outside tests.
pub async fn run<T: Task>(
    session: &Session,
    format: &Format,
    prg: Prg,
    task: T,
) -> Result<T::Output> {
    let seat = Seat::new(session, format, prg).await?;
    session.end_setup();
    match &seat {
        Seat::Shares(engine) => task.run(&**engine).await,
        Seat::Paillier(engine) => task.run(&**engine).await,
        Seat::Bystander(engine) => task.run(engine).await,
    }
}

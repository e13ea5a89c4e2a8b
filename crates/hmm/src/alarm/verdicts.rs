//! Opening the pair's shares of verdicts. `party1` learns them first and passes them on.

use covigil_mpc::packing::{join_bits, pack_bits, pack_bools, unpack_bools};
use covigil_wire::{Link, Result, Session};

const STEP: &str = "verdicts";

/// At `party2`.
pub fn send_shares(party1: &Link, shares: &[u8]) -> Result<()> {
    party1.send(STEP, pack_bits(shares).into())
}

/// At `party1`: joins its `shares` with those that `party2` sends.
pub async fn open(party2: &Link, shares: &[u8]) -> Result<Vec<bool>> {
    Ok(join_bits(shares, &party2.recv(STEP, shares.len().div_ceil(8)).await?))
}

pub fn send(member: &Link, verdicts: &[bool]) -> Result<()> {
    member.send(STEP, pack_bools(verdicts).into())
}

pub async fn receive(party1: &Link, count: usize) -> Result<Vec<bool>> {
    Ok(unpack_bools(&party1.recv(STEP, count.div_ceil(8)).await?, count))
}

/// Gives every member all `count` verdicts. Observers hold no shares.
pub async fn release(session: &Session, shares: &[u8], count: usize) -> Result<Vec<bool>> {
    if session.me() == 1 {
        send_shares(session.link(0), shares)?;
    }
    if session.me() != 0 {
        return receive(session.link(0), count).await;
    }
    let verdicts = open(session.link(1), shares).await?;
    session.links().iter().try_for_each(|link| send(link, &verdicts))?;
    Ok(verdicts)
}

//! Opening the pair's shares of verdicts. `party1` learns them first and passes them on.

use covigil_mpc::packing::{bit_at, pack_bits};
use covigil_wire::{Link, Result, Session};

/// Sends verdicts, or a share of them, as one byte each.
pub fn send(link: &Link, bits: &[u8]) -> Result<()> {
    link.send("verdicts", pack_bits(bits).into())
}

pub async fn receive(link: &Link, count: usize) -> Result<Vec<bool>> {
    let packed = link.recv("verdicts", count.div_ceil(8)).await?;
    Ok((0..count).map(|at| bit_at(&packed, at) == 1).collect())
}

/// At `party1`: joins its `shares` with those that `party2` sends.
pub async fn open(party2: &Link, shares: &[u8]) -> Result<Vec<bool>> {
    let theirs = receive(party2, shares.len()).await?;
    Ok(theirs.into_iter().zip(shares).map(|(theirs, &own)| theirs != (own == 1)).collect())
}

/// Gives every member all `count` verdicts. Observers hold no shares.
pub async fn release(session: &Session, shares: &[u8], count: usize) -> Result<Vec<bool>> {
    if session.me() == 1 {
        send(session.link(0), shares)?;
    }
    if session.me() != 0 {
        return receive(session.link(0), count).await;
    }
    let verdicts = open(session.link(1), shares).await?;
    let bits: Vec<u8> = verdicts.iter().map(|&verdict| verdict.into()).collect();
    (1..session.members().len()).try_for_each(|member| send(session.link(member), &bits))?;
    Ok(verdicts)
}

//! Both sides of a pair, seeded and in memory.

use covigil_crypto::Prg;
use covigil_mpc::{Pair, add, low, subtract};
use covigil_wire::Role;
use covigil_wire::memory::Network;
use futures::executor::block_on;

/// Runs `protocol` on both sides, each on its own thread.
pub fn run<T: Send>(protocol: impl AsyncFn(&Pair) -> T + Sync) -> [T; 2] {
    let sessions = Network::new(&[Role::Party1, Role::Party2]).seed(1).sessions();
    let side = |me: usize| {
        block_on(async {
            let prg = Prg::from_seed([me as u8; 16]);
            protocol(&Pair::new(&sessions[me], 2048, prg).await.unwrap()).await
        })
    };
    std::thread::scope(|scope| {
        let second = scope.spawn(|| side(1));
        [side(0), second.join().unwrap()]
    })
}

pub fn random(seed: u32, count: usize) -> Vec<u128> {
    Prg::derive(&[b"values", &seed.to_le_bytes()]).blocks(count)
}

/// This side's shares of `values`, with noise above any width.
pub fn share(pair: &Pair, values: &[u128]) -> Vec<u128> {
    let masks = Prg::derive(&[b"masks", bytemuck::cast_slice(values)]).blocks(values.len());
    if pair.side() == 0 { subtract(values, &masks) } else { masks }
}

pub fn share_bits(pair: &Pair, bits: &[u8]) -> Vec<u8> {
    let values: Vec<u128> = bits.iter().map(|&bit| bit.into()).collect();
    share(pair, &values).into_iter().map(|share| share as u8 & 1).collect()
}

pub async fn open(pair: &Pair, shares: &[u128], width: u32) -> Vec<u128> {
    pair.open("test", shares, width).await.unwrap()
}

pub fn reveal(shares: &[Vec<u128>], width: u32) -> Vec<u128> {
    add(&shares[0], &shares[1]).into_iter().map(|sum| low(sum, width)).collect()
}

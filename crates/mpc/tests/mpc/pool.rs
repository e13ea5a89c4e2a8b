//! Pooled sums against plain ones.

use covigil_mpc::{Pool, add, low};
use covigil_wire::memory::{Network, Transcript};
use covigil_wire::{Role, Session};
use futures::executor::block_on;
use futures::future::join_all;

use crate::world::{random, reveal};

fn sessions(members: usize, transcript: &Transcript) -> Vec<Session> {
    let mut roles = vec![Role::Org; members];
    roles[0] = Role::Server;
    Network::new(&roles).record(transcript).sessions()
}

#[test]
fn the_pair_ends_with_shares_of_the_total() {
    for (members, width) in [(2, 9), (3, 32), (5, 33), (4, 128)] {
        let sessions = sessions(members, &Transcript::default());
        let words = |member: usize| random(member as u32, 2500);
        let results = block_on(join_all(sessions.iter().map(async |session| {
            Pool::new(session).await.unwrap().sum("sum", words(session.me()), width).await.unwrap()
        })));
        let shares: Vec<_> = results.into_iter().flatten().collect();
        assert_eq!(shares.len(), 2);
        let total = (1..members).fold(words(0), |sum, member| add(&sum, &words(member)));
        assert!(total.into_iter().map(|sum| low(sum, width)).eq(reveal(&shares, width)));
    }
}

#[test]
fn no_mask_is_used_twice() {
    let transcript = Transcript::default();
    block_on(join_all(sessions(4, &transcript).iter().map(async |session| {
        for _ in 0..2 {
            let pool = Pool::new(session).await.unwrap();
            for _ in 0..2 {
                pool.sum("sum", vec![0; 1500], 64).await.unwrap();
            }
        }
    })));
    let sent = transcript.received_by(0);
    let words: std::collections::HashSet<_> =
        sent.iter().flat_map(|m| m.payload.chunks(8)).collect();
    assert_eq!(words.len(), 2 * 4 * 1500);
}

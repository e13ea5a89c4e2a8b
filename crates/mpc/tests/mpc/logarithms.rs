//! Arithmetic on logs against floating point.

use covigil_mpc::{LogRing, MAX_PRECISION, Pair};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::world::{open, run, share};

const LARGEST: f64 = 1e4;

fn rings() -> impl Iterator<Item = LogRing> {
    [(8, 1), (15, 1), (25, 1), (25, 1 << 30), (MAX_PRECISION, 1)]
        .into_iter()
        .map(|(precision, terms)| LogRing::new(precision, LARGEST, terms).unwrap())
}

/// Shares of logs near `nats`, and those logs exactly.
fn shared(pair: &Pair, ring: &LogRing, nats: &[f64]) -> (Vec<u128>, Vec<f64>) {
    let words: Vec<u128> = nats.iter().map(|&x| ring.encode(x)).collect();
    (share(pair, &words), words.iter().map(|&word| ring.decode(word)).collect())
}

/// Errors must be a few units of the precision at most, and must not lean to one side.
async fn check(pair: &Pair, ring: &LogRing, shares: &[u128], expected: impl Iterator<Item = f64>) {
    let found = open(pair, shares, ring.width()).await;
    let scale = f64::from(ring.precision()).exp2();
    let errors: Vec<f64> =
        found.iter().zip(expected).map(|(&x, y)| (ring.decode(x) - y) * scale).collect();
    let worst = errors.iter().fold(0.0, |worst, error| error.abs().max(worst));
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    assert!(worst < 7.0, "{worst} units at precision {}", ring.precision());
    assert!(mean.abs() < 0.5 + 3.0 / (errors.len() as f64).sqrt(), "a bias of {mean} units");
}

#[test]
fn softplus_is_right_inside_and_outside_its_table() {
    run(async |pair| {
        let sweep = (-1500..=1500).map(|x| f64::from(x) / 47.0);
        let nats: Vec<f64> = sweep.chain([-2.0 * LARGEST, 2.0 * LARGEST, 500.0, -77.0]).collect();
        for ring in rings() {
            let (shares, exact) = shared(pair, &ring, &nats);
            let expected = exact.iter().map(|x| x.max(0.0) + (-x.abs()).exp().ln_1p());
            check(pair, &ring, &ring.softplus(pair, &shares).await.unwrap(), expected).await;
        }
    });
}

#[test]
fn the_log_of_an_integer_is_right_at_every_size() {
    run(async |pair| {
        for (ring, top) in rings().zip([6, 31, 70, 64, 125]) {
            let near_powers =
                (0..top).flat_map(|bits| [1 << bits, (2 << bits) - 1, 3 << bits >> 1]);
            let numbers: Vec<u128> = near_powers.collect();
            let logs = ring.ln(pair, &share(pair, &numbers), 0, top).await.unwrap();
            check(pair, &ring, &logs, numbers.iter().map(|&x| (x as f64).ln())).await;
        }
    });
}

#[test]
fn totals_are_right_for_groups_of_any_size_and_spread() {
    run(async |pair| {
        let mut rng = StdRng::seed_from_u64(1);
        for ring in rings() {
            let shapes =
                [(1, 1.0), (2, 3.0), (7, LARGEST), (1024, 1e-9), (1025, 60.0), (2500, 5.0)];
            let (groups, exact): (Vec<_>, Vec<_>) = (shapes.into_iter())
                .map(|(len, spread)| {
                    let nats: Vec<f64> = (0..len).map(|_| rng.random_range(-spread..0.0)).collect();
                    shared(pair, &ring, &nats)
                })
                .unzip();
            let expected = exact.iter().map(|logs| {
                let peak = logs.iter().copied().fold(f64::MIN, f64::max);
                peak + logs.iter().map(|log| (log - peak).exp()).sum::<f64>().ln()
            });
            check(pair, &ring, &ring.totals(pair, groups).await.unwrap(), expected).await;
        }
    });
}

#[test]
fn logs_open_as_their_nearest_step() {
    run(async |pair| {
        let ring = LogRing::new(25, LARGEST, 1).unwrap();
        let (shares, exact) =
            shared(pair, &ring, &[0.0, -0.04, -0.06, 0.051, -LARGEST, -1234.56789]);
        for step in [1e-6, 0.1, 3.0, 1e6] {
            assert!(ring.can_round(LARGEST, step));
            let expected: Vec<i64> = exact.iter().map(|x| (x / step).round() as i64).collect();
            assert_eq!(ring.open_rounded(pair, &shares, LARGEST, step).await.unwrap(), expected);
        }
    });
}

#[test]
fn a_ring_that_could_overflow_is_refused() {
    assert!(LogRing::new(25, 1e29, 1).is_some());
    assert!(LogRing::new(25, 1e30, 1).is_none());
}

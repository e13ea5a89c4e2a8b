//! Every operation on shares against plain integers.

use covigil_mpc::{Pair, low, signed};

use crate::world::{open, random, run, share, share_bits};

/// Random numbers of every size that fits, after the extremes.
fn numbers(width: u32) -> Vec<u128> {
    let top = 1u128 << (width - 1);
    let mixed =
        random(width, 59).into_iter().map(|x| (signed(x, width) >> ((x >> 120) % 128)) as u128);
    [0, 1, u128::MAX, top, top - 1].into_iter().chain(mixed).map(|x| low(x, width)).collect()
}

fn bits(seed: u32, count: usize) -> Vec<u8> {
    random(seed, count).into_iter().map(|x| x as u8 & 1).collect()
}

async fn check_signs(pair: &Pair, width: u32) {
    let values = numbers(width);
    let signs = pair.is_negative(&share(pair, &values), width).await.unwrap();
    let expected: Vec<bool> = values.iter().map(|&x| signed(x, width) < 0).collect();
    assert_eq!(pair.open_bits("test", &signs).await.unwrap(), expected, "width {width}");
}

#[test]
fn signs_are_right_at_every_width() {
    run(async |pair| {
        for width in 1..=128 {
            check_signs(pair, width).await;
        }
    });
}

#[test]
fn truncation_and_extension_are_exact() {
    run(async |pair| {
        for (width, shift) in [(2, 1), (40, 7), (64, 63), (128, 77), (128, 127), (9, 0)] {
            let values = numbers(width);
            let shifted = pair.truncate(&share(pair, &values), shift, width).await.unwrap();
            let expected: Vec<u128> = values.iter().map(|x| x >> shift).collect();
            assert_eq!(open(pair, &shifted, width - shift).await, expected);
        }
        for (from, to) in [(2, 3), (33, 128), (127, 128)] {
            let values = numbers(from - 1);
            let noisy: Vec<u128> = share(pair, &values).iter().map(|x| x ^ 1 << from).collect();
            assert_eq!(open(pair, &pair.extend(&noisy, from, to).await.unwrap(), to).await, values);
        }
    });
}

#[test]
fn products_are_right_in_every_lane() {
    run(async |pair| {
        for (narrow_width, width, lanes) in [(2, 50, 3), (17, 128, 1), (64, 64, 2), (128, 128, 1)] {
            let narrow = numbers(narrow_width - u32::from(narrow_width < width));
            let wide = random(7, narrow.len() * lanes);
            let (a, b) = (share(pair, &narrow), share(pair, &wide));
            let products = pair.multiply((&a, narrow_width), &b, width).await.unwrap();
            let times = |factors: &[u128]| -> Vec<u128> {
                (0..wide.len())
                    .map(|at| low(factors[at / lanes].wrapping_mul(wide[at]), width))
                    .collect()
            };
            assert_eq!(open(pair, &products, width).await, times(&narrow));

            let bits = bits(width, narrow.len());
            let as_numbers: Vec<u128> = bits.iter().map(|&bit| bit.into()).collect();
            let shared = share_bits(pair, &bits);
            let selected = pair.select(&shared, &b, width).await.unwrap();
            assert_eq!(open(pair, &selected, width).await, times(&as_numbers));
            let converted = pair.to_numbers(&shared, width).await.unwrap();
            assert_eq!(open(pair, &converted, width).await, as_numbers);
        }
    });
}

#[test]
fn logic_follows_its_truth_tables() {
    run(async |pair| {
        let (a, b) = (bits(1, 101), bits(2, 101));
        let (x, y) = (share_bits(pair, &a), share_bits(pair, &b));
        let both = pair.open_bits("test", &pair.and(&x, &y).await.unwrap()).await.unwrap();
        let either = pair.open_bits("test", &pair.or(&x, &y).await.unwrap()).await.unwrap();
        for at in 0..a.len() {
            assert_eq!((both[at], either[at]), (a[at] + b[at] == 2, a[at] + b[at] > 0));
        }
    });
}

#[test]
fn a_lookup_gives_the_indexed_entry() {
    run(async |pair| {
        for (entries, count) in [(1, 3), (2, 1), (32, 100), (1024, 5), (4, 0)] {
            let (table, indices) = (random(3, entries), random(4, count));
            let found = pair.lookup(&share(pair, &indices), &table, 123).await.unwrap();
            let entry = |&index: &u128| low(table[index as usize % entries], 123);
            assert_eq!(
                open(pair, &found, 123).await,
                indices.iter().map(entry).collect::<Vec<_>>()
            );
        }
    });
}

#[test]
fn protocols_of_unequal_length_run_side_by_side() {
    run(async |pair| {
        for round in 0..40 {
            let nested = async {
                check_signs(pair, 3 + round).await;
                futures::join!(check_signs(pair, 128), check_signs(pair, 20));
            };
            futures::join!(check_signs(pair, 90), nested, check_signs(pair, 7));
        }
    });
}

//! Squares and exact division against plain integers.

use covigil_mpc::{low, signed};

use crate::world::{open, random, run, share};

#[test]
fn squares_are_exact_to_the_ends_of_their_range() {
    run(async |pair| {
        for (narrow, width) in [(3, 5), (3, 128), (19, 21), (19, 80), (44, 123), (66, 128)] {
            let ends = [0, u128::MAX, 1 << (narrow - 2), (1 << (narrow - 2)) - 1].repeat(16);
            let values = ends.into_iter().chain(random(width, 37));
            let values: Vec<_> = values.map(|x| signed(x, narrow - 1) as u128).collect();
            let noisy: Vec<_> = share(pair, &values).iter().map(|x| x ^ 1 << narrow).collect();
            let squares = pair.square((&noisy, narrow), width).await.unwrap();
            let expected: Vec<_> = values.iter().map(|&x| low(x.wrapping_mul(x), width)).collect();
            assert_eq!(open(pair, &squares, width).await, expected);
        }
    });
}

#[test]
fn multiples_divide_without_a_message() {
    run(async |pair| {
        let multiples: Vec<u128> = (0..64).map(|x| 4 * x).collect();
        let shares = share(pair, &multiples).into_iter().map(|x| pair.divide_exactly(x, 2));
        assert_eq!(open(pair, &shares.collect::<Vec<_>>(), 126).await, Vec::from_iter(0..64));
    });
}

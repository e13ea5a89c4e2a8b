//! Random primes p for which a generator of the units is known.
//!
//! Finding a generator takes the factors of p − 1. So p is built as 2·k·s + 1, where s is a product
//! of large secret primes and k is small enough to factor. As for the strong primes of FIPS 186,
//! the large factors also put Pollard's p − 1 method out of reach.

use rug::Integer;
use rug::integer::IsPrime;

use crate::Prg;
use crate::number::{power, random_below, random_bits};

/// The bits of k, about.
const COFACTOR_BITS: u32 = 32;
/// The primes in s have between half this many bits and all of them, in any key of a safe size.
const FACTOR_BITS: u32 = 512;
/// Candidates sieved at a time.
const SPAN: usize = 4096;
/// GMP runs Baillie-PSW, and one Miller-Rabin round for each repetition past 24.
const REPETITIONS: u32 = 26;

pub(crate) struct Prime {
    pub(crate) value: Integer,
    pub(crate) generator: Integer,
}

impl Prime {
    /// A prime of `bits` bits, at least 32, with the top two set so that products keep their length.
    pub(crate) fn random(bits: u32, prg: &mut Prg) -> Self {
        let large_bits = bits - COFACTOR_BITS;
        let count = large_bits.div_ceil(FACTOR_BITS);
        let large = (0..count).map(|_| random_bits(large_bits / count, prg));
        let mut factors: Vec<_> = large
            .map(|low| (low | Integer::from(1) << (large_bits / count - 1)).next_prime())
            .collect();
        factors.push(2.into());
        let step: Integer = factors.iter().product();

        let quarter = (Integer::from(1) << (bits - 2)) / &step;
        let sieving = primes_under(bits as usize * 128);
        let (cofactor, value) = loop {
            let first =
                (quarter.clone() + 1) * 3 + random_below(&(quarter.clone() - 2 * SPAN), prg);
            let found = survivors(&first, &step, &sieving)
                .map(|offset| Integer::from(&first + offset))
                .map(|cofactor| (cofactor.clone(), cofactor * &step + 1u32))
                .find(|(_, value)| value.is_probably_prime(REPETITIONS) != IsPrime::No);
            if let Some(found) = found {
                break found;
            }
        };
        factors.extend(prime_factors(cofactor.to_u64_wrapping()).into_iter().map(Integer::from));
        // Most candidates fail on a small factor.
        factors.sort();
        factors.dedup();
        let order = Integer::from(&value - 1);
        let mut generator = Integer::from(2);
        while factors.iter().any(|factor| power(&generator, &(order.clone() / factor), &value) == 1)
        {
            generator += 1;
        }
        Self { value, generator }
    }
}

/// The offsets i under [`SPAN`] for which none of `primes` divides (first + i)·step + 1.
fn survivors(first: &Integer, step: &Integer, primes: &[u32]) -> impl Iterator<Item = usize> {
    let mut alive = vec![true; SPAN];
    for &prime in primes {
        if let Ok(inverse) = Integer::from(step.mod_u(prime)).invert(&prime.into()) {
            let multiple = (-inverse - first).mod_u(prime) as usize;
            alive.iter_mut().skip(multiple).step_by(prime as usize).for_each(|flag| *flag = false);
        }
    }
    (0..SPAN).filter(move |&offset| alive[offset])
}

pub(crate) fn primes_under(bound: usize) -> Vec<u32> {
    let mut composite = vec![false; bound];
    let mut primes = Vec::new();
    for number in 2..bound {
        if !composite[number] {
            primes.push(number as u32);
            (2 * number..bound).step_by(number).for_each(|multiple| composite[multiple] = true);
        }
    }
    primes
}

fn prime_factors(mut number: u64) -> Vec<u64> {
    let (mut factors, mut divisor) = (Vec::new(), 2);
    while divisor * divisor <= number {
        if number.is_multiple_of(divisor) {
            factors.push(divisor);
            number /= divisor;
        } else {
            divisor += 1;
        }
    }
    factors.extend((number > 1).then_some(number));
    factors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_has_full_order() {
        let mut prg = Prg::from_seed([2; 16]);
        for bits in (32..44).cycle().take(60) {
            let Prime { value, generator } = Prime::random(bits, &mut prg);
            let prime = value.to_u64().unwrap();
            assert_eq!(prime >> (bits - 2), 3);
            assert_eq!(prime_factors(prime), [prime]);
            for factor in prime_factors(prime - 1) {
                assert_ne!(power(&generator, &((prime - 1) / factor).into(), &value), 1);
            }
        }
    }
}

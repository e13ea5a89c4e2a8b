//! Big integers: sampling, modular products and fixed-width bytes.

use rug::Integer;
use rug::integer::Order;
use zeroize::Zeroizing;

use crate::{Error, Prg};

/// A uniform integer under `2^bits`.
pub(crate) fn random_bits(bits: u32, prg: &mut Prg) -> Integer {
    let mut bytes = Zeroizing::new(vec![0; bits.div_ceil(8) as usize]);
    prg.fill_bytes(&mut bytes);
    Integer::from_digits(&bytes, Order::Lsf).keep_bits(bits)
}

/// A uniform integer under `bound`, which is positive.
pub(crate) fn random_below(bound: &Integer, prg: &mut Prg) -> Integer {
    loop {
        let value = random_bits(bound.significant_bits(), prg);
        if value < *bound {
            return value;
        }
    }
}

pub(crate) fn multiply(a: &Integer, b: &Integer, modulus: &Integer) -> Integer {
    Integer::from(a * b) % modulus
}

/// Callers pass a negative exponent only with a unit.
pub(crate) fn power(base: &Integer, exponent: &Integer, modulus: &Integer) -> Integer {
    base.pow_mod_ref(exponent, modulus).expect("the base is a unit").into()
}

/// Callers pass units only.
pub(crate) fn inverse(value: &Integer, modulus: &Integer) -> Integer {
    value.invert_ref(modulus).expect("the value is a unit").into()
}

/// Appends `value` as exactly `len` little-endian bytes.
pub(crate) fn encode(value: &Integer, len: usize, out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + len, 0);
    value.write_digits(&mut out[start..], Order::Lsf);
}

pub(crate) fn decode(bytes: &[u8], len: usize) -> Result<Integer, Error> {
    check_length(bytes, len)?;
    Ok(Integer::from_digits(bytes, Order::Lsf))
}

pub(crate) fn check_length(bytes: &[u8], expected: usize) -> Result<(), Error> {
    match bytes.len() {
        found if found == expected => Ok(()),
        found => Err(Error::Length { expected, found }),
    }
}

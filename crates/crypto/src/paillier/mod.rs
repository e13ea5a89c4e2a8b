//! Paillier encryption with the generator n + 1. Plaintexts are taken mod n.

mod secret;

use rug::Integer;
use rug::integer::IsPrime;

pub use self::secret::SecretKey;
use crate::number::{self, inverse, multiply, power, random_below};
use crate::prime::primes_under;
use crate::redacted::redacted;
use crate::{Error, Prg};

pub const LEAST_BITS: u32 = 64;
pub const MOST_BITS: u32 = 8192;

/// A received modulus may have no factor under this.
const SMALLEST_FACTOR: usize = 1 << 16;

/// A unit mod n².
#[derive(Clone, PartialEq, Eq)]
pub struct Ciphertext(Integer);
// One that has not been re-randomised shows its plaintext.
redacted!(Ciphertext);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey {
    n: Integer,
    n_squared: Integer,
}

impl PublicKey {
    fn new(n: Integer) -> Self {
        Self { n_squared: n.clone().square(), n }
    }

    pub fn modulus(&self) -> &Integer {
        &self.n
    }

    pub fn bits(&self) -> u32 {
        self.n.significant_bits()
    }

    /// The bytes of an encoded key of `bits` bits.
    pub fn encoded_len(bits: u32) -> usize {
        bits.div_ceil(8) as usize
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        number::encode(&self.n, Self::encoded_len(self.bits()), &mut bytes);
        bytes
    }

    /// Refuses a modulus that is not of the agreed size, or plainly not a product of large primes.
    pub fn decode(bytes: &[u8], bits: u32) -> Result<Self, Error> {
        check_size(bits)?;
        let n = number::decode(bytes, Self::encoded_len(bits))?;
        let fault = if n.significant_bits() != bits {
            "its modulus is not of the agreed size"
        } else if primes_under(SMALLEST_FACTOR).into_iter().any(|prime| n.is_divisible_u(prime)) {
            "its modulus has a small factor"
        } else if n.is_perfect_power() || n.is_probably_prime(1) != IsPrime::No {
            "its modulus is a prime or a power"
        } else {
            return Ok(Self::new(n));
        };
        Err(Error::MalformedKey(fault))
    }

    /// An encryption with no randomness: it hides nothing until it is re-randomised.
    pub fn trivial(&self, plain: &Integer) -> Ciphertext {
        Ciphertext(Integer::from(plain.modulo_ref(&self.n)) * &self.n + 1)
    }

    pub fn encrypt(&self, plain: &Integer, prg: &mut Prg) -> Ciphertext {
        self.rerandomise(&self.trivial(plain), prg)
    }

    /// Multiplies by rⁿ for a uniform unit r, so that even the key holder learns only the plaintext.
    pub fn rerandomise(&self, ciphertext: &Ciphertext, prg: &mut Prg) -> Ciphertext {
        loop {
            let r = random_below(&self.n, prg);
            if self.is_unit(&r) {
                return self.add(ciphertext, &Ciphertext(power(&r, &self.n, &self.n_squared)));
            }
        }
    }

    pub fn add(&self, a: &Ciphertext, b: &Ciphertext) -> Ciphertext {
        Ciphertext(multiply(&a.0, &b.0, &self.n_squared))
    }

    pub fn add_plain(&self, ciphertext: &Ciphertext, plain: &Integer) -> Ciphertext {
        self.add(ciphertext, &self.trivial(plain))
    }

    pub fn negate(&self, ciphertext: &Ciphertext) -> Ciphertext {
        Ciphertext(inverse(&ciphertext.0, &self.n_squared))
    }

    pub fn subtract(&self, a: &Ciphertext, b: &Ciphertext) -> Ciphertext {
        self.add(a, &self.negate(b))
    }

    /// The bytes of every encoded ciphertext.
    pub fn ciphertext_len(&self) -> usize {
        2 * Self::encoded_len(self.bits())
    }

    /// Appends [`Self::ciphertext_len`] bytes.
    pub fn encode_ciphertext(&self, ciphertext: &Ciphertext, out: &mut Vec<u8>) {
        number::encode(&ciphertext.0, self.ciphertext_len(), out);
    }

    pub fn decode_ciphertext(&self, bytes: &[u8]) -> Result<Ciphertext, Error> {
        let value = number::decode(bytes, self.ciphertext_len())?;
        let inside = value < self.n_squared && self.is_unit(&value);
        inside.then_some(Ciphertext(value)).ok_or(Error::OutsideGroup)
    }

    fn is_unit(&self, value: &Integer) -> bool {
        Integer::from(value.gcd_ref(&self.n)) == 1
    }
}

fn check_size(bits: u32) -> Result<(), Error> {
    let refusal = Error::KeySize { bits, least: LEAST_BITS, most: MOST_BITS };
    (LEAST_BITS..=MOST_BITS).contains(&bits).then_some(()).ok_or(refusal)
}

#[cfg(test)]
mod tests;

//! Paillier encryption with the generator n + 1. Plaintexts are taken mod n.

use std::sync::OnceLock;

use rug::Integer;
use rug::integer::IsPrime;

use crate::number::{self, inverse, multiply, power, random_below, redacted};
use crate::powers::Powers;
use crate::prime::{Prime, primes_under};
use crate::{Error, Prg};

pub const LEAST_BITS: u32 = 64;
pub const MOST_BITS: u32 = 8192;

/// The key holder's tables are sized for this many encryptions.
const TABLE_USES: usize = 512;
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

pub struct SecretKey {
    public: PublicKey,
    p: Half,
    q: Half,
    /// p⁻² mod q².
    square_inverse: Integer,
}
redacted!(SecretKey);

impl SecretKey {
    /// A key whose modulus has exactly `bits` bits.
    pub fn generate(bits: u32, prg: &mut Prg) -> Result<Self, Error> {
        check_size(bits)?;
        loop {
            let (mut first, mut second) = (prg.fork(), prg.fork());
            let (p, q) = rayon::join(
                || Prime::random(bits / 2, &mut first),
                || Prime::random(bits.div_ceil(2), &mut second),
            );
            if let Some(key) = Self::from_primes(p, q) {
                return Ok(key);
            }
        }
    }

    fn from_primes(p: Prime, q: Prime) -> Option<Self> {
        let public = PublicKey::new(Integer::from(&p.value * &q.value));
        let totient = Integer::from(&p.value - 1) * Integer::from(&q.value - 1);
        (p.value != q.value && public.is_unit(&totient)).then(|| {
            let (p, q) = (Half::new(&p, &q.value), Half::new(&q, &p.value));
            Self { square_inverse: inverse(&p.square, &q.square), public, p, q }
        })
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// Has exactly the distribution of [`PublicKey::encrypt`], at a small part of its cost.
    pub fn encrypt(&self, plain: &Integer, prg: &mut Prg) -> Ciphertext {
        let (at_p, at_q) = (self.p.random_residue(prg), self.q.random_residue(prg));
        let lift = ((at_q - &at_p) * &self.square_inverse).modulo(&self.q.square);
        self.public.add_plain(&Ciphertext(lift * &self.p.square + at_p), plain)
    }

    /// The plaintext, from 0 to n − 1.
    pub fn decrypt(&self, ciphertext: &Ciphertext) -> Integer {
        let (at_p, at_q) =
            rayon::join(|| self.p.decrypt(ciphertext), || self.q.decrypt(ciphertext));
        let lift = ((at_q - &at_p) * &self.q.other_inverse).modulo(&self.q.prime);
        lift * &self.p.prime + at_p
    }

    /// The r of (1 + n)ᵐ·rⁿ. It is part of the key holder's view, so privacy tests examine it.
    pub fn randomness(&self, ciphertext: &Ciphertext) -> Integer {
        let n = &self.public.n;
        power(&ciphertext.0, &inverse(n, &Integer::from(&self.p.order * &self.q.order)), n)
    }
}

/// A secret key's work mod the square of one of its primes.
struct Half {
    prime: Integer,
    square: Integer,
    /// The prime less one.
    order: Integer,
    /// The inverse of the key's other prime.
    other_inverse: Integer,
    generator: Integer,
    residues: OnceLock<Powers>,
}

impl Half {
    fn new(prime: &Prime, other: &Integer) -> Self {
        Self {
            prime: prime.value.clone(),
            square: prime.value.clone().square(),
            order: prime.value.clone() - 1,
            other_inverse: inverse(other, &prime.value),
            generator: prime.generator.clone(),
            residues: OnceLock::new(),
        }
    }

    /// Mod p² the n-th powers are the cyclic subgroup of order p − 1. For a generator g mod p, gᵖ
    /// generates that subgroup, so a uniform power of gᵖ is a uniform n-th power.
    fn random_residue(&self, prg: &mut Prg) -> Integer {
        let residues = self.residues.get_or_init(|| {
            let base = power(&self.generator, &self.prime, &self.square);
            Powers::new(&base, &self.square, self.order.significant_bits(), TABLE_USES)
        });
        residues.power(&random_below(&self.order, prg))
    }

    /// c^(p−1) is 1 − m·q·p mod p².
    fn decrypt(&self, ciphertext: &Ciphertext) -> Integer {
        let quotient = (1u32 - power(&ciphertext.0, &self.order, &self.square)) / &self.prime;
        (quotient * &self.other_inverse).modulo(&self.prime)
    }
}

fn check_size(bits: u32) -> Result<(), Error> {
    let refusal = Error::KeySize { bits, least: LEAST_BITS, most: MOST_BITS };
    (LEAST_BITS..=MOST_BITS).contains(&bits).then_some(()).ok_or(refusal)
}

#[cfg(test)]
mod tests;

//! The key holder's side, which works modulo each of its primes.

use std::sync::OnceLock;

use rug::Integer;

use super::{Ciphertext, PublicKey, check_size};
use crate::number::{inverse, power, random_below};
use crate::powers::Powers;
use crate::prime::Prime;
use crate::redacted::redacted;
use crate::{Error, Prg};

/// The key holder's tables are sized for this many encryptions.
const TABLE_USES: usize = 512;

pub struct SecretKey {
    public: PublicKey,
    pub(super) p: Half,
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

    pub(super) fn from_primes(p: Prime, q: Prime) -> Option<Self> {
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
pub(super) struct Half {
    pub(super) prime: Integer,
    pub(super) square: Integer,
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

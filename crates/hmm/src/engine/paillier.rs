//! The paper's Protocols 1 and 2: `party1` holds encrypted logs and `party2` the key.
//!
//! Probabilities multiply under encryption. To add two, `party1` masks their ratio, the key
//! holder's decryption turns it into shares, log(1 + eˣ) runs on those, and is encrypted again.

use covigil_crypto::paillier::{Ciphertext, PublicKey, SecretKey};
use covigil_crypto::{Integer, Prg};
use covigil_mpc::Pair;
use covigil_wire::{Error, Result};
use rayon::prelude::*;

use super::packing::{MAX_TERMS, Packing};
use super::{Engine, Logs, Shares};
use crate::MAX_STATES;

const KEY: &str = "Paillier key";
const ENCRYPTED: &str = "encrypted shares";
const MASKED: &str = "masked logs";

/// A step adds two shares each of a transition, an emission and every level of the sum.
const TERMS_PER_STEP: u32 = 2 * (2 + MAX_STATES.ilog2());

pub struct Paillier<'a> {
    shares: Shares<'a>,
    packing: Packing,
    key: PublicKey,
    /// At `party2` only.
    secret: Option<SecretKey>,
}

/// A row of encrypted logs. At the key holder it is only their number.
pub struct Encrypted {
    len: usize,
    /// How many shares each lane is the sum of.
    terms: u32,
    ciphertexts: Vec<Ciphertext>,
}

impl<'a> Paillier<'a> {
    pub(crate) async fn new(shares: Shares<'a>, packing: Packing) -> Result<Self> {
        let (bits, pair) = (shares.format().settings.key_bits, &shares.pair);
        let (key, secret) = if pair.side() == 0 {
            let key = pair.exchange(KEY, Vec::new(), PublicKey::encoded_len(bits)).await?;
            let key = PublicKey::decode(&key, bits);
            (key.map_err(|error| pair.link().misbehaved(error.to_string()))?, None)
        } else {
            let secret = SecretKey::generate(bits, &mut pair.prg());
            let secret = secret.map_err(|error| Error::Setup(error.to_string()))?;
            pair.exchange(KEY, secret.public().encode(), 0).await?;
            (secret.public().clone(), Some(secret))
        };
        Ok(Self { shares, packing, key, secret })
    }

    fn pair(&self) -> &Pair {
        &self.shares.pair
    }

    /// Makes a ciphertext of each item, on all cores, and sends them.
    async fn send<T: Send>(
        &self,
        step: &'static str,
        items: Vec<T>,
        make: impl Fn(T, &mut Prg) -> Ciphertext + Sync,
    ) -> Result<()> {
        let work: Vec<_> = items.into_iter().map(|item| (item, self.pair().prg().fork())).collect();
        let made: Vec<_> =
            work.into_par_iter().map(|(item, mut prg)| make(item, &mut prg)).collect();
        let mut message = Vec::new();
        made.iter().for_each(|ciphertext| self.key.encode_ciphertext(ciphertext, &mut message));
        self.pair().exchange(step, message, 0).await.map(drop)
    }

    async fn receive(&self, step: &'static str, count: usize) -> Result<Vec<Ciphertext>> {
        let (key, len) = (&self.key, self.key.ciphertext_len());
        let message = self.pair().exchange(step, Vec::new(), count * len).await?;
        let ciphertexts = message.chunks(len).map(|bytes| key.decode_ciphertext(bytes));
        ciphertexts
            .collect::<Result<_, _>>()
            .map_err(|e| self.pair().link().misbehaved(e.to_string()))
    }

    fn plaintexts(&self, len: usize) -> usize {
        len.div_ceil(self.packing.lanes)
    }

    fn divide(&self, a: &Encrypted, b: &Encrypted) -> Encrypted {
        let headroom = self.packing.headroom();
        let ratio = |(a, b)| self.key.add_plain(&self.key.subtract(a, b), &headroom);
        let ciphertexts = a.ciphertexts.iter().zip(&b.ciphertexts).map(ratio).collect();
        Encrypted { len: a.len, terms: a.terms + MAX_TERMS, ciphertexts }
    }
}

impl<'a> Engine for Paillier<'a> {
    type Logs = Shares<'a>;
    type Lanes = Encrypted;

    fn logs(&self) -> &Shares<'a> {
        &self.shares
    }

    /// The key holder encrypts its shares, and `party1` adds its own.
    async fn enter(&self, rows: Vec<Vec<u128>>) -> Result<Vec<Encrypted>> {
        let packed = rows.iter().flat_map(|row| row.chunks(self.packing.lanes));
        let packed: Vec<Integer> = packed.map(|shares| self.packing.pack(shares)).collect();
        let mut sums = Vec::new();
        if let Some(secret) = &self.secret {
            self.send(ENCRYPTED, packed, |plain, prg| secret.encrypt(&plain, prg)).await?;
        } else {
            let theirs = self.receive(ENCRYPTED, packed.len()).await?;
            sums.extend(
                theirs.iter().zip(&packed).map(|(theirs, own)| self.key.add_plain(theirs, own)),
            );
        }
        let mut sums = sums.into_iter();
        let row = |len| Encrypted {
            len,
            terms: 2,
            ciphertexts: sums.by_ref().take(self.plaintexts(len)).collect(),
        };
        Ok(rows.iter().map(Vec::len).map(row).collect())
    }

    /// Every lane gets its own mask. The key holder can recover a ciphertext's randomness, so
    /// that is renewed in full.
    async fn leave(&self, rows: &[Encrypted]) -> Result<Vec<Vec<u128>>> {
        let count = rows.iter().map(|row| self.plaintexts(row.len)).sum();
        let packing = &self.packing;
        let shares: Vec<u128> = if let Some(secret) = &self.secret {
            let masked = self.receive(MASKED, count).await?;
            #[cfg(feature = "views")]
            super::views::note_ciphertexts(secret, &masked, packing.lanes, packing.mask_bits());
            masked
                .par_iter()
                .flat_map_iter(|masked| packing.unpack(&secret.decrypt(masked)))
                .collect()
        } else {
            let masks: Vec<Integer> =
                (0..count).map(|_| packing.masks(&mut self.pair().prg())).collect();
            let (key, logs) = (&self.key, rows.iter().flat_map(|row| &row.ciphertexts));
            let mask = |(log, mask), prg: &mut Prg| key.rerandomise(&key.add_plain(log, mask), prg);
            self.send(MASKED, logs.zip(&masks).collect(), mask).await?;
            masks.iter().flat_map(|masks| packing.unpack(masks)).map(u128::wrapping_neg).collect()
        };
        let mut rest = &shares[..];
        let row = |row: &Encrypted| {
            let (padded, others) = rest.split_at(self.plaintexts(row.len) * packing.lanes);
            rest = others;
            padded[..row.len].to_vec()
        };
        Ok(rows.iter().map(row).collect())
    }

    fn multiply(&self, a: &Encrypted, b: &Encrypted) -> Encrypted {
        let terms = a.terms + b.terms;
        assert!(terms <= MAX_TERMS, "lanes are refreshed before they can overflow");
        let products = a.ciphertexts.iter().zip(&b.ciphertexts).map(|(a, b)| self.key.add(a, b));
        Encrypted { len: a.len, terms, ciphertexts: products.collect() }
    }

    async fn add(&self, a: Vec<Encrypted>, b: Vec<Encrypted>) -> Result<Vec<Encrypted>> {
        let ratios: Vec<_> = a.iter().zip(&b).map(|(a, b)| self.divide(a, b)).collect();
        let ratios = self.leave(&ratios).await?.concat();
        let gains = self.shares.format().ring.softplus(self.pair(), &ratios).await?;
        let gains = self.enter(gains.chunks(a[0].len).map(<[_]>::to_vec).collect()).await?;
        Ok(b.iter().zip(&gains).map(|(b, gain)| self.multiply(b, gain)).collect())
    }

    async fn refresh(&self, rows: Vec<Encrypted>) -> Result<Vec<Encrypted>> {
        if rows.iter().all(|row| row.terms + TERMS_PER_STEP <= MAX_TERMS) {
            return Ok(rows);
        }
        self.enter(self.leave(&rows).await?).await
    }
}

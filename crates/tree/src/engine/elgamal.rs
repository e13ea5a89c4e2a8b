//! The paper's flow: counts are summed under a key that only all orgs together can open.

use covigil_crypto::commitment::{self, BLINDING_LEN, COMMITMENT_LEN};
use covigil_crypto::elgamal::{Ciphertext, DiscreteLog, Encryptor};
use covigil_crypto::possession::{ClaimedKey, joint_key};
use covigil_crypto::{Exponent, Group, Prg};
use covigil_wire::{Bytes, Session};
use rayon::prelude::*;

use super::Engine;
use crate::Schema;
use crate::grow::{Error, MAX_ROWS, Result, Settings};

/// Counts share a plaintext, as its digits, while it stays under this.
const CAPACITY: u64 = 1 << 22;
/// Ciphertexts in flight at a time.
const BATCH: usize = 512;
/// The encryption tables are sized for this many ciphertexts.
const TABLE_USES: usize = 128;

pub struct ElGamal<'a> {
    session: &'a Session,
    group: &'static Group,
    /// The server has no part in the key.
    key: Option<(Exponent, Encryptor)>,
    logs: DiscreteLog,
    prg: Prg,
    batches: u64,
}

impl<'a> ElGamal<'a> {
    /// Agrees on the joint key with all members.
    pub async fn new(session: &'a Session, key_bits: u32, prg: Prg) -> Result<Self> {
        let group = Group::at_least(key_bits)?;
        let logs = DiscreteLog::up_to(CAPACITY, group);
        let mut engine = Self { session, group, key: None, logs, prg, batches: 0 };
        let secret = (session.me() != 0).then(|| group.random_exponent(&mut engine.prg));
        let context = engine.context(session.me());
        let own = secret.as_ref().map(|secret| {
            ClaimedKey::prove(group, secret, &context, &mut engine.prg).encode(group)
        });

        let step = "key share";
        let all = engine.exchange(step, own, ClaimedKey::encoded_len(group)).await?;
        let claim = |(org, bytes): (usize, Bytes)| match ClaimedKey::decode(group, &bytes) {
            Ok(claim) => Ok((claim, engine.context(org))),
            Err(error) => Err(engine.blame(org, step, error)),
        };
        let claims = (1..).zip(all).map(claim).collect::<Result<Vec<_>>>()?;
        let joint = joint_key(group, &claims, &mut engine.prg)
            .map_err(|index| engine.blame(index + 1, step, "its proof of possession is false"))?;
        engine.key = secret.map(|secret| (secret, Encryptor::new(group, &joint, TABLE_USES)));
        Ok(engine)
    }

    /// The encrypted sums of every org's plaintexts.
    async fn add(&mut self, plaintexts: &[u64]) -> Result<Vec<Ciphertext>> {
        let (group, each) = (self.group, Ciphertext::encoded_len(self.group));
        let len = plaintexts.len() * each;
        let decode = |bytes: &[u8]| -> std::result::Result<Vec<_>, _> {
            bytes.par_chunks(each).map(|bytes| Ciphertext::decode(group, bytes)).collect()
        };
        let encode = |ciphertexts: &[Ciphertext]| {
            let mut bytes = Vec::with_capacity(len);
            ciphertexts.iter().for_each(|ciphertext| ciphertext.encode(group, &mut bytes));
            Bytes::from(bytes)
        };
        let (up, down) = ("encrypted counts", "encrypted sums");
        if let Some((_, encryptor)) = &self.key {
            let own = plaintexts.iter().map(|&plain| encryptor.encrypt(plain, &mut self.prg));
            self.session.link(0).send(up, encode(&own.collect::<Vec<_>>()))?;
            let sums = self.session.broadcast(down, None, len).await?;
            return decode(&sums).map_err(|error| self.blame(0, down, error));
        }
        let mut sums: Option<Vec<Ciphertext>> = None;
        for org in 1..=self.holders() {
            let bytes = self.session.link(org).recv(up, len).await?;
            let theirs = decode(&bytes).map_err(|error| self.blame(org, up, error))?;
            sums = Some(match sums {
                Some(sums) => sums.iter().zip(&theirs).map(|(a, b)| a.add(b, group)).collect(),
                None => theirs,
            });
        }
        let sums = sums.unwrap_or_default();
        self.session.broadcast(down, Some(encode(&sums)), len).await?;
        Ok(sums)
    }

    /// Every org commits to its decryption shares before any reveals them.
    async fn decrypt(&mut self, sums: &[Ciphertext]) -> Result<Option<Vec<u64>>> {
        let (group, each) = (self.group, self.group.element_len());
        self.batches += 1;
        let context = self.context(self.session.me());
        let own = self.key.as_ref().map(|(secret, _)| {
            let shares: Vec<_> =
                sums.par_iter().map(|sum| sum.decryption_share(secret, group)).collect();
            let mut bytes = Vec::new();
            shares.iter().for_each(|share| group.encode(share, &mut bytes));
            let (commitment, reveal) = commitment::commit(&context, &bytes, &mut self.prg);
            (commitment.to_vec(), reveal)
        });
        let (commitment, reveal) = own.unzip();
        let commitments = self.exchange("commitment", commitment, COMMITMENT_LEN).await?;
        let step = "decryption shares";
        let reveals = self.exchange(step, reveal, BLINDING_LEN + sums.len() * each).await?;

        let open = |((org, commitment), reveal): ((usize, &Bytes), _)| {
            commitment::open(&self.context(org), commitment, reveal)
                .ok_or_else(|| self.blame(org, step, "they do not match its commitment"))
        };
        let opened = (1..).zip(&commitments).zip(reveals.iter().map(Bytes::as_ref)).map(open);
        let shares = opened.collect::<Result<Vec<_>>>()?;
        let logs = &self.logs;
        let decrypt = |(index, sum): (usize, &Ciphertext)| {
            let mut theirs = shares.iter().map(|shares| &shares[index * each..][..each]);
            match group.decode_product(theirs.clone()) {
                Ok(product) => Ok(sum.decrypt(&product, logs)),
                Err(error) => Err((theirs.position(|share| group.decode(share).is_err()), error)),
            }
        };
        let plaintexts: std::result::Result<_, _> =
            sums.par_iter().enumerate().map(decrypt).collect();
        plaintexts.map_err(|(index, error)| self.blame(1 + index.unwrap_or(0), step, error))
    }

    /// Shows everyone each org's message of `len` bytes, by way of the server.
    async fn exchange(
        &self,
        step: &'static str,
        own: Option<Vec<u8>>,
        len: usize,
    ) -> Result<Vec<Bytes>> {
        let mut gathered = Vec::new();
        match &own {
            Some(own) => self.session.link(0).send(step, Bytes::copy_from_slice(own))?,
            None => {
                for org in self.session.links() {
                    gathered.extend_from_slice(&org.recv(step, len).await?);
                }
            }
        }
        let gathered = own.is_none().then(|| gathered.into());
        let all = self.session.broadcast(step, gathered, self.holders() * len).await?;
        let all: Vec<_> = all.chunks(len).map(|message| all.slice_ref(message)).collect();
        match own {
            Some(own) if own != all[self.session.me() - 1] => {
                Err(self.blame(0, step, "it changed a message that it was to pass on"))
            }
            _ => Ok(all),
        }
    }

    /// Binds a proof or a commitment to this run, batch and member.
    fn context(&self, member: usize) -> Vec<u8> {
        let (run, member) = (self.session.run_id(), member as u64);
        [&run[..], &self.batches.to_le_bytes(), &member.to_le_bytes()].concat()
    }

    fn blame(&self, member: usize, step: &str, what: impl ToString) -> Error {
        let member = self.session.members()[member].name.clone();
        let error =
            covigil_wire::Error::Misbehaved { member, step: step.into(), what: what.to_string() };
        self.session.abort(error.to_string());
        error.into()
    }
}

impl Engine for ElGamal<'_> {
    fn check(schema: &Schema, settings: &Settings) -> Result<()> {
        let fault = if schema.is_hashed() {
            "the elgamal engine would show everyone the counts of all words in the mail: \
             agree on a --vocabulary, or use the shares engine"
        } else if settings.boost.is_some() {
            "the elgamal engine would show everyone the gradient sums: --boost needs the shares \
             engine"
        } else {
            return Ok(());
        };
        Err(Error::Setting(fault.into()))
    }

    fn holders(&self) -> usize {
        self.session.members().len() - 1
    }

    async fn pool(&mut self, own: Vec<u64>, most: u64) -> Result<Vec<u64>> {
        let radix = most.max(1) + 1;
        let digits = CAPACITY.ilog(radix) as usize;
        let pack = |counts: &[u64]| counts.iter().rfold(0, |plain, count| plain * radix + count);
        let plaintexts: Vec<_> = own.chunks(digits).map(pack).collect();
        // Only the count of all rows has no bound that was opened before.
        let beyond = if most == MAX_ROWS { Error::TooManyRows } else { Error::Inconsistent };
        let mut pooled = Vec::new();
        for batch in plaintexts.chunks(BATCH) {
            let sums = self.add(batch).await?;
            for mut plain in self.decrypt(&sums).await?.ok_or(beyond.clone())? {
                for _ in 1..digits {
                    pooled.push(plain % radix);
                    plain /= radix;
                }
                pooled.push(plain);
            }
        }
        pooled.truncate(own.len());
        Ok(pooled)
    }
}

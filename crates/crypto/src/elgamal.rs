//! Additive ElGamal under a joint key, which only all of its holders together can decrypt.

pub use crate::discrete_log::DiscreteLog;
use crate::number::check_length;
use crate::{Element, Error, Exponent, FixedBase, Group, Prg};

/// (gʳ, gᵐ·yʳ) for the count m.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ciphertext {
    nonce: Element,
    body: Element,
}

impl Ciphertext {
    pub fn add(&self, other: &Self, group: &Group) -> Self {
        Self {
            nonce: group.multiply(&self.nonce, &other.nonce),
            body: group.multiply(&self.body, &other.body),
        }
    }

    /// One key holder's part of the decryption.
    pub fn decryption_share(&self, secret: &Exponent, group: &Group) -> Element {
        group.power(&self.nonce, secret)
    }

    /// The count, given the product of all decryption shares. `None` if it is past the table's bound.
    pub fn decrypt(&self, shares: &Element, logs: &DiscreteLog) -> Option<u64> {
        logs.of(logs.group.multiply(&self.body, &logs.group.inverse(shares)))
    }

    pub fn encoded_len(group: &Group) -> usize {
        2 * group.element_len()
    }

    pub fn encode(&self, group: &Group, out: &mut Vec<u8>) {
        group.encode(&self.nonce, out);
        group.encode(&self.body, out);
    }

    pub fn decode(group: &Group, bytes: &[u8]) -> Result<Self, Error> {
        check_length(bytes, Self::encoded_len(group))?;
        let (nonce, body) = bytes.split_at(group.element_len());
        Ok(Self { nonce: group.decode(nonce)?, body: group.decode(body)? })
    }
}

/// A joint key, prepared for encrypting.
pub struct Encryptor {
    group: &'static Group,
    generator: FixedBase,
    key: FixedBase,
}

impl Encryptor {
    /// With tables sized for about `uses` encryptions.
    pub fn new(group: &'static Group, key: &Element, uses: usize) -> Self {
        let generator = group.fixed_base(&group.generator(), uses);
        Self { group, generator, key: group.fixed_base(key, uses) }
    }

    pub fn encrypt(&self, count: u64, prg: &mut Prg) -> Ciphertext {
        let r = self.group.random_exponent(prg);
        let body = self.group.multiply(&self.generator.power(&count.into()), &self.key.power(&r));
        Ciphertext { nonce: self.generator.power(&r), body }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_decrypt_only_with_every_share_and_within_the_bound() {
        let (group, mut prg) = (Group::at_least(2048).unwrap(), Prg::from_seed([5; 16]));
        let secrets = [(); 3].map(|()| group.random_exponent(&mut prg));
        let key = group.product(&secrets.each_ref().map(|secret| group.generator_power(secret)));
        let (encryptor, logs) =
            (Encryptor::new(group, &key, 20), DiscreteLog::up_to(1 << 20, group));
        for (a, b) in [(0, 0), (1, 0), (4000, 96), (4000, 97), (1 << 19, 1 << 19), (1 << 20, 1)] {
            let sum = encryptor.encrypt(a, &mut prg).add(&encryptor.encrypt(b, &mut prg), group);
            let mut bytes = Vec::new();
            sum.encode(group, &mut bytes);
            let sum = Ciphertext::decode(group, &bytes).unwrap();
            let shares = secrets.each_ref().map(|secret| sum.decryption_share(secret, group));
            let expected = Some(a + b).filter(|&total| total <= 1 << 20);
            assert_eq!(sum.decrypt(&group.product(&shares), &logs), expected);
            assert_eq!(sum.decrypt(&group.product(&shares[1..]), &logs), None);
        }
        assert_ne!(encryptor.encrypt(7, &mut prg).nonce, encryptor.encrypt(7, &mut prg).nonce);
    }
}

//! Schnorr proofs that a member knows the secret behind its public key.
//!
//! Without one, the last member to speak could choose the joint key.

use rug::Integer;
use rug::integer::Order;

use crate::number::{self, random_below, random_bits};
use crate::{Element, Error, Exponent, Group, Prg, digest};

const CHALLENGE_BITS: u32 = 128;

/// A public key with its proof, not yet checked.
#[derive(Clone, Debug)]
pub struct ClaimedKey {
    key: Element,
    announcement: Element,
    response: Integer,
}

impl ClaimedKey {
    /// `context` names the run and the member.
    pub fn prove(group: &Group, secret: &Exponent, context: &[u8], prg: &mut Prg) -> Self {
        // The response would show the secret through a short nonce.
        let nonce = Exponent(random_below(&group.order(), prg));
        let mut claim = Self {
            key: group.power(&group.generator(), secret),
            announcement: group.power(&group.generator(), &nonce),
            response: Integer::new(),
        };
        claim.response = (claim.challenge(group, context).0 * &secret.0 + nonce.0) % group.order();
        claim
    }

    pub fn encoded_len(group: &Group) -> usize {
        3 * group.element_len()
    }

    pub fn encode(&self, group: &Group) -> Vec<u8> {
        let mut bytes = Vec::new();
        group.encode(&self.key, &mut bytes);
        group.encode(&self.announcement, &mut bytes);
        number::encode(&self.response, group.element_len(), &mut bytes);
        bytes
    }

    pub fn decode(group: &Group, bytes: &[u8]) -> Result<Self, Error> {
        number::check_length(bytes, Self::encoded_len(group))?;
        let len = group.element_len();
        Ok(Self {
            key: group.decode(&bytes[..len])?,
            announcement: group.decode(&bytes[len..2 * len])?,
            response: number::decode(&bytes[2 * len..], len)?,
        })
    }

    fn challenge(&self, group: &Group, context: &[u8]) -> Exponent {
        let mut statement = Vec::new();
        group.encode(&self.key, &mut statement);
        group.encode(&self.announcement, &mut statement);
        let hash = digest(&[b"covigil possession", context, &statement]);
        Exponent(Integer::from_digits(&hash, Order::Lsf).keep_bits(CHALLENGE_BITS))
    }
}

/// The product of the keys, each given with its context, or the index of one whose proof is false.
pub fn joint_key(
    group: &Group,
    claims: &[(ClaimedKey, Vec<u8>)],
    prg: &mut Prg,
) -> Result<Element, usize> {
    if all_hold(group, claims, prg) {
        return Ok(group.product(claims.iter().map(|(claim, _)| &claim.key)));
    }
    Err(claims.chunks(1).position(|claim| !all_hold(group, claim, prg)).unwrap_or_default())
}

/// Checks a random combination of the proofs' equations, which takes one long exponentiation.
fn all_hold(group: &Group, claims: &[(ClaimedKey, Vec<u8>)], prg: &mut Prg) -> bool {
    let (mut responses, mut expected) = (Integer::new(), group.identity());
    for (claim, context) in claims {
        let weight = Exponent(random_bits(CHALLENGE_BITS, prg));
        let challenged = group.power(&claim.key, &claim.challenge(group, context));
        let side = group.multiply(&claim.announcement, &challenged);
        expected = group.multiply(&expected, &group.power(&side, &weight));
        responses += weight.0 * &claim.response;
    }
    group.power(&group.generator(), &Exponent(responses)) == expected
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chosen_or_borrowed_key_is_named() {
        let (group, mut prg) = (Group::at_least(2048).unwrap(), Prg::from_seed([4; 16]));
        let secrets = [(); 3].map(|()| group.random_exponent(&mut prg));
        let claims: Vec<_> = (0..3u8)
            .map(|member| {
                let claim =
                    ClaimedKey::prove(group, &secrets[member as usize], &[member], &mut prg);
                (ClaimedKey::decode(group, &claim.encode(group)).unwrap(), vec![member])
            })
            .collect();
        let sum = Exponent(secrets.iter().map(|secret| &secret.0).sum());
        let joint = group.power(&group.generator(), &sum);
        assert_eq!(joint_key(group, &claims, &mut prg), Ok(joint));
        assert!(claims.iter().all(|(claim, _)| claim.response.significant_bits() > 2000));

        let mut chosen = claims.clone();
        let others = group.multiply(&claims[0].0.key, &claims[1].0.key);
        chosen[2].0.key = group.multiply(&claims[2].0.key, &group.inverse(&others));
        assert_eq!(joint_key(group, &chosen, &mut prg), Err(2));

        let mut borrowed = claims.clone();
        borrowed[1].0 = claims[0].0.clone();
        assert_eq!(joint_key(group, &borrowed, &mut prg), Err(1));
    }
}

//! Random base OTs by Chou and Orlandi's protocol (Latincrypt 2015), in an RFC 7919 group.

use covigil_crypto::{Element, Group, Prg};
use covigil_wire::Result;

use crate::channel::Channel;

const KEY: &str = "base OT key";
const CHOICES: &str = "base OT choices";

/// Returns both keys of each of 128 OTs.
pub async fn offer(channel: &Channel, group: &Group, prg: &mut Prg) -> Result<[Vec<u128>; 2]> {
    #[cfg(feature = "views")]
    if let Some(keys) = crate::views::base_keys() {
        return Ok(keys);
    }
    let secret = group.random_exponent(prg);
    let public = group.generator_power(&secret);
    let announced = encode(group, &public);
    channel.link.send(KEY, announced.clone().into())?;
    let unshift = group.inverse(&group.power(&public, &secret));
    let choices = channel.link.recv(CHOICES, 128 * group.element_len()).await?;
    let mut keys = [Vec::new(), Vec::new()];
    for (choice, index) in choices.chunks(group.element_len()).zip(0..) {
        let shared = group.power(&decode(channel, group, choice)?, &secret);
        keys[0].push(key(group, index, &announced, choice, &shared));
        keys[1].push(key(group, index, &announced, choice, &group.multiply(&shared, &unshift)));
    }
    Ok(keys)
}

/// Returns, for each bit of `bits`, the key that it picks.
pub async fn choose(
    channel: &Channel,
    group: &Group,
    bits: u128,
    prg: &mut Prg,
) -> Result<Vec<u128>> {
    #[cfg(feature = "views")]
    if let Some(keys) = crate::views::base_keys() {
        return Ok((0..128).map(|ot| keys[(bits >> ot & 1) as usize][ot]).collect());
    }
    let secrets: Vec<_> = (0..128).map(|_| group.random_exponent(prg)).collect();
    let plain: Vec<_> = secrets.iter().map(|secret| group.generator_power(secret)).collect();
    let announced = channel.link.recv(KEY, group.element_len()).await?;
    let public = decode(channel, group, &announced)?;
    let choice = |(plain, index): (&Element, u8)| {
        let shifted = group.multiply(plain, &public);
        encode(group, [plain, &shifted][(bits >> index & 1) as usize])
    };
    let choices: Vec<_> = plain.iter().zip(0..).map(choice).collect();
    channel.link.send(CHOICES, choices.concat().into())?;
    let powers = group.fixed_base(&public, secrets.len());
    let keys = (secrets.iter().zip(&choices).zip(0..)).map(|((secret, choice), index)| {
        key(group, index, &announced, choice, &powers.power(secret))
    });
    Ok(keys.collect())
}

fn key(group: &Group, index: u8, announced: &[u8], choice: &[u8], shared: &Element) -> u128 {
    Prg::derive(&[b"covigil base OT", &[index], announced, choice, &encode(group, shared)]).block()
}

fn encode(group: &Group, element: &Element) -> Vec<u8> {
    let mut bytes = Vec::new();
    group.encode(element, &mut bytes);
    bytes
}

fn decode(channel: &Channel, group: &Group, bytes: &[u8]) -> Result<Element> {
    group.decode(bytes).map_err(|error| channel.link.misbehaved(error.to_string()))
}

//! Hash commitments.

use crate::{Prg, digest};

pub const COMMITMENT_LEN: usize = 32;
pub const BLINDING_LEN: usize = 16;

/// Returns a commitment to `message`, and what to reveal later. `context` names the run, the step
/// and the member, so that nobody can pass another's commitment off as its own.
pub fn commit(context: &[u8], message: &[u8], prg: &mut Prg) -> ([u8; COMMITMENT_LEN], Vec<u8>) {
    let mut reveal = vec![0; BLINDING_LEN];
    prg.fill_bytes(&mut reveal);
    reveal.extend_from_slice(message);
    (commitment_to(context, &reveal), reveal)
}

/// The message, if `reveal` matches `commitment`.
pub fn open<'a>(context: &[u8], commitment: &[u8], reveal: &'a [u8]) -> Option<&'a [u8]> {
    reveal.get(BLINDING_LEN..).filter(|_| commitment_to(context, reveal) == commitment)
}

fn commitment_to(context: &[u8], reveal: &[u8]) -> [u8; COMMITMENT_LEN] {
    digest(&[b"covigil commitment", context, reveal])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opens_only_to_its_message_in_its_context() {
        let mut prg = Prg::from_seed([3; 16]);
        let (commitment, mut reveal) = commit(b"org1", b"yes", &mut prg);
        assert_eq!(open(b"org1", &commitment, &reveal), Some(&b"yes"[..]));
        assert_eq!(open(b"org2", &commitment, &reveal), None);
        assert_ne!(commit(b"org1", b"yes", &mut prg).0, commitment);
        reveal[BLINDING_LEN] ^= 1;
        assert_eq!(open(b"org1", &commitment, &reveal), None);
    }
}

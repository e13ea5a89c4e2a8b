//! Paillier, distributed ElGamal, commitments, proofs and generators.

mod cipher;
pub mod commitment;
mod digest;
mod discrete_log;
pub mod elgamal;
mod error;
mod group;
mod hash;
mod number;
pub mod paillier;
pub mod possession;
mod powers;
mod prg;
mod prime;
mod redacted;

pub use cipher::WIDE_BLOCKS;
pub use digest::digest;
pub use error::Error;
pub use group::{Element, Exponent, FixedBase, Group};
pub use hash::TweakableHash;
pub use prg::{Prg, os_random};
pub use rug::Integer;

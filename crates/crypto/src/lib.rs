//! Paillier, distributed ElGamal, commitments, proofs and generators.

mod cipher;
pub mod commitment;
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

pub use cipher::WIDE_BLOCKS;
pub use error::Error;
pub use group::{Element, Exponent, FixedBase, Group};
pub use hash::TweakableHash;
pub use prg::Prg;
pub use rug::Integer;

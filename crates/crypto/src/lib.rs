//! Paillier, distributed ElGamal, commitments, proofs and generators.

pub mod commitment;
pub mod elgamal;
mod error;
mod group;
mod number;
pub mod paillier;
pub mod possession;
mod powers;
mod prime;

pub use error::Error;
pub use group::{Element, Exponent, FixedBase, Group};
pub use rug::Integer;

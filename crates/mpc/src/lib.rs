//! Oblivious transfer, computing on shares, and pooled sums.
//!
//! A [`Pool`] adds up all members' values into shares at the two members of the [`Pair`], who
//! compute on them with no dealer.

mod bits;
mod channel;
mod compare;
mod curve;
mod log_ring;
mod normalise;
mod ot;
pub mod packing;
mod pair;
mod pool;
mod products;
mod slices;
mod squares;
mod sums;
mod tables;
#[cfg(feature = "views")]
mod views;

pub use log_ring::{LogRing, MAX_PRECISION};
pub use normalise::Span;
pub use packing::{bit_length, low, signed};
pub use pair::Pair;
pub use pool::Pool;
pub use products::Terms;
pub use slices::in_slices;
pub use sums::{add, subtract, total};
pub use tables::Picks;

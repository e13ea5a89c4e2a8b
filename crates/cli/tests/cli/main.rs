//! The real binaries, over real sockets on loopback.

mod frame;
mod support;
mod symbols;

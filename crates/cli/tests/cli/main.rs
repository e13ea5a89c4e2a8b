//! The real binaries, over real sockets on loopback.

mod frame;
mod fuzz;
mod mail;
mod support;
mod symbols;
mod tables;

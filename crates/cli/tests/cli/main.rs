//! The real binaries, over real sockets on loopback.

mod docs;
mod faults;
mod frame;
mod fuzz;
mod hmm;
mod mail;
mod public_data;
mod report;
mod samples;
mod support;
mod symbols;
mod tables;
mod tree;
mod watch;

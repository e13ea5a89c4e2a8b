//! What a member tells its supervisor, as marked lines among its logs.

use std::io::{Write, stderr};
use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Note {
    Listening(SocketAddr),
    Progress { done: u64, total: u64 },
    Failed { is_own: bool, message: String },
}

impl Note {
    const MARK: char = '\x1e';

    pub fn send(&self) {
        let json = serde_json::to_string(self).expect("a note is plain data");
        let _ = stderr().write_all(format!("{}{json}\n", Note::MARK).as_bytes());
    }

    pub fn parse(line: &str) -> Option<Note> {
        serde_json::from_str(line.strip_prefix(Note::MARK)?).ok()
    }
}

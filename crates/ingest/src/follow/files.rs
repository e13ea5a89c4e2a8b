//! Finding the place where reading stopped, though the file may since have been rotated.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::logs::is_remark;
use crate::text;

/// A file is known by this many of its first bytes, which survive copying and compression.
pub(super) const HEAD_BYTES: usize = 4096;

/// A place in a log.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    #[serde(with = "hex")]
    pub(super) head: Vec<u8>,
    pub(super) inode: u64,
    /// When the file had last been written as it was opened, in seconds and nanoseconds.
    pub(super) modified: (i64, i64),
    /// The records, rows and unreadable lines taken from it.
    pub(super) taken: u64,
}

impl Position {
    /// The start of a file.
    pub(super) fn of(metadata: &Metadata) -> Self {
        Self { inode: metadata.ino(), modified: modified(metadata), ..Self::default() }
    }

    /// Before every file that was written after `time`.
    pub(super) fn before(time: i64) -> Self {
        Self { modified: (time, 0), ..Self::default() }
    }

    /// Whether the file has a whole line that should show its format.
    pub(super) fn has_a_line(&self) -> bool {
        let mut lines = self.head.split_inclusive(|&byte| byte == b'\n');
        lines.any(|line| line.ends_with(b"\n") && !line.trim_ascii().is_empty() && !is_remark(line))
    }

    fn starts(&self, path: &Path) -> bool {
        let mut head = vec![0; self.head.len()];
        let is_read = text::open(path).is_ok_and(|mut text| text.read_exact(&mut head).is_ok());
        is_read && !head.is_empty() && head == self.head
    }
}

fn modified(metadata: &Metadata) -> (i64, i64) {
    (metadata.mtime(), metadata.mtime_nsec())
}

/// A file to read, and the place in it if that is not its start.
pub(super) struct Unread {
    pub path: PathBuf,
    pub file: File,
    pub resumed: Option<Position>,
}

impl Unread {
    /// Whether logrotate has compressed it with something other than gzip.
    pub fn is_packed(&self) -> bool {
        let ending = self.path.extension().and_then(|ending| ending.to_str());
        matches!(ending, Some("xz" | "bz2" | "zst" | "lz4" | "lzma" | "lz" | "zip" | "Z"))
    }
}

/// What lies after `position`: rotated files, oldest first, and then `path` itself.
/// `may_be_in_path` is false once `path` has been seen to start afresh.
pub(super) fn after(
    position: &Position,
    path: &Path,
    may_be_in_path: bool,
) -> io::Result<Vec<Unread>> {
    let file = File::open(path)?;
    let live = file.metadata()?;
    let is_in_path = may_be_in_path && position.starts(path);
    let mut rotated = rotated(path).unwrap_or_default();
    rotated.retain(|(_, metadata)| metadata.ino() != live.ino());
    let moved_to = (rotated.iter().rposition(|(path, _)| position.starts(path)))
        .filter(|_| !(is_in_path && live.ino() == position.inode));
    let first = match moved_to {
        Some(index) => index,
        None if is_in_path => rotated.len(),
        None => rotated.partition_point(|(_, metadata)| modified(metadata) <= position.modified),
    };
    let mut unread = Vec::new();
    for (path, _) in rotated.drain(first..) {
        unread.push(Unread { file: File::open(&path)?, path, resumed: None });
    }
    unread.push(Unread { path: path.into(), file, resumed: None });
    if moved_to.is_some() || is_in_path {
        unread[0].resumed = Some(position.clone());
    }
    Ok(unread)
}

/// The files that logrotate makes of `path`, such as `auth.log.2.gz` or `secure-20240131`.
fn rotated(path: &Path) -> Option<Vec<(PathBuf, Metadata)>> {
    let name = path.file_name()?.as_encoded_bytes();
    let folder = std::path::absolute(path).ok()?.parent()?.read_dir().ok()?;
    let is_rotated = |entry: &std::fs::DirEntry| {
        let other = entry.file_name();
        matches!(other.as_encoded_bytes().strip_prefix(name), Some([b'.' | b'-', b'0'..=b'9', ..]))
    };
    let mut found: Vec<_> = (folder.flatten().filter(is_rotated))
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
        .collect();
    // While a file is being compressed, it is there twice.
    let paths: Vec<_> = found.iter().map(|(path, _)| path.clone()).collect();
    found.retain(|(path, _)| !paths.iter().any(|plain| *path == plain.with_added_extension("gz")));
    found.sort_by_key(|(_, metadata)| modified(metadata));
    Some(found)
}

//! A file of lines that are appended once, even if a crash has them written again.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// How much of the file's end is compared with new lines.
const REMEMBERED_BYTES: u64 = 16 << 20;

pub struct Journal {
    path: PathBuf,
    /// The last lines of earlier runs.
    earlier: HashSet<Vec<u8>>,
}

impl Journal {
    pub fn open(path: PathBuf) -> Result<Self> {
        let earlier = if path.is_file() { mended_end(&path) } else { Ok(Vec::new()) };
        let earlier = earlier.with_context(|| format!("cannot write {}", path.display()))?;
        let mut journal = Self { path, earlier: lines(&earlier).map(Vec::from).collect() };
        journal.append(&[]).map(|()| journal)
    }

    /// The file is opened anew each time, so it can be rotated.
    pub fn append(&mut self, text: &[u8]) -> Result<()> {
        let new =
            lines(text).filter(|line| !self.earlier.contains(*line)).collect::<Vec<_>>().concat();
        let write = || {
            let mut file = File::options().append(true).create(true).open(&self.path)?;
            file.write_all(&new)?;
            if self.path.is_file() && !new.is_empty() { file.sync_all() } else { Ok(()) }
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// The end of the file, once an alarm that was cut short is taken off it.
fn mended_end(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let start =
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(REMEMBERED_BYTES)))?;
    let mut end = Vec::new();
    file.read_to_end(&mut end)?;
    let whole = end.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    if end[whole..].starts_with(b"{") {
        file.set_len(start + whole as u64)?;
    }
    Ok(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_was_cut_anywhere_is_completed() {
        let (folder, text) = (tempfile::tempdir().unwrap(), "{\"a\":1}\n{\"b\":2}\n");
        let path = folder.path().join("alarms");
        for cut in 0..=text.len() {
            std::fs::write(&path, format!("{{}}\n{}", &text[..cut])).unwrap();
            Journal::open(path.clone()).unwrap().append(text.as_bytes()).unwrap();
            assert_eq!(std::fs::read_to_string(&path).unwrap(), format!("{{}}\n{text}"));
        }
    }
}

//! Sources of bytes that wait at the end for more.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use super::News;
use crate::text::Source;
use crate::{Error, time};

pub(super) const POLL: Duration = Duration::from_millis(100);

/// Rotation leaves a log without its name for a moment.
const POLLS_UNTIL_WARNING: u64 = 100;

/// This many of the bytes read last must still be there, or the file has been written afresh.
const WITNESS_BYTES: usize = 1024;

pub(super) fn tell(news: &SyncSender<News>, what: News) -> io::Result<()> {
    news.send(what).map_err(|_| io::ErrorKind::BrokenPipe.into())
}

/// A file, which ends only when it is truncated or another takes its name.
pub(super) struct Tail {
    file: File,
    path: PathBuf,
    offset: u64,
    witness: Vec<u8>,
    has_ended: bool,
    nameless_polls: u64,
    news: SyncSender<News>,
}

impl Tail {
    pub fn new(file: File, path: PathBuf, news: SyncSender<News>) -> Self {
        Self {
            file,
            path,
            offset: 0,
            witness: Vec::new(),
            has_ended: false,
            nameless_polls: 0,
            news,
        }
    }

    fn is_truncated(&self) -> bool {
        let mut found = vec![0; self.witness.len()];
        let start = self.offset - found.len() as u64;
        self.file.read_exact_at(&mut found, start).is_err() || found != self.witness
    }

    /// The writer keeps to the old file until it is told to reopen, which shows as text in the new.
    fn is_replaced(&self) -> io::Result<bool> {
        let inode = self.file.metadata()?.ino();
        Ok(self.path.metadata().is_ok_and(|named| named.ino() != inode && named.len() > 0))
    }
}

impl Read for Tail {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended && !buffer.is_empty() {
            let (now, is_replaced) = (time::now(), self.is_replaced()?);
            let count = self.file.read_at(buffer, self.offset)?;
            self.has_ended = self.is_truncated() || (count == 0 && is_replaced);
            if self.has_ended {
                break;
            }
            if count > 0 {
                self.witness.extend(&buffer[count.saturating_sub(WITNESS_BYTES)..count]);
                self.witness.drain(..self.witness.len().saturating_sub(WITNESS_BYTES));
                self.offset += count as u64;
                return Ok(count);
            }
            // Some writers make the next file only with its first line. Not to count the time
            // until then as quiet would tell the other members that it was.
            self.nameless_polls = if self.path.exists() { 0 } else { self.nameless_polls + 1 };
            if self.nameless_polls == POLLS_UNTIL_WARNING {
                let cause = "the file is gone, and counts as quiet until it is back";
                tell(&self.news, News::Warning(Error::in_file(self.path.display(), cause)))?;
            }
            tell(&self.news, News::Idle { now, is_drained: true })?;
            std::thread::sleep(POLL);
        }
        Ok(0)
    }
}

/// A pipe. A long silence shows that its writer has nothing more to say about the past.
pub(super) struct Pipe {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    silence: Duration,
    news: SyncSender<News>,
}

impl Pipe {
    pub fn new(mut source: Source, silence: Duration, news: SyncSender<News>) -> Self {
        let (sender, chunks) = sync_channel(4);
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                let chunk = source.read(&mut buffer).map(|count| buffer[..count].to_vec());
                if chunk.as_ref().is_ok_and(Vec::is_empty) || sender.send(chunk).is_err() {
                    break;
                }
            }
        });
        Self { chunks, chunk: Cursor::default(), silence, news }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let started = Instant::now();
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            // Taken before the wait: after a freeze in it, lines may still be on their way.
            let (now, is_drained) = (time::now(), started.elapsed() >= self.silence);
            match self.chunks.recv_timeout(POLL) {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => tell(&self.news, News::Idle { now, is_drained })?,
            }
        }
        self.chunk.read(buffer)
    }
}

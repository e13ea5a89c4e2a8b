//! Sources of bytes that wait at the end for more.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use super::News;
use crate::text::Source;
use crate::time;

pub(super) const POLL: Duration = Duration::from_millis(100);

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
    news: SyncSender<News>,
}

impl Tail {
    pub fn new(file: File, path: PathBuf, news: SyncSender<News>) -> Self {
        Self { file, path, offset: 0, witness: Vec::new(), has_ended: false, news }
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
            // A log that has lost its name may be going unwritten, which is not a quiet time.
            tell(&self.news, News::Idle { complete: self.path.exists().then_some(now) })?;
            std::thread::sleep(POLL);
        }
        Ok(0)
    }
}

/// A pipe. Only a long silence shows that its writer has nothing more to say about the past.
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
            match self.chunks.recv_timeout(POLL) {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    let complete = (started.elapsed() >= self.silence).then(time::now);
                    tell(&self.news, News::Idle { complete })?;
                }
            }
        }
        self.chunk.read(buffer)
    }
}

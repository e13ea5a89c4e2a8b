//! The thread that reads one file after another.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};

use super::files::{self, HEAD_BYTES, Position, Unread};
use super::tail::{POLL, Pipe, Tail, tell};
use super::{News, Plan};
use crate::logs::{Format, LogReader};
use crate::symbols::SymbolRows;
use crate::text::{self, Source};
use crate::{Cause, Error, Lines, Result, time};

/// Starts to read the plan's input after `position`. Reading stops when the receiver is dropped.
pub fn follow(plan: &Plan, position: Position) -> Receiver<News> {
    let (news, receiver) = sync_channel(4096);
    let mut reader = Reader {
        plan: plan.clone(),
        news,
        log: None,
        is_relevant: false,
        position: Arc::default(),
    };
    std::thread::spawn(move || {
        let outcome =
            if reader.plan.is_pipe { reader.read_pipe() } else { reader.read_files(position) };
        reader
            .news
            .send(outcome.map_or_else(News::Failed, |()| News::Ended { now: time::now() }))
            .ok();
    });
    receiver
}

struct Reader {
    plan: Plan,
    news: SyncSender<News>,
    log: Option<LogReader>,
    /// Whether any file has had a line that could be an event.
    is_relevant: bool,
    position: Arc<Mutex<Position>>,
}

impl Reader {
    fn tell(&self, what: News) -> Result<()> {
        tell(&self.news, what).map_err(|cause| self.plan.error(cause))
    }

    fn read_pipe(&mut self) -> Result<()> {
        let path = self.plan.input.clone();
        let source: Source = match text::is_stdin(&path) {
            true => Box::new(io::stdin()),
            false => Box::new(File::open(&path).map_err(|cause| self.plan.error(cause))?),
        };
        let pipe = Pipe::new(source, self.plan.silence(), self.news.clone());
        self.read(&path, Box::new(pipe), Position::default())
    }

    fn read_files(&mut self, position: Position) -> Result<()> {
        let live = self.plan.input.clone();
        let mut unread =
            files::after(&position, &live, true).map_err(|cause| self.plan.error(cause))?;
        if !position.head.is_empty() && unread[0].resumed.is_none() {
            let cause = "the file that was read last is neither here nor rotated beside it, so \
                         any lines it got after that are lost";
            self.tell(News::Warning(self.plan.error(cause)))?;
        }
        let is_packed = |unread: &&Unread| unread.path != live && unread.is_packed();
        // Later on, a file is read to its end before it can be packed.
        for Unread { path, .. } in unread.iter().filter(is_packed) {
            let cause = "only gzip can be unpacked, so any lines here that were not read are lost";
            self.tell(News::Warning(Error::in_file(path.display(), cause)))?;
        }
        loop {
            for Unread { path, file, resumed } in
                unread.into_iter().filter(|unread| !is_packed(&unread))
            {
                let metadata = file.metadata().map_err(|cause| self.plan.error(cause))?;
                let source: Source = match path == live {
                    true => Box::new(Tail::new(file, live.clone(), self.news.clone())),
                    false => Box::new(file),
                };
                let fresh = Position::of(&metadata);
                let start =
                    resumed.map_or(fresh.clone(), |old| Position { inode: fresh.inode, ..old });
                self.read(&path, source, start)?;
            }
            // The text that came just before a truncation may have been copied elsewhere.
            let position = self.position.lock().expect("no holder panics").clone();
            unread = loop {
                match files::after(&position, &live, false) {
                    Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                        self.tell(News::Idle { now: time::now(), is_drained: true })?;
                        std::thread::sleep(POLL);
                    }
                    found => break found.map_err(|cause| self.plan.error(cause))?,
                }
            };
        }
    }

    /// Reads one file to its end, and tells of what lies after `start`.
    fn read(&mut self, path: &Path, source: Source, start: Position) -> Result<()> {
        let (name, skipped) = (text::name(path), start.taken);
        let text = text::decode(source).map_err(|cause| Error::in_file(&name, cause))?;
        *self.position.lock().expect("no holder panics") = start.clone();
        self.tell(News::Opened(start))?;
        let (position, news) = (self.position.clone(), self.news.clone());
        let mut lines = Lines::new(name, HeadNoter { text, offset: 0, position, news }).growing();
        let taken = match Format::detect(&mut lines, &self.plan.options.columns)? {
            None => 0,
            Some(Format::Symbols) => self.read_symbols(lines, skipped)?,
            Some(_) => self.read_log(lines, skipped)?,
        };
        self.position.lock().expect("no holder panics").taken = taken.max(skipped);
        Ok(())
    }

    fn read_log(&mut self, lines: Lines, skipped: u64) -> Result<u64> {
        let mut log = LogReader::new(lines, &self.plan.options)?.continuing(self.log.take());
        self.tell(News::Understood { is_symbols: false, has_counts: log.has_counts() })?;
        let mut is_relevant = self.is_relevant;
        let taken = self.pass_on(skipped, |reader| {
            let Some(record) = log.next_record()? else { return Ok(None) };
            if !is_relevant {
                let doubt = log.irrelevance().map(|why| reader.plan.error(why));
                is_relevant = doubt.is_none();
                reader.tell(News::Doubt(doubt))?;
            }
            Ok(Some(News::Record { record, now: time::now() }))
        });
        (self.log, self.is_relevant) = (Some(log), is_relevant);
        taken
    }

    fn read_symbols(&self, lines: Lines, skipped: u64) -> Result<u64> {
        let mut rows = SymbolRows::new(lines, self.plan.symbol_count)?;
        self.tell(News::Understood { is_symbols: true, has_counts: rows.has_counts() })?;
        let mut named = 0;
        self.pass_on(skipped, |reader| {
            let row = rows.next_row();
            for name in &rows.names()[named..] {
                reader.tell(News::Stream(name.clone()))?;
            }
            named = rows.names().len();
            Ok(row?.map(News::Row))
        })
    }

    /// Tells of all entries but the first `skipped`, and returns how many there were.
    fn pass_on(
        &self,
        skipped: u64,
        mut next: impl FnMut(&Self) -> Result<Option<News>>,
    ) -> Result<u64> {
        let mut taken = 0;
        loop {
            let entry = match next(self) {
                Ok(None) => return Ok(taken),
                Ok(Some(entry)) => entry,
                Err(error) if matches!(error.cause, Cause::Io(_)) => return Err(error),
                Err(error) => News::Unreadable(error),
            };
            taken += 1;
            if taken > skipped {
                self.tell(entry)?;
            }
        }
    }
}

/// Passes text on, and notes its first bytes.
struct HeadNoter {
    text: Source,
    offset: usize,
    position: Arc<Mutex<Position>>,
    news: SyncSender<News>,
}

impl Read for HeadNoter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        let end = (self.offset + count).min(HEAD_BYTES);
        let head = &mut self.position.lock().expect("no holder panics").head;
        if end > head.len() {
            let new = &buffer[head.len() - self.offset..end - self.offset];
            head.extend(new);
            tell(&self.news, News::Head(new.into()))?;
        }
        self.offset = end;
        Ok(count)
    }
}

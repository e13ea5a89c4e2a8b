//! A file that appears whole or not at all.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::buffered;

/// A path that was found to be writable.
#[derive(Clone, Debug)]
pub struct OutFile(PathBuf);

impl OutFile {
    /// As [`OutFile::at`], for a flag that may be absent.
    pub fn reserve(path: Option<&Path>) -> Result<Option<OutFile>> {
        path.map(OutFile::at).transpose()
    }

    /// Tries a block of data beside `path`, and leaves nothing behind.
    pub fn at(path: &Path) -> Result<OutFile> {
        let out = OutFile(path.to_owned());
        out.explain(out.try_out())?;
        Ok(out)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Replaces the file with what `write` writes. On any failure the earlier file stays.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.explain(self.replace(write))
    }

    fn try_out(&self) -> io::Result<()> {
        if self.0.is_dir() || self.0.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::Error::other("it is a folder"));
        }
        if self.is_stream() {
            return Ok(());
        }
        if self.0.exists() {
            OpenOptions::new().write(true).open(&self.0)?;
            if covigil_wire::Identity::load(&self.0).is_ok() {
                return Err(io::Error::other("it is a key, and a key is never overwritten"));
            }
        }
        self.draft()?.as_file().write_all(&[0; 512])
    }

    fn replace(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        if self.is_stream() {
            return buffered(OpenOptions::new().append(true).open(&self.0)?, write);
        }
        let draft = self.draft()?;
        if let Ok(earlier) = fs::metadata(&self.0) {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        buffered(draft.as_file(), write)?;
        draft.as_file().sync_all()?;
        draft.persist(self.target())?;
        Ok(())
    }

    /// A device or a pipe, which a rename would destroy.
    fn is_stream(&self) -> bool {
        self.0 == Path::new("/dev/stdout") || fs::metadata(&self.0).is_ok_and(|it| !it.is_file())
    }

    /// A symbolic link stays one.
    fn target(&self) -> PathBuf {
        fs::canonicalize(&self.0).unwrap_or_else(|_| Path::new(".").join(&self.0))
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let target = self.target();
        let mut draft = tempfile::Builder::new();
        draft.prefix(".covigil-").permissions(Permissions::from_mode(0o666));
        let draft = draft.tempfile_in(target.parent().unwrap_or(&target));
        // The draft's random name would only confuse.
        draft.map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::other("its folder does not exist"),
            kind => kind.into(),
        })
    }

    fn explain(&self, outcome: io::Result<()>) -> Result<()> {
        outcome.with_context(|| format!("cannot write {}", self.0.display()))
    }
}

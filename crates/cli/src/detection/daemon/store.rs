//! The state folder. Every file in it is replaced in one step, so a kill at any moment is safe.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use covigil_wire::Settings;
use covigil_wire::stored::Version;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::records::Sealed;

const FORMAT: u64 = 1;

/// A file of the folder, or one for each window.
pub trait Stored: Serialize + DeserializeOwned {
    const NAME: &str;
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u64,
    /// What the stored windows' numbers and symbols depend on.
    #[serde(default)]
    settings: Settings,
}

impl Stored for Manifest {
    const NAME: &str = "manifest";
}

pub struct Store {
    folder: PathBuf,
    _lock: File,
}

/// A file that is on the disk, but not yet in its place.
pub struct Draft<'a> {
    store: &'a Store,
    path: PathBuf,
}

impl Store {
    /// Makes the folder if need be. It must have been made with the same `settings`.
    pub fn open(folder: &Path, settings: Settings) -> Result<Self> {
        let shown = folder.display();
        let lock = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        let lock = lock.and_then(|()| File::create(folder.join("lock")));
        let lock = lock.with_context(|| {
            format!("cannot keep state in {shown}; choose a folder with --state")
        })?;
        lock.try_lock().map_err(|_| anyhow!("another watch is using {shown}"))?;
        let store = Self { folder: folder.into(), _lock: lock };
        let Some(known) = store.load::<Manifest>(None)? else {
            store.save(None, &Manifest { format: FORMAT, settings })?;
            return Ok(store);
        };
        Version::<FORMAT>::check(known.format)
            .with_context(|| format!("cannot use the state in {shown}"))?;
        if let Some(differences) = known.settings.differences("first", &settings, "present") {
            bail!(
                "the state in {shown} is of another watch: {differences}. Choose another --state"
            );
        }
        Ok(store)
    }

    fn path<T: Stored>(&self, window: Option<i64>) -> PathBuf {
        let number = window.map(|window| format!("-{window}")).unwrap_or_default();
        self.folder.join(format!("{}{number}.json", T::NAME))
    }

    pub fn load<T: Stored>(&self, window: Option<i64>) -> Result<Option<T>> {
        let path = self.path::<T>(window);
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
            // The parser's message could quote the file.
            Ok(bytes) => {
                serde_json::from_slice(&bytes).map_err(|_| anyhow!("{} is damaged", path.display()))
            }
        }
    }

    pub fn sealed(&self, window: i64) -> Result<Sealed> {
        let missing = || format!("{} is missing", self.path::<Sealed>(Some(window)).display());
        self.load(Some(window))?.with_context(missing)
    }

    pub fn save<T: Stored>(&self, window: Option<i64>, value: &T) -> Result<()> {
        self.draft(window, value)?.commit()
    }

    pub fn draft<T: Stored>(&self, window: Option<i64>, value: &T) -> Result<Draft<'_>> {
        let path = self.path::<T>(window);
        let write = || {
            let mut options = File::options();
            options.write(true).create(true).truncate(true).mode(0o600);
            let mut file = options.open(path.with_extension("new"))?;
            file.write_all(&serde_json::to_vec(value)?)?;
            file.sync_all()
        };
        self.explain(write()).map(|()| Draft { store: self, path })
    }

    pub fn remove<T: Stored>(&self, window: i64) {
        // What is left behind is never read again.
        fs::remove_file(self.path::<T>(Some(window))).ok();
    }

    /// The windows that have a `T`, in order.
    pub fn windows<T: Stored>(&self) -> Result<Vec<i64>> {
        let number = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            name.strip_prefix(T::NAME)?.strip_prefix('-')?.strip_suffix(".json")?.parse().ok()
        };
        let mut windows: Vec<_> =
            self.explain(self.folder.read_dir())?.flatten().filter_map(number).collect();
        windows.sort_unstable();
        Ok(windows)
    }

    fn explain<T>(&self, outcome: io::Result<T>) -> Result<T> {
        outcome.with_context(|| format!("cannot keep state in {}", self.folder.display()))
    }
}

impl Draft<'_> {
    pub fn commit(self) -> Result<()> {
        let renamed = fs::rename(self.path.with_extension("new"), &self.path);
        self.store.explain(renamed.and_then(|()| File::open(&self.store.folder)?.sync_all()))
    }
}

//! No command writes over a file that it reads, nor two results into one file.

use std::path::{self, Path, PathBuf};

use anyhow::{Result, bail};
use clap::ArgMatches;

/// The flags that name a file to write. All other paths are read.
const WRITTEN: [&str; 3] = ["out", "alarms", "block_list"];

pub fn check(mut matches: &ArgMatches) -> Result<()> {
    let mut command = "";
    while let Some(inner) = matches.subcommand() {
        (command, matches) = inner;
    }
    let paths = matches.ids().flat_map(|flag| {
        let paths = matches.try_get_many::<PathBuf>(flag.as_str()).ok().flatten();
        paths.into_iter().flatten().map(|path| (flag.as_str(), path))
    });
    let files: Vec<_> =
        paths.filter_map(|(flag, path)| Some((flag, path, file(flag, path)?))).collect();
    for (flag, path, written) in files.iter().filter(|(flag, ..)| WRITTEN.contains(flag)) {
        // A trained model may take the place of the one that it started from.
        let clashes = |other: &str| other != *flag && (command, other) != ("train", "model");
        if files.iter().any(|(other, _, file)| file == written && clashes(other)) {
            let flag = flag.replace('_', "-");
            bail!("--{flag} would overwrite {}, which another flag names", path.display());
        }
    }
    Ok(())
}

/// One name for each regular file that exists, or is about to.
fn file(flag: &str, path: &Path) -> Option<PathBuf> {
    match path.canonicalize() {
        Ok(real) => real.is_file().then_some(real),
        Err(_) => path::absolute(path).ok().filter(|_| WRITTEN.contains(&flag)),
    }
}

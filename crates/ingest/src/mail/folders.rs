//! Finding the files that hold mail, and the class that each one's place gives it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Error, Result, text};

/// A message or an mbox.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MailFile {
    pub path: PathBuf,
    /// `CLASS` for anything under `DIR/CLASS/`, and for `DIR/CLASS.mbox`. Where `DIR` is itself
    /// a Maildir, its own messages are `inbox`.
    pub class: Option<String>,
}

/// The mail at `input`, in the order of its paths. Hidden files are left out, and so is all of a
/// Maildir but `cur`, `new` and its subfolders.
pub fn list(input: &Path) -> Result<Vec<MailFile>> {
    if text::is_stdin(input) || !fs::metadata(input).map_err(at(input))?.is_dir() {
        return Ok(vec![MailFile { path: input.into(), class: None }]);
    }
    let mut files = Vec::new();
    walk(input, None, &mut HashSet::new(), &mut files)?;
    Ok(files)
}

fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::in_file(path.display(), cause)
}

fn is_maildir(folder: &Path) -> bool {
    ["cur", "new", "tmp"].iter().filter(|name| folder.join(name).is_dir()).count() >= 2
}

fn walk(
    folder: &Path,
    class: Option<&str>,
    seen: &mut HashSet<PathBuf>,
    files: &mut Vec<MailFile>,
) -> Result<()> {
    if !seen.insert(folder.canonicalize().map_err(at(folder))?) {
        return Err(Error::in_file(folder.display(), "a link leads to this folder a second time"));
    }
    let entries: io::Result<Vec<_>> = fs::read_dir(folder).and_then(Iterator::collect);
    let mut entries = entries.map_err(at(folder))?;
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let in_maildir = is_maildir(folder);
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name());
        let name = name.to_string_lossy();
        let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
        if !is_file && path.is_dir() {
            let is_visible = !name.starts_with('.') && name != "__MACOSX";
            if if in_maildir { name != "tmp" } else { is_visible } {
                let is_inbox = in_maildir && (name == "cur" || name == "new");
                let own = if is_inbox { "inbox" } else { name.trim_start_matches('.') };
                walk(&path, class.or(Some(own)), seen, files)?;
            }
        } else if !in_maildir && !name.starts_with('.') && (is_file || !is_special(&path)) {
            let class = class.or(name.trim_end_matches(".gz").strip_suffix(".mbox"));
            files.push(MailFile { path, class: class.map(Into::into) });
        }
    }
    Ok(())
}

/// A pipe, socket or device, on which reading could wait for ever.
fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|target| !target.is_file())
}

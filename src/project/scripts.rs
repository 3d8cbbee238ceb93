//! The programs under `_scripts/`.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use nix::unistd::{AccessFlags, access};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::Project;
use crate::case::{Problem, nearest};

const FOLDER: &str = "_scripts";
const DISABLED: &str = ".disabled";
/// Such a file is the body of a function, which runs in the case's page.
const FOR_PAGE: &str = ".page.js";

/// A script as it was when it was read.
#[derive(Debug)]
pub struct Program {
    path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Program {
    pub fn is_for_page(&self) -> bool {
        is_for_page(&self.path)
    }

    /// Blocks. Its own file, or once that has changed a copy, beside links to the neighbours that it may load.
    pub fn runnable(&self) -> io::Result<(PathBuf, Option<TempDir>)> {
        if fs::read(&self.path).is_ok_and(|now| now == self.bytes) {
            return Ok((self.path.clone(), None));
        }
        let folder = TempDir::with_prefix("casebook-script-")?;
        let neighbours = self.path.parent().and_then(|it| fs::read_dir(it).ok()).into_iter().flatten().flatten();
        for neighbour in neighbours.filter(|it| it.path() != self.path) {
            symlink(neighbour.path(), folder.path().join(neighbour.file_name()))?;
        }
        let copy = folder.path().join(self.path.file_name().unwrap_or_default());
        fs::write(&copy, &self.bytes)?;
        fs::set_permissions(&copy, fs::Permissions::from_mode(0o700))?;
        Ok((copy, Some(folder)))
    }
}

impl Project {
    /// Those that may be run, as a step names them.
    pub fn script_names(&self) -> Vec<String> {
        let scripts = self.root().join(FOLDER);
        let files = WalkDir::new(&scripts).max_depth(2).sort_by_file_name().into_iter().flatten();
        let runnable = files.filter(|it| it.file_type().is_file() && is_enabled(it.path()));
        let names = runnable.filter_map(|file| Some(file.path().strip_prefix(&scripts).ok()?.to_str()?.to_owned()));
        names.filter(|name| !name.ends_with(DISABLED)).collect()
    }

    pub fn program(&self, name: &str) -> Result<Program, Problem> {
        let path = self.script(name)?;
        let unreadable =
            |error| Problem::new(0, format!("the script `{name}` cannot be read: {error}"), "let Casebook read it");
        Ok(Program { bytes: fs::read(&path).map_err(unreadable)?, path })
    }

    /// The file that a `script` step names, with or without its extension, if it may be run.
    pub fn script(&self, name: &str) -> Result<PathBuf, Problem> {
        let refuse = |state: &str, fix: String| Err(Problem::new(0, format!("the script `{name}` {state}"), fix));
        let (folder, wanted) = name.rsplit_once('/').unwrap_or(("", name));
        let scripts = self.root().join(FOLDER);
        let entries = fs::read_dir(scripts.join(folder)).into_iter().flatten().flatten();
        let mut files: Vec<String> =
            entries.filter(|it| it.path().is_file()).filter_map(|it| it.file_name().into_string().ok()).collect();
        files.sort();
        let is_called = |file: &str| file == wanted || stem(file) == wanted;
        let fitting: Vec<&String> = match files.iter().find(|file| *file == wanted) {
            Some(exact) => vec![exact],
            None => files.iter().filter(|file| is_called(file.trim_end_matches(DISABLED))).collect(),
        };
        let file = match fitting.iter().filter(|file| !file.ends_with(DISABLED)).collect::<Vec<_>>()[..] {
            [file] => Path::new(FOLDER).join(folder).join(file),
            [first, second, ..] => return refuse(&format!("may be {first} or {second}"), "add its extension".into()),
            [] if !fitting.is_empty() => {
                return refuse("is disabled", format!("remove `{DISABLED}` from its file's name"));
            }
            [] => {
                let meant = nearest(wanted, files.iter().map(|file| stem(file)));
                let meant = meant.map(|meant| format!("write `{}{meant}`", &name[..name.len() - wanted.len()]));
                return refuse("does not exist", meant.unwrap_or_else(|| format!("add {FOLDER}/{name}")));
            }
        };
        // Editors may change files elsewhere.
        match self.root().join(&file).canonicalize().ok().filter(|real| real.starts_with(&scripts)) {
            None => refuse(&format!("is a link out of {FOLDER}"), "put the file itself there".into()),
            Some(real) if !is_enabled(&real) => {
                refuse("is disabled, since it is not executable", format!("run `chmod +x {}`", file.display()))
            }
            Some(real) => Ok(real),
        }
    }
}

fn stem(file: &str) -> &str {
    file.strip_suffix(FOR_PAGE).or(file.rsplit_once('.').map(|(stem, _)| stem)).unwrap_or(file)
}

fn is_for_page(path: &Path) -> bool {
    path.to_string_lossy().ends_with(FOR_PAGE)
}

fn is_enabled(path: &Path) -> bool {
    is_for_page(path) || access(path, AccessFlags::X_OK).is_ok()
}

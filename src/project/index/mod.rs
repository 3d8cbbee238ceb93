//! What a list needs to know of every case, in memory and kept in step with the disk.

mod cache;
mod entry;
mod refresh;
mod search;
mod step_text;
mod table;
mod text;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

pub use self::entry::Entry;
pub(super) use self::entry::Stamp;
pub use self::refresh::Change;
pub use self::search::{Facets, Page, Query, Sort};
use self::step_text::StepText;
use self::table::Table;
use super::{Project, ProjectError, ProjectPath};

/// A case's place in the table.
type Slot = u32;

pub struct Index {
    project: Project,
    cache_file: PathBuf,
    table: RwLock<Table>,
    folders: RwLock<BTreeSet<ProjectPath>>,
    step_text: StepText,
    refreshing: Mutex<()>,
}

/// What one folder of the tree holds, in natural order.
#[derive(Debug, Clone, Default)]
pub struct Children {
    pub folders: Vec<Folder>,
    /// Convention files, then case files, each by its first case.
    pub files: Vec<Arc<Entry>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folder {
    pub path: ProjectPath,
    /// The cases in it and below it.
    pub cases: usize,
}

impl Index {
    /// Reads every file that the cache does not vouch for, and tells `progress` how many are done, of how many.
    /// The cache is `cache_file` and a `.steps` file beside it; only [`Self::save_cache`] makes it count.
    pub fn open(
        project: Project,
        cache_file: &Path,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Self, ProjectError> {
        project.resolve(&ProjectPath::root())?;
        let steps_file = cache_file.with_added_extension("steps");
        let failure = |error| ProjectError::io(&steps_file, error);
        cache_file.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(failure)?;
        let step_text = StepText::open(&steps_file).map_err(failure)?;
        let table = match cache::load(cache_file, &project, &step_text) {
            Some(table) => table,
            None => step_text.start_over().map(|()| Table::default()).map_err(failure)?,
        };
        let (cache_file, table) = (cache_file.to_owned(), RwLock::new(table));
        let index =
            Self { project, cache_file, table, folders: RwLock::default(), step_text, refreshing: Mutex::new(()) };
        index.fill(progress);
        Ok(index)
    }

    pub fn save_cache(&self) -> Result<(), ProjectError> {
        cache::save(&self.cache_file, &self.project, &self.step_text, &[self.entries(), self.strays()].concat())
            .map_err(|error| ProjectError::io(&self.cache_file, error))
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The files that are named as cases are, and hold none. Each one's `problem` says why.
    pub fn strays(&self) -> Vec<Arc<Entry>> {
        self.table.read().strays.values().cloned().collect()
    }

    pub fn stray(&self, path: &ProjectPath) -> Option<Arc<Entry>> {
        self.table.read().strays.get(path).cloned()
    }

    /// Every case file and convention file, in no order.
    pub fn files(&self) -> Vec<ProjectPath> {
        let table = self.table.read();
        table.files(None).into_iter().filter(|file| !table.strays.contains_key(file)).collect()
    }

    /// For a file of several cases, the first.
    pub fn get(&self, path: &ProjectPath) -> Option<Arc<Entry>> {
        self.table.read().get(path).cloned()
    }

    /// Every case in natural order, then every convention file.
    pub fn entries(&self) -> Vec<Arc<Entry>> {
        self.entries_below(&ProjectPath::root())
    }

    /// As [`Self::entries`], for one file or for all that is below a folder.
    pub fn entries_below(&self, path: &ProjectPath) -> Vec<Arc<Entry>> {
        self.table.read().entries_below(path).cloned().collect()
    }

    /// The number of cases.
    pub fn len(&self) -> usize {
        self.table.read().order(Sort::File).len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn with_id(&self, id: &str) -> Vec<Arc<Entry>> {
        self.table.read().with_id(id).cloned().collect()
    }

    pub fn has_duplicate_id(&self, entry: &Entry) -> bool {
        entry.is_case && self.table.read().with_id(&entry.id).any(|other| other.path != entry.path)
    }

    /// `like` if no case has that id, else `like-copy`, `like-copy-2` and so on.
    /// Counting `C7` up to `C8` would take an id that an import may bring.
    pub fn free_id(&self, like: &str) -> String {
        self.free_id_beside(like, &HashSet::new())
    }

    /// Also keeps clear of the ids of cases that are yet to be written.
    pub fn free_id_beside(&self, like: &str, coming: &HashSet<String>) -> String {
        let is_count =
            |rest: &str| rest.is_empty() || rest.strip_prefix('-').is_some_and(|it| it.parse::<u32>().is_ok());
        let original = like.rsplit_once("-copy").filter(|(_, rest)| is_count(rest)).map_or(like, |(id, _)| id);
        let copies = (2..).map(|count| format!("{original}-copy-{count}"));
        let table = self.table.read();
        let mut candidates = [like.to_owned(), format!("{original}-copy")].into_iter().chain(copies);
        candidates.find(|id| table.with_id(id).next().is_none() && !coming.contains(id)).unwrap_or_default()
    }

    /// Every suite, empty ones too, in natural order.
    pub fn folders(&self) -> Vec<ProjectPath> {
        self.folders.read().iter().cloned().collect()
    }

    pub fn children(&self, folder: &ProjectPath) -> Children {
        let is_child =
            |path: &ProjectPath| path.strip_prefix(folder).is_some_and(|it| !it.is_empty() && !it.contains('/'));
        let (known, table) = (self.folders.read(), self.table.read());
        let mut children = Children::default();
        children.files.extend(table.conventions_below(folder).filter(|entry| is_child(&entry.path)).cloned());

        // The folder's own cases are those between the ranges of its sub-folders.
        let (order, whole) = (table.order(Sort::File), table.range(folder));
        let mut between = Vec::new();
        let mut next = whole.start;
        for path in known.range(folder..).take_while(|path| path.starts_with(folder)).filter(|path| is_child(path)) {
            let range = table.range(path);
            children.folders.push(Folder { path: path.clone(), cases: range.len() });
            between.push(next..range.start);
            next = range.end;
        }
        between.push(next..whole.end);
        let cases = between.into_iter().flatten().map(|at| table.at(order[at]));
        children.files.extend(cases.filter(|entry| entry.position <= 1 && is_child(&entry.path)).cloned());
        children
    }
}

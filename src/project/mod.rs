//! The project folder: its settings, suites, index, atomic writes, watching and git.

mod acs;
mod case_file;
mod config;
mod error;
mod folder;
mod git;
mod index;
mod natural;
mod path;
mod plans;
mod procedures;
mod revision;
mod scripts;
mod select;
mod targets;
mod tree;
mod walk;
mod watch;
mod write;

pub use acs::Acs;
pub use case_file::{ReadFile, read_bytes};
pub use config::{BuildProbe, BuildSource, Config, Credentials, Environment, UnknownEnvironment};
pub use error::ProjectError;
pub use folder::{Project, SuiteFrames};
pub use git::{Author, Conflict, Git, GitError, GitStatus, LastCommit, Side, SyncOutcome};
pub use index::{Change, Children, Entry, Facets, Folder, Index, Page, Query, Sort};
pub use natural::natural_cmp;
pub use path::{CONFIG_FILE, LOG_MAPPING_FILE, ProjectPath};
pub use plans::{Occasion, Schedule, Selector, TestPlan, plan_at, plans_at};
pub use procedures::{PROCEDURES_FOLDER, ProcedureFile, Procedures, Setting};
pub use revision::Revision;
pub use select::{SelectError, Selection, around, locate, select, select_to_check};
pub use targets::{Database, Dialect, Log, McpTarget};
pub use tree::{Contents, Paste};
pub use watch::{Watcher, watch};
pub use write::{Expect, Put, Written, validate, write_checked};

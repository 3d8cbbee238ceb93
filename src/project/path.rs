//! A path that cannot leave the project, and what its name says about the file.

use std::cmp::Ordering;
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ProjectError;
use super::natural::{natural_cmp, shared_prefix};
use crate::formats::{Format, LARGEST_ATTACHMENT, LARGEST_FILE};

pub const CONFIG_FILE: &str = "casebook.yaml";
/// Names the debug logs of the cases beside it.
pub const LOG_MAPPING_FILE: &str = "feature-log-mapping.json";
const FRAME_EXTENSIONS: [&str; 3] = ["yaml", "yml", "md"];
const LONGEST_NAME: usize = 255;
const LONGEST_PATH: usize = 1024;

/// Names joined by `/`, relative to the project folder, which is the empty path.
/// Paths sort in natural order, name by name, so a folder is followed by all that it holds.
/// One of several cases in a file is a member of it, and has the path `file#key`.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, description = "A path in the project, its names joined by `/`.")]
pub struct ProjectPath(Arc<str>);

impl ProjectPath {
    pub fn root() -> Self {
        Self::default()
    }

    pub fn parse(text: &str) -> Result<Self, ProjectError> {
        let fault = match text.len() {
            0 => None,
            1..=LONGEST_PATH => text.split('/').find_map(name_fault),
            _ => Some("the path is longer than 1,024 bytes"),
        };
        fault.map_or_else(|| Ok(Self(text.into())), |reason| Err(ProjectError::bad_path(text, reason)))
    }

    pub(super) fn from_relative(path: &Path) -> Result<Self, ProjectError> {
        Self::parse(path.to_str().ok_or_else(|| ProjectError::bad_path(path.display(), "its name is not UTF-8"))?)
    }

    /// Adds a name, or a relative path.
    pub fn join(&self, relative: &str) -> Result<Self, ProjectError> {
        if self.is_root() { Self::parse(relative) } else { Self::parse(&format!("{self}/{relative}")) }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> &str {
        split_extension(split_member(self.name()).0).0
    }

    pub fn extension(&self) -> Option<&str> {
        split_extension(split_member(self.name()).0).1
    }

    /// The key after the `#`, in the path of one of several cases in a file.
    pub fn member(&self) -> Option<&str> {
        split_member(self.name()).1
    }

    /// The path without its member.
    pub fn file(&self) -> Self {
        self.member().map_or_else(|| self.clone(), |key| Self(self.0[..self.0.len() - key.len() - 1].into()))
    }

    /// `key` is a [`crate::formats::Found::key`]. An empty one gives the file itself.
    pub fn with_member(&self, key: &str) -> Self {
        if key.is_empty() { self.file() } else { Self(format!("{}#{key}", self.file()).into()) }
    }

    /// What the extension says that the file holds cases as.
    pub fn format(&self) -> Option<Format> {
        Format::of_extension(self.extension()?)
    }

    /// The most bytes that this file is read with. `_files/` also holds the attachments of an import.
    pub fn largest(&self) -> usize {
        let other = if self.is_baseline() { super::baselines::LARGEST_BASELINE } else { LARGEST_FILE };
        let largest = self.format().map_or(other, Format::largest);
        if self.0.starts_with("_files/") { largest.max(LARGEST_ATTACHMENT) } else { largest }
    }

    /// The folder that holds this path. The root is its own parent.
    pub fn parent(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(parent, _)| parent).into())
    }

    /// The folders above this path, from the root down.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        let root = (!self.is_root()).then(Self::root);
        root.into_iter().chain(self.0.match_indices('/').map(|(at, _)| Self(self.0[..at].into())))
    }

    /// True for `folder` itself and all below it.
    pub fn starts_with(&self, folder: &Self) -> bool {
        self.strip_prefix(folder).is_some()
    }

    /// What is left of the path below `folder`.
    pub fn strip_prefix(&self, folder: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(folder.as_str())?;
        if folder.is_root() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }

    pub fn is_yaml(&self) -> bool {
        self.format() == Some(Format::Yaml)
    }

    /// By its name alone. A file that is not YAML may turn out to hold none, or several.
    pub fn is_case(&self) -> bool {
        let is_kept_name = self.is_convention() || self.is_config() || self.name() == LOG_MAPPING_FILE;
        self.format().is_some() && !self.is_excluded() && !is_kept_name
    }

    /// True for a suite's setup, teardown, `rules.md` or `ui.md`.
    pub fn is_convention(&self) -> bool {
        self.is_frame() || matches!(self.name(), "rules.md" | "ui.md") && !self.is_excluded()
    }

    /// True for a suite's setup or teardown.
    pub fn is_frame(&self) -> bool {
        matches!(self.stem(), "setup" | "teardown")
            && self.extension().is_some_and(|extension| FRAME_EXTENSIONS.contains(&extension))
            && !self.is_excluded()
    }

    /// The names that this folder's `setup` or `teardown` may have.
    pub(super) fn frame_names(&self, stem: &str) -> impl Iterator<Item = Self> + use<> {
        FRAME_EXTENSIONS.map(|extension| self.join(&format!("{stem}.{extension}"))).into_iter().flatten()
    }

    /// True for the files that the index knows: cases, convention files, procedures and rules.
    pub fn is_tracked(&self) -> bool {
        self.member().is_none() && (self.is_case() || self.is_convention() || self.is_procedure() || self.is_rule())
    }

    pub fn is_tree(&self) -> bool {
        self.parent().as_str() == "_trees" && !is_excluded_name(self.name())
    }

    /// Some file systems ignore letter case, so this does too.
    pub fn is_config(&self) -> bool {
        self.name().eq_ignore_ascii_case(CONFIG_FILE)
    }

    /// True when a name on the way says that no case lives here.
    pub fn is_excluded(&self) -> bool {
        self.0.split('/').any(is_excluded_name)
    }

    /// True for what the tree does not show. It shows procedures and rules, though they are no cases.
    pub fn is_hidden(&self) -> bool {
        let is_shown_folder = [super::PROCEDURES_FOLDER, super::RULES_FOLDER].contains(&self.as_str());
        self.is_excluded() && !is_shown_folder && !self.is_procedure() && !self.is_rule()
    }

    /// True for a YAML file right in one of the project's top folders.
    pub(super) fn is_yaml_in(&self, folder: &str) -> bool {
        let name = self.as_str().strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
        name.is_some_and(|name| !name.contains('/') && !is_excluded_name(name)) && self.is_yaml()
    }

    /// True for settings, scripts and tools' hidden files. [`super::Project::needs_admin`] adds `site` folders.
    pub fn needs_admin(&self) -> bool {
        self.0.split('/').any(|name| {
            name.starts_with('.') || name.eq_ignore_ascii_case("_scripts") || name.eq_ignore_ascii_case(CONFIG_FILE)
        })
    }
}

pub(super) fn is_excluded_name(name: &str) -> bool {
    // Excel keeps a `~$` file beside a workbook that is open.
    name.starts_with(['_', '.']) || name.starts_with("~$") || name.starts_with("README") || name == "node_modules"
}

/// A name that ends as a file of cases does is that file's, whatever else it holds.
fn split_member(name: &str) -> (&str, Option<&str>) {
    let format = |name| Format::of_extension(split_extension(name).1?);
    let is_member = |(file, key): &(&str, &str)| {
        !key.is_empty()
            && format(name).is_none()
            && Format::of_extension(split_extension(file).1.unwrap_or_default()).is_some_and(|it| it != Format::Yaml)
    };
    name.rsplit_once('#').filter(is_member).map_or((name, None), |(file, key)| (file, Some(key)))
}

fn split_extension(name: &str) -> (&str, Option<&str>) {
    match name.rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() => (stem, Some(extension)),
        _ => (name, None),
    }
}

fn name_fault(name: &str) -> Option<&'static str> {
    match name {
        "" => Some("a path is names joined by single slashes, with none at either end"),
        "." | ".." => Some("`.` and `..` are not names in the project"),
        _ if name.len() > LONGEST_NAME && split_member(name).0.len() > LONGEST_NAME => {
            Some("a name is longer than 255 bytes")
        }
        _ if name.eq_ignore_ascii_case(".git") => Some("`.git` belongs to git"),
        _ if name.contains(|c: char| c == '\\' || c.is_control()) => {
            Some("a name cannot hold a backslash or a control character")
        }
        _ => None,
    }
}

impl Ord for ProjectPath {
    fn cmp(&self, other: &Self) -> Ordering {
        cmp_paths(&self.0, &other.0)
    }
}

pub(super) fn cmp_paths(ours: &str, theirs: &str) -> Ordering {
    let shared = &ours.as_bytes()[..shared_prefix(ours, theirs)];
    let start = shared.iter().rposition(|byte| *byte == b'/').map_or(0, |slash| slash + 1);
    natural_cmp(first_name(&ours[start..]), first_name(&theirs[start..])).then(ours.len().cmp(&theirs.len()))
}

fn first_name(path: &str) -> &str {
    &path[..path.bytes().position(|byte| byte == b'/').unwrap_or(path.len())]
}

impl PartialOrd for ProjectPath {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Debug for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl FromStr for ProjectPath {
    type Err = ProjectError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text)
    }
}

impl TryFrom<String> for ProjectPath {
    type Error = ProjectError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text)
    }
}

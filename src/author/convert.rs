//! A project's own file as YAML.

use super::{Names, spelled_out};
use crate::formats::{self, Format, yaml};
use crate::project::{Project, ProjectError, ProjectPath, read_bytes};

/// The files that take its place, each with its text.
pub enum Conversion {
    /// Beside it, under the same stem.
    One(ProjectPath, Vec<u8>),
    /// In a folder that is named after it.
    Several(Vec<(ProjectPath, String)>),
}

pub fn convert(project: &Project, file: &ProjectPath, bytes: &[u8]) -> Result<Conversion, ProjectError> {
    let read = read_bytes(file, bytes);
    read.validate().map_err(ProjectError::Invalid)?;
    if let [only] = read.cases.as_slice() {
        let mut document = only.document.clone();
        document.forget_lines();
        // Laid over the front matter, the case keeps its comments.
        let text = formats::text(bytes).unwrap_or_default();
        let front = formats::front_matter(&text).filter(|_| file.format() == Some(Format::Markdown));
        let over_front = front.and_then(|(keys, _)| yaml::edit(keys.split_once('\n')?.1.as_bytes(), &document).ok());
        let path = file.parent().join(&format!("{}.yaml", file.stem()))?;
        return Ok(Conversion::One(path, over_front.unwrap_or_else(|| yaml::write(&document).into_bytes())));
    }
    let (folder, mut names) = (file.parent().join(file.stem())?, Names::new(project));
    let written = read
        .cases
        .iter()
        .map(|case| Ok((names.free(&folder, &case.key)?, yaml::write(&spelled_out(&case.document, &case.key)))));
    written.collect::<Result<_, _>>().map(Conversion::Several)
}

//! Whether a file is valid as the kind of file that its path names.

use super::case_file::MOST_PROBLEMS;
use super::{Config, ProjectPath, TestPlan, read_bytes};
use crate::case::{Case, Node, Problem, Procedure, Rule};
use crate::formats::{self, yaml};

pub fn validate(path: &ProjectPath, bytes: &[u8]) -> Result<(), Vec<Problem>> {
    read_valid(path, bytes).map(drop)
}

/// Also gives the document, if the file is YAML that may have steps.
pub fn read_valid(path: &ProjectPath, bytes: &[u8]) -> Result<Option<Node>, Vec<Problem>> {
    if path.is_config() || path.is_yaml() && path.is_tracked() {
        let document = yaml::read_case(bytes).map_err(|problem| vec![problem])?;
        return validate_document(path, &document).map(|()| Some(document));
    }
    if path.is_plan() {
        TestPlan::read(bytes, path.stem())?;
    } else if path.is_case() || path.is_frame() {
        read_bytes(path, bytes).validate()?;
    } else if path.is_tracked() {
        formats::text(bytes).map_err(|problem| vec![problem])?;
    }
    Ok(None)
}

/// For the settings, a rule, a procedure, or else a case, a setup or a teardown.
pub fn validate_document(path: &ProjectPath, document: &Node) -> Result<(), Vec<Problem>> {
    let problems = if path.is_config() {
        Config::of(document).err()
    } else if path.is_rule() {
        Rule::read(document, path.stem()).err()
    } else if path.is_procedure() {
        Procedure::read(document, path.stem()).err()
    } else {
        Case::read(document, path.stem()).err()
    };
    problems.map_or(Ok(()), |problems| Err(problems.into_iter().take(MOST_PROBLEMS).collect()))
}

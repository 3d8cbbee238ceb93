//! Replacing text across the steps of many cases, and showing first what that would do.

use rayon::prelude::*;

use crate::app::{App, Result, Role, User};
use crate::case::{Change, Node, Value, changes};
use crate::project::ProjectPath;

const MOST_SAMPLES: usize = 50;
/// It is copied into every match.
pub(super) const LONGEST_REPLACEMENT: usize = 4000;

pub struct ReplacePreview {
    /// How many cases would change.
    pub cases: usize,
    /// The first of them, with their changes.
    pub samples: Vec<(ProjectPath, Vec<Change>)>,
}

impl App {
    pub fn preview_replace(
        &self,
        user: &User,
        files: &[ProjectPath],
        find: &str,
        with: &str,
    ) -> Result<ReplacePreview> {
        user.require(Role::Editor)?;
        let both_states = |file: &ProjectPath| {
            let before = (file.is_tracked() && file.is_yaml() && !find.is_empty() && with.len() <= LONGEST_REPLACEMENT)
                .then(|| self.project.read_document(file).ok())??;
            let mut after = before.clone();
            replace_in_steps(&mut after, find, with);
            (before != after).then_some((before, after))
        };
        let changing: Vec<&ProjectPath> = files.par_iter().filter(|file| both_states(file).is_some()).collect();
        let sample =
            |file: &&ProjectPath| both_states(file).map(|(before, after)| ((*file).clone(), changes(&before, &after)));
        Ok(ReplacePreview {
            cases: changing.len(),
            samples: changing.iter().take(MOST_SAMPLES).filter_map(sample).collect(),
        })
    }
}

/// Keys, and the values that name a verb or set a limit, are not the step's text.
pub(super) fn replace_in_steps(document: &mut Node, find: &str, with: &str) {
    for list in ["before", "steps", "after"] {
        for step in document.get_mut(list).into_iter().flat_map(Node::children_mut) {
            match &mut step.value {
                Value::Map(entries) => entries
                    .iter_mut()
                    .filter(|(key, _)| {
                        !matches!(key.as_str(), "type" | "nav_action" | "timeout" | "nth" | "continue_on_error")
                    })
                    .for_each(|(_, node)| replace_text(node, find, with)),
                _ => replace_text(step, find, with),
            }
        }
    }
}

fn replace_text(node: &mut Node, find: &str, with: &str) {
    match &mut node.value {
        Value::Text(text) => *text = replaced(text, find, with),
        _ => node.children_mut().for_each(|inner| replace_text(inner, find, with)),
    }
}

/// The name in a `${…}` is not text, unless it is a reference that is looked for.
fn replaced(text: &str, find: &str, with: &str) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some(start) = rest.find("${").filter(|_| !find.contains("${"))
        && let Some(length) = rest[start..].find('}')
    {
        done.extend([&rest[..start].replace(find, with), &rest[start..=start + length]]);
        rest = &rest[start + length + 1..];
    }
    done + &rest.replace(find, with)
}

//! What a selection holds, before anything is written.

use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use super::Snapshot;
use crate::case::{Node, Step};
use crate::project::{Index, ProjectPath};
use crate::run::{Explanation, Library};
use crate::testrail::{Client, Fetched};

/// Each case's attachments cost a request.
const MOST_PROBED: usize = 50;

#[derive(Serialize, ToSchema)]
#[schema(as = TestRailPreview)]
pub struct Preview {
    pub cases: Vec<Candidate>,
    pub steps: usize,
    pub steps_without_model: usize,
    /// When false, no case's attachments are known.
    pub attachments_checked: bool,
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = TestRailCandidate)]
pub struct Candidate {
    pub case_id: u64,
    pub title: String,
    pub section: String,
    pub steps: usize,
    pub steps_without_model: usize,
    pub attachments: usize,
    /// An XML file is attached.
    pub has_tree: bool,
    /// The project's case with this id.
    pub file: Option<ProjectPath>,
    /// Since that was imported.
    pub has_changed: bool,
    pub error: Option<String>,
}

pub fn preview(client: &Client, fetched: &[Fetched], index: &Index, library: &Library) -> Preview {
    let candidate = |fetched: &Fetched| {
        let (case_id, file) =
            (fetched.id(), index.with_id(&format!("C{}", fetched.id())).first().map(|it| it.path.clone()));
        let source = match fetched {
            Fetched::Case(source) => source,
            Fetched::Gone(_) => {
                return Candidate { case_id, file, error: Some("Deleted in TestRail.".into()), ..Candidate::default() };
            }
            Fetched::Unreadable(_, why) => {
                return Candidate { case_id, file, error: Some(why.clone()), ..Candidate::default() };
            }
        };
        let case = source.to_case(&|_| String::new());
        let steps = case.get("steps").map_or(&[][..], Node::items);
        let runs_alone = |step: &&Node| Step::read(step).is_ok_and(|step| Explanation::of(&step, library).runs_alone);
        let is_current = || Snapshot::find(index.project(), case_id).is_some_and(|it| it.is_of(source));
        Candidate {
            case_id,
            title: source.title.clone(),
            section: source.section.join(" > "),
            steps: steps.len(),
            steps_without_model: steps.iter().filter(runs_alone).count(),
            has_changed: file.is_some() && !is_current(),
            file,
            ..Candidate::default()
        }
    };
    let mut cases: Vec<Candidate> = fetched.par_iter().map(candidate).collect();
    let ids: Vec<u64> = fetched.iter().map(Fetched::id).collect();
    let listed = (ids.len() <= MOST_PROBED).then(|| client.attachments(&ids).ok()).flatten();
    let listed = listed.and_then(|listed| listed.into_iter().collect::<Result<Vec<_>, _>>().ok());
    for (case, attached) in cases.iter_mut().zip(listed.iter().flatten()) {
        (case.attachments, case.has_tree) = (attached.len(), attached.iter().any(|it| it.is_xml()));
    }
    Preview {
        steps: cases.iter().map(|case| case.steps).sum(),
        steps_without_model: cases.iter().map(|case| case.steps_without_model).sum(),
        attachments_checked: listed.is_some(),
        cases,
    }
}

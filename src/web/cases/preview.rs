//! The cases that a file which is not YAML is read as, beside its text.

use askama::Template;

use super::readings::{Reading, Share};
use crate::case::{Header, Node, Problem, Step};
use crate::formats::Found;
use crate::project::{ProjectPath, ReadFile};
use crate::run::{Explanation, Library, Meaning};
use crate::web::inputs::{File, Inputs};
use crate::web::reply::{Reply, html};
use crate::web::show::{ShowNumber, priority_class};
use crate::web::visit::Visit;

const MOST_CASES: usize = 30;
const MOST_NOTES: usize = 10;

#[derive(Template)]
#[template(path = "cases/preview.html")]
pub struct Preview {
    visit: Visit,
    total: usize,
    /// How many come before `cases`.
    skipped: usize,
    cases: Vec<Shown>,
    /// Why there are none.
    fault: Option<Problem>,
    notes: Vec<Problem>,
    /// False for a binary file, whose lines cannot be gone to.
    has_text: bool,
}

struct Shown {
    path: ProjectPath,
    header: Header,
    line: u32,
    is_open: bool,
    preconditions: Vec<Condition>,
    steps: Vec<ShownStep>,
    postconditions: Vec<Condition>,
    problems: Vec<Problem>,
}

type Condition = (String, Vec<Meaning>);

struct ShownStep {
    line: u32,
    action: String,
    data: Option<String>,
    expected: Option<String>,
    explanation: Explanation,
}

impl Shown {
    fn share(&self) -> Share {
        Share::of(self.steps.iter().map(|step| &step.explanation))
    }
}

impl Preview {
    /// Shows the cases from the one at `line`, or else from the one that `path` names.
    pub fn of(visit: Visit, library: &Library, read: &ReadFile, path: &ProjectPath, line: Option<u32>) -> Self {
        let open = read.position_of(path).filter(|_| path.member().is_some());
        let at_line = line.map(|line| read.cases.partition_point(|case| case.document.line <= line).saturating_sub(1));
        let skipped =
            at_line.filter(|_| read.cases.len() > MOST_CASES).or(open.filter(|at| *at >= MOST_CASES)).unwrap_or(0);
        let conditions = |found: &Found, key| {
            let explained = |line: String| (line.clone(), Explanation::of_conditions(&line, library));
            found.document.lines_at(key).into_iter().map(explained).collect()
        };
        let shown = |(at, found): (usize, &Found)| Shown {
            path: read.path_of(at),
            header: Header::read(&found.document, path.stem()),
            line: found.document.line,
            is_open: open == Some(at),
            preconditions: conditions(found, "preconditions"),
            steps: found
                .document
                .get("steps")
                .map_or(&[][..], Node::items)
                .iter()
                .map(|step| ShownStep::of(step, library))
                .collect(),
            postconditions: conditions(found, "postconditions"),
            problems: found.case(path.stem()).err().unwrap_or_default(),
        };
        Self {
            visit,
            total: read.cases.len(),
            skipped,
            cases: read.cases.iter().enumerate().skip(skipped).take(MOST_CASES).map(shown).collect(),
            fault: read.unread.clone().map(|unread| unread.into_problem()),
            notes: read.notes.clone(),
            has_text: !path.format().is_some_and(|format| format.is_binary()),
        }
    }
}

impl ShownStep {
    fn of(node: &Node, library: &Library) -> Self {
        let step = Step::read(node).ok();
        let is_only_a_check = node.entries().iter().all(|(key, _)| key == "expected") && node.is_map();
        Self {
            line: node.line,
            action: step
                .as_ref()
                .map_or_else(|| node.inline(), |step| if is_only_a_check { String::new() } else { step.summary() }),
            data: node.text_at("data").map(str::to_owned),
            explanation: step.as_ref().map(|step| Explanation::of(step, library)).unwrap_or_default(),
            expected: step.and_then(|step| step.expected),
        }
    }
}

pub async fn typed(visit: Visit, File(path): File, inputs: Inputs) -> Reply {
    let own = visit.clone();
    let preview = visit.call(move |app, _| {
        let library = app.library(Some(inputs.get("environment")));
        Ok(Preview::of(
            own,
            &library,
            &app.read_typed(&path, inputs.get("source")),
            &path,
            inputs.get("line").parse().ok(),
        ))
    });
    html(&preview.await?)
}

//! What a form's sentences will do, shown under each of them.

use askama::Template;

use crate::app::form::{CaseForm, StepForm};
use crate::run::{Explanation, Library, Meaning};
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, html};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "cases/reading.html")]
pub struct Reading<'a> {
    /// The name of the input that it stands under.
    of: &'a str,
    meanings: &'a [Meaning],
}

/// How many steps run without a model.
#[derive(Template)]
#[template(path = "cases/share.html")]
pub struct Share {
    alone: usize,
    total: usize,
}

#[derive(Template)]
#[template(path = "cases/readings.html")]
struct Readings {
    /// Those of the case's own steps, then those of its other lists.
    steps: Vec<Explanation>,
    conditions: [(&'static str, Vec<Meaning>); 2],
    share: Share,
}

impl<'a> Reading<'a> {
    pub fn new(of: &'a str, meanings: &'a [Meaning]) -> Self {
        Self { of, meanings }
    }

    /// What becomes of a sentence that is not understood.
    fn fate(&self) -> &'static str {
        match self.of {
            "action" => "Will be blocked without a model",
            "preconditions" => "Will not be checked without a model",
            _ => "Will be inconclusive without a model",
        }
    }
}

impl Share {
    pub fn of<'a>(steps: impl ExactSizeIterator<Item = &'a Explanation>) -> Self {
        Self { total: steps.len(), alone: steps.filter(|step| step.runs_alone).count() }
    }
}

/// A step that is not valid yet means nothing.
pub fn explain(steps: &[StepForm], library: &Library) -> Vec<Explanation> {
    steps.iter().map(|step| step.read().map(|step| Explanation::of(&step, library)).unwrap_or_default()).collect()
}

/// All the readings of a form as it is typed.
pub async fn typed(visit: Visit, inputs: Inputs) -> Reply {
    let readings = visit.call(move |app, _| {
        let library = app.library(Some(inputs.get("environment")));
        let form = CaseForm::from_inputs(&inputs.0);
        let mut steps = explain(&form.steps, &library);
        let share = Share::of(steps.iter());
        steps.extend(form.lists.iter().flat_map(|list| explain(&list.steps, &library)));
        let conditions = ["preconditions", "postconditions"];
        Ok(Readings {
            steps,
            share,
            conditions: conditions.map(|it| (it, Explanation::of_conditions(form.field(it), &library))),
        })
    });
    html(&readings.await?)
}

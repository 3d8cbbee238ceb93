//! Which cases `casebook run` runs.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::run_failures::Marker;
use super::run_mail::About;
use super::run_plan::{self, Chosen};
use super::{complain, describe};
use crate::project::{Project, ProjectPath, Selection, Selector};
use crate::run::{Plan, PlanOptions, Shard, Share};

#[derive(clap::Args)]
pub struct Selecting {
    /// Case files, folders, or FILE#ID
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only what this plan of _plans/ picks, in its environment
    #[arg(long, value_name = "NAME")]
    plan: Option<String>,
    /// Run only cases with this tag; may be repeated, and any one is enough
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// Run only the cases that did not pass when they last ran here
    #[arg(long, conflicts_with = "shard")]
    last_failed: bool,
    /// Run one part of the cases, such as 1/4; `casebook merge` joins the results
    #[arg(long, value_name = "N/TOTAL")]
    shard: Option<Shard>,
}

pub struct Selected {
    /// It has no cases only if a shard or `keep` has left none.
    pub plan: Plan,
    /// One for each of the plan's cases.
    pub markers: Vec<Marker>,
    pub about: About,
    pub share: Option<Share>,
}

impl Selecting {
    pub fn projects(&self) -> Result<Vec<Project>> {
        let chosen = run_plan::choose(&self.paths, self.plan.as_deref())?;
        Ok(chosen.selections.into_iter().map(|selection| selection.project).collect())
    }

    /// `keep` narrows the files further. `None` once the problems of invalid cases have been printed.
    pub fn select(
        &self,
        mut options: PlanOptions,
        keep: impl Fn(&Project, &ProjectPath) -> bool,
    ) -> Result<Option<Selected>> {
        let Chosen { selections, plan: picker } = run_plan::choose(&self.paths, self.plan.as_deref())?;
        ensure!(selections.iter().any(|selection| !selection.cases.is_empty()), super::NO_CASES);
        let selections = self.with_tags(selections)?;
        options.env = options.env.or_else(|| picker.as_ref()?.environment.clone());
        options.env = options.env.or_else(|| std::env::var("TEST_ENVIRONMENT").ok().filter(|name| !name.is_empty()));
        let (mut whole, mut markers, mut manual) = (Plan::default(), Vec::new(), 0);
        for Selection { project, mut cases, .. } in selections {
            cases.retain(|file| keep(&project, &file.file()));
            let mut plan = Plan::prepare(&project, &cases, &options)?;
            let environment = plan.environment.clone();
            let marker = |case: &_| Marker::of(&project, environment.as_deref(), case);
            plan.cases.retain(|case| !self.last_failed || !case.problems.is_empty() || marker(case).has_failed());
            let invalid = plan.cases.iter().filter(|case| !case.problems.is_empty());
            let mut told: Vec<String> = invalid.map(|case| describe(&project, &case.file, &case.problems)).collect();
            // The rows of `examples` share their problems.
            told.dedup();
            told.into_iter().for_each(complain);
            manual += run_plan::leave_manual(picker.as_ref(), &mut plan)?;
            markers.extend(plan.cases.iter().map(marker));
            whole.join(plan);
        }
        ensure!(!self.last_failed || !whole.cases.is_empty(), "none of these cases failed when it last ran here");
        if whole.cases.iter().any(|case| !case.problems.is_empty()) {
            return Ok(None);
        }
        let share = self.shard.map(|shard| {
            let (is_ours, share) = shard.pick(&whole.cases.iter().collect::<Vec<_>>());
            let all = std::mem::take(&mut whole.cases).into_iter().zip(std::mem::take(&mut markers));
            (whole.cases, markers) = all.zip(is_ours).filter_map(|(case, is_ours)| is_ours.then_some(case)).unzip();
            share
        });
        let about = About { title: picker.map(|plan| plan.title), manual };
        Ok(Some(Selected { plan: whole, markers, about, share }))
    }

    fn with_tags(&self, mut selections: Vec<Selection>) -> Result<Vec<Selection>> {
        if self.tags.is_empty() {
            return Ok(selections);
        }
        let tags = self.tags.iter().map(|tag| tag.trim().to_lowercase()).collect();
        let selector = Selector { tags, ..Selector::default() };
        for selection in &mut selections {
            selection.cases = selector.pick(&selection.project, std::mem::take(&mut selection.cases));
        }
        let is_any = selections.iter().any(|selection| !selection.cases.is_empty());
        ensure!(is_any, "none of these cases has the tag `{}`", self.tags.join("` or `"));
        Ok(selections)
    }
}

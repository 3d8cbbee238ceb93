//! Builds: the captures of a run, to be accepted as baselines or rejected.

use std::io::Read;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Action, App, AppError, Result, Review, Role, RunSummary, User};
use crate::db::Conn;
use crate::db::captures::{self, CaptureRow, NewCapture};
use crate::project::{Expect, Revision};
use crate::run::{Capture, CaseResult, Likeness};

const LONGEST_NOTE: usize = 500;

#[derive(Serialize, ToSchema)]
pub struct BuildCapture {
    pub id: i64,
    /// The position of its case in the run.
    pub position: i32,
    pub case_title: String,
    #[serde(flatten)]
    pub capture: Capture,
    pub review: Option<Review>,
    pub reviewer: Option<String>,
    pub note: String,
}

/// A capture that has been reviewed counts only under its review.
#[derive(Default, Clone, Copy, Serialize, ToSchema)]
pub struct BuildTally {
    pub changed: i64,
    pub new: i64,
    pub same: i64,
    pub accepted: i64,
    pub rejected: i64,
}

/// What came of reviewing all that was waiting.
#[derive(Default, Serialize, ToSchema)]
pub struct Reviewed {
    pub reviewed: usize,
    /// Why each of the others still waits.
    pub refusals: Vec<String>,
}

impl BuildCapture {
    fn of(CaptureRow { id, position, case_title, capture, review, reviewer, note }: CaptureRow) -> Result<Self> {
        Ok(Self { id, position, case_title, capture: serde_json::from_value(capture)?, review, reviewer, note })
    }

    pub fn is_same(&self) -> bool {
        !matches!(self.capture.likeness, Likeness::Changed | Likeness::New)
    }
}

impl BuildTally {
    pub fn waiting(&self) -> i64 {
        self.changed + self.new
    }

    pub fn total(&self) -> i64 {
        self.waiting() + self.same + self.accepted + self.rejected
    }
}

impl App {
    /// Newest first.
    pub fn builds(&self, before: Option<i64>, limit: i64) -> Result<Vec<(RunSummary, BuildTally)>> {
        let runs = captures::runs(&mut *self.db.conn()?, before.unwrap_or(i64::MAX), limit)?;
        runs.into_iter().map(|run| Ok((self.run(run)?, self.build_tally(run)?))).collect()
    }

    pub fn build_tally(&self, run: i64) -> Result<BuildTally> {
        let mut tally = BuildTally::default();
        for (likeness, review, count) in captures::tally(&mut *self.db.conn()?, run)? {
            *match (review, likeness.parse()) {
                (Some(Review::Accepted), _) => &mut tally.accepted,
                (Some(Review::Rejected), _) => &mut tally.rejected,
                (None, Ok(Likeness::Changed)) => &mut tally.changed,
                (None, Ok(Likeness::New)) => &mut tally.new,
                (None, _) => &mut tally.same,
            } += count;
        }
        Ok(tally)
    }

    /// Changed ones first, then new ones.
    pub fn build_captures(&self, run: i64, offset: i64, limit: i64) -> Result<Vec<BuildCapture>> {
        self.run(run)?;
        captures::of_run(&mut *self.db.conn()?, run, offset, limit)?.into_iter().map(BuildCapture::of).collect()
    }

    /// Accepting makes the picture the baseline. The run keeps its verdicts either way.
    pub fn review_capture(&self, user: &User, run: i64, id: i64, review: Review, note: &str) -> Result<()> {
        user.require(Role::Editor)?;
        if note.chars().count() > LONGEST_NOTE {
            return Err(AppError::BadInput(format!("A note has at most {LONGEST_NOTE} characters.")));
        }
        let row = captures::one(&mut *self.db.conn()?, run, id)?;
        let reviewed =
            BuildCapture::of(row.ok_or_else(|| AppError::NotFound(format!("Run {run} has no capture {id}.")))?)?;
        let name = reviewed.capture.name();
        match review {
            _ if reviewed.is_same() => {
                return Err(AppError::Conflict(format!("`{name}` is the same as its baseline.")));
            }
            Review::Rejected if reviewed.review == Some(Review::Accepted) => {
                let advice = "Restore the earlier version in the baseline's history.";
                return Err(AppError::Conflict(format!("`{name}` has been accepted. {advice}")));
            }
            Review::Rejected => {}
            Review::Accepted => self.make_baseline(user, run, &reviewed.capture)?,
        }
        Ok(captures::review(&mut *self.db.conn()?, id, review, &user.name, note.trim())?)
    }

    /// Of a run that has ended, so that nothing is accepted that nobody could have seen.
    pub fn review_build(&self, user: &User, run: i64, review: Review, note: &str) -> Result<Reviewed> {
        user.require(Role::Editor)?;
        if self.run(run)?.status != super::Status::Done {
            return Err(AppError::Conflict(format!("Run {run} has not ended, so more captures may come.")));
        }
        let mut outcome = Reviewed::default();
        for waiting in self.build_captures(run, 0, i64::MAX)?.iter().filter(|it| it.review.is_none() && !it.is_same()) {
            match self.review_capture(user, run, waiting.id, review, note) {
                Ok(()) => outcome.reviewed += 1,
                Err(AppError::Conflict(refusal)) => outcome.refusals.push(refusal),
                Err(error) => return Err(error),
            }
        }
        Ok(outcome)
    }

    /// Replaces only the baseline that the reviewer was shown.
    fn make_baseline(&self, user: &User, run: i64, capture: &Capture) -> Result<()> {
        let (name, mut png) = (capture.name(), Vec::new());
        let kept = capture.picture.as_ref().and_then(|picture| self.picture(run, picture).ok());
        let gone = || AppError::Conflict(format!("The picture of `{name}` is no longer kept. Run its case again."));
        kept.ok_or_else(gone)?.0.read_to_end(&mut png)?;
        let writer = self.writer(user)?.for_bug(Some(&format!("run {run}")));
        let present = self.project.read_baseline(&capture.baseline)?.map(|bytes| Revision::of(&bytes));
        if present == Some(Revision::of(&png)) {
            return Ok(());
        }
        if present.map(Capture::file_of) != capture.expected {
            return Err(AppError::Conflict(format!(
                "The baseline `{name}` has changed since this run. Run its case again."
            )));
        }
        let (expect, action) =
            present.map_or((Expect::New, Action::Created), |it| (Expect::Revision(it), Action::Edited));
        writer.put(&capture.baseline, &png, expect, action).map(drop)
    }
}

pub(super) fn note_captures(conn: &mut Conn, run_id: i64, position: i32, result: &CaseResult) -> Result<()> {
    for capture in result.steps.iter().flat_map(|step| &step.captures) {
        let (likeness, capture) = (capture.likeness.as_str(), serde_json::to_value(capture)?);
        captures::add(conn, &NewCapture { run_id, position, case_title: &result.title, likeness, capture })?;
    }
    Ok(())
}

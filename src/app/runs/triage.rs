//! Marking failures, and putting cases in quarantine.

use chrono::{Days, NaiveDate, Utc};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::app::{App, AppError, Cause, Mark, Quarantine, Result, Role, RunCase, User};
use crate::case::references;
use crate::db::run_cases::{self, CaseFilter};
use crate::db::{Conn, runs, storable, triage, users};
use crate::project::ProjectPath;

const LONGEST_NOTE: usize = 4000;
/// A quarantine that never ends hides a case for good.
const LONGEST_QUARANTINE: Days = Days::new(366);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MarkRequest {
    pub cause: Cause,
    /// A user's name.
    pub assignee: Option<String>,
    #[serde(default)]
    pub note: String,
    /// Such as `DEV-12`.
    pub jira: Option<String>,
}

impl App {
    /// Marks a run's failures that have this signature. The mark carries forward until a case passes.
    pub fn mark_group(&self, user: &User, run: i64, signature: &str, request: &MarkRequest) -> Result<Mark> {
        user.require(Role::Editor)?;
        let (note, jira) = (note(&request.note)?, jira_key(request.jira.as_deref().unwrap_or_default())?);
        self.change_results(|conn| {
            let replaced = group(conn, run, signature)?.iter().filter_map(|case| case.mark_id).max();
            let assignee = assignee(conn, request.assignee.as_deref())?.map(|person| person.name);
            let (marked_by, marked_at) = (user.name.clone(), Utc::now());
            let mark = Mark { cause: request.cause, assignee, note, jira, marked_by, marked_at };
            triage::mark(conn, run, signature, &mark, replaced)?;
            self.audit(conn, Some(user), "failure marked", &format!("run {run}, {signature}: {}", mark.cause.label()))?;
            Ok(mark)
        })
    }

    /// Removes the group's mark from every run that it has reached.
    pub fn unmark_group(&self, user: &User, run: i64, signature: &str) -> Result<()> {
        user.require(Role::Editor)?;
        self.change_results(|conn| {
            let marks: Vec<i64> = group(conn, run, signature)?.iter().filter_map(|case| case.mark_id).collect();
            triage::unmark(conn, &marks)?;
            self.audit(conn, Some(user), "failure unmarked", &format!("run {run}, {signature}"))
        })
    }

    /// The mark of a run's failures with this signature, and how many they are.
    pub fn group_mark(&self, run: i64, signature: &str) -> Result<(Option<Mark>, usize)> {
        let conn = &mut *self.db.conn()?;
        let cases = group(conn, run, signature)?;
        let latest = cases.iter().filter_map(|case| case.mark_id).max();
        Ok((triage::marks(conn, latest.as_slice())?.pop().map(|(_, mark)| mark), cases.len()))
    }

    /// Until the end of `last_day`, the case's failures are reported apart and fail no run.
    pub fn quarantine(&self, user: &User, path: &ProjectPath, reason: &str, last_day: NaiveDate) -> Result<()> {
        user.require(Role::Editor)?;
        let (reason, today) = (note(reason)?, Utc::now().date_naive());
        if reason.is_empty() {
            return Err(AppError::BadInput("Say why the case is in quarantine.".to_owned()));
        }
        if last_day < today || last_day > today + LONGEST_QUARANTINE {
            return Err(AppError::BadInput("A quarantine ends on a day between today and a year from now.".to_owned()));
        }
        let case = self.case_id(path)?;
        self.db.transaction(|conn| {
            triage::quarantine(conn, case, &reason, last_day, &user.name)?;
            self.audit(conn, Some(user), "case quarantined", &format!("{path} until {last_day}"))
        })
    }

    pub fn release(&self, user: &User, path: &ProjectPath) -> Result<()> {
        user.require(Role::Editor)?;
        let case = self.case_id(path)?;
        self.db.transaction(|conn| match triage::release(conn, case)? {
            true => self.audit(conn, Some(user), "quarantine ended", path.as_str()),
            false => Err(AppError::NotFound(format!("{path} is not in quarantine."))),
        })
    }

    /// Those in force, of one case or of all.
    pub fn quarantines(&self, path: Option<&ProjectPath>) -> Result<Vec<Quarantine>> {
        let case = path.map(|path| self.case_id(path)).transpose()?;
        Ok(triage::quarantined(&mut *self.db.conn()?, case)?)
    }

    /// The names of those who can be given a run or a failure.
    pub fn assignees(&self) -> Result<Vec<String>> {
        Ok(runs::assignees(&mut *self.db.conn()?)?)
    }

    fn case_id<'a>(&self, path: &'a ProjectPath) -> Result<(i64, &'a str)> {
        Ok((self.read_recorded(path)?.0.id, path.member().unwrap_or_default()))
    }
}

fn group(conn: &mut Conn, run: i64, signature: &str) -> Result<Vec<RunCase>> {
    let cases = run_cases::all(conn, run, &CaseFilter { group: Some(signature.to_owned()), ..CaseFilter::default() })?;
    if cases.is_empty() {
        return Err(AppError::NotFound(format!("Run {run} has no such group of failures.")));
    }
    Ok(cases)
}

/// An empty name is nobody.
pub(super) fn assignee(conn: &mut Conn, name: Option<&str>) -> Result<Option<User>> {
    let Some(name) = name.map(str::trim).filter(|name| !name.is_empty()) else { return Ok(None) };
    match users::by_name(conn, name)? {
        Some((user, _)) if runs::assignees(conn)?.contains(&user.name) => Ok(Some(user)),
        _ => Err(AppError::BadInput(format!("There is no editor named {name}."))),
    }
}

pub(super) fn note(text: &str) -> Result<String> {
    if text.chars().count() > LONGEST_NOTE {
        return Err(AppError::BadInput(format!("Keep the text within {LONGEST_NOTE} characters.")));
    }
    Ok(storable(text.trim()).replace("\r\n", "\n"))
}

/// People paste the ticket's address as often as they type its key.
fn jira_key(text: &str) -> Result<Option<String>> {
    let text = text.trim();
    let key = text.split_once("/browse/").and_then(|(_, rest)| rest.split(['?', '#', '/']).next()).unwrap_or(text);
    match key {
        "" => Ok(None),
        _ if references::is_key(key) && key.len() < 100 => Ok(Some(key.to_uppercase())),
        _ => Err(AppError::BadInput("Write the Jira key like DEV-12.".to_owned())),
    }
}

//! The `acs_task` step. An ACS may report success for a task that did nothing, so the device is looked at too.

use std::collections::BTreeMap;
use std::time::Duration;

use super::acs::{Order, Progress};
use super::checks::doubt_withheld;
use super::{Values, done, failed};
use crate::case::catalogue::device::{expectation_of, object_in, paths_in};
use crate::case::{Command, Node};
use crate::device::{Request, Tree, tree};
use crate::run::Outcome;
use crate::run::steps::{Judged, Judgement, Performer};

impl Performer<'_> {
    pub(super) async fn acs_task(&mut self, command: &Command, limit: Duration) -> Judged {
        let params = command.data("params");
        self.hide_under("params", params);
        let (path, beside) = object_in(params).unwrap_or_default();
        let object = tree::object(&self.lab.rooted(&path));
        let order = match command.target.trim().to_lowercase().as_str() {
            "gpv_direct" => return self.get_values(command, limit).await,
            "spv" => Order::Set(self.lab.values(paths_in(params))),
            "add_object" => Order::Add(object, beside.into_iter().map(|(name, it)| (name, it.inline())).collect()),
            "delete_object" => Order::Delete(object),
            "reboot" => Order::Reboot,
            _ => Order::FactoryReset,
        };
        let rows = self.rows_for(&order, limit).await?;
        if let (Order::Delete(row), Some(rows)) = (&order, &rows)
            && !rows.contains(row)
        {
            return Err(failed(format!("The device has no {row} to delete.")));
        }
        let before = self.lab.cpe.as_ref().map_or(0, |cpe| cpe.request_count());
        let progress = self.order(&order, &command.fields, limit).await?;
        if progress == Progress::Queued {
            return done("The ACS has queued the task for the device's next Inform.");
        }
        let wait = if progress == Progress::Done { Duration::ZERO } else { limit };
        let leaves_no_trace = match &order {
            Order::Set(values) => !values.iter().all(|(path, _)| self.can_read_back(path)),
            _ => true,
        };
        self.await_request(&order, before, wait, leaves_no_trace || command.flag("verify_tasks_created")).await?;
        let new_row = match (&order, rows.zip(self.rows_for(&order, limit).await?)) {
            (Order::Set(values), _) if values.iter().any(|(path, _)| self.can_read_back(path)) => {
                return self.check_set(values, limit).await;
            }
            (Order::Delete(row), Some((_, now))) if now.contains(row) => {
                return Err(failed(format!("{row} is still there.")));
            }
            (Order::Add(table, _), Some((earlier, now))) => {
                let new_row = now.into_iter().find(|row| !earlier.contains(row));
                new_row.ok_or_else(|| failed(format!("The ACS added no row to {table}")))?
            }
            _ if self.lab.cpe.is_none() && progress == Progress::Handed => {
                let reason = "Nothing confirms that the device did it. Give the ACS's procedure `verifies: true`.";
                return Ok(Judgement::new(Outcome::Inconclusive, reason));
            }
            _ => return done(""),
        };
        let number = new_row.trim_end_matches('.').rsplit('.').next().unwrap_or_default().to_owned();
        self.remember_from(
            command,
            &BTreeMap::from([("instance".to_owned(), number), ("path".to_owned(), new_row.clone())]),
        )?;
        let mut judgement = Judgement::new(Outcome::Passed, format!("Added {new_row}"));
        if let Order::Add(_, values) = &order {
            let values: Values = values.iter().map(|(name, it)| (format!("{new_row}{name}"), it.clone())).collect();
            judgement.add(self.check_set(&values, limit).await?);
        }
        Ok(judgement)
    }

    /// Waits for the built-in device to be asked, and to tell the ACS what followed.
    async fn await_request(&mut self, order: &Order, before: usize, wait: Duration, must_ask: bool) -> Judged<()> {
        let Some(cpe) = &self.lab.cpe else { return Ok(()) };
        let is_it = |request: &Request| request.method == order.method();
        let is_set = |tree: &Tree| match order {
            Order::Set(values) => {
                values.iter().all(|(path, value)| tree.get(path).is_some_and(|it| it.kind.same(it.value, value)))
            }
            _ => false,
        };
        let is_enough = |tree: &Tree, requests: &[Request]| match requests.iter().rfind(|it| is_it(it)) {
            Some(request) => must_ask || request.fault.is_some() || is_set(tree),
            None => !must_ask && is_set(tree),
        };
        cpe.wait_for(before, wait, is_enough).await;
        let requests: Vec<Request> = cpe.requests(before).into_iter().filter(is_it).collect();
        if let Some(fault) = requests.last().and_then(|request| request.fault.as_ref()) {
            return Err(failed(format!("The device answered with fault {}: {fault}.", fault.code)));
        }
        if requests.is_empty() && must_ask {
            return Err(failed(format!("The ACS sent the device no {}.", order.method())));
        }
        cpe.settle(self.session_limit()).await?;
        self.lab.is_reshaped |= matches!(order, Order::FactoryReset);
        Ok(())
    }

    /// The rows of the table that an order changes, if they can be known.
    async fn rows_for(&mut self, order: &Order, limit: Duration) -> Judged<Option<Vec<String>>> {
        let table = match order {
            Order::Add(table, _) => table,
            Order::Delete(row) => tree::parent(row).unwrap_or_default(),
            _ => return Ok(None),
        };
        let paths: Vec<String> = match &self.lab.cpe {
            Some(cpe) => cpe.read(|tree| tree.under(table).map(|it| it.path.to_owned()).collect()),
            None if self.library.knows("acs_gpv_direct") || !self.has_acs_for("gpv_direct") => return Ok(None),
            None => self.read_through_acs(&[table.to_owned()], limit).await?.into_keys().collect(),
        };
        Ok(Some(paths.into_iter().filter(|path| path.ends_with('.') && tree::parent(path) == Some(table)).collect()))
    }

    /// Another device answers with nothing for a password, and a diagnostic may have ended already.
    fn can_read_back(&self, path: &str) -> bool {
        !path.ends_with(".DiagnosticsState") && (self.lab.cpe.is_some() || !tree::is_secret(path))
    }

    async fn check_set(&mut self, values: &Values, limit: Duration) -> Judged {
        let values: Vec<_> = values.iter().filter(|(path, _)| self.can_read_back(path)).collect();
        let paths: Vec<String> = values.iter().map(|(path, _)| path.clone()).collect();
        let found = match &self.lab.cpe {
            _ if paths.is_empty() => BTreeMap::new(),
            Some(_) => self.read_device(&paths)?,
            None => self.read_through_acs(&paths, limit).await?,
        };
        let checks =
            values.iter().map(|(path, value)| self.check_value(path, Some(&Node::text(value)), &found)).collect();
        let mut judgement = Judgement::of_checks(checks);
        let is_read_only = |path: &&String| {
            self.lab.cpe.iter().any(|it| it.read(|tree| tree.get(path).is_some_and(|it| !it.writable)))
        };
        if let Some(path) = paths.iter().find(is_read_only).filter(|_| judgement.is_stop()) {
            judgement.note(&format!("{path} is read-only."));
        }
        Ok(judgement)
    }

    async fn get_values(&mut self, command: &Command, limit: Duration) -> Judged {
        let wanted: Vec<_> =
            paths_in(command.data("params")).into_iter().map(|(path, it)| (self.lab.rooted(&path), it)).collect();
        let paths: Vec<String> = wanted.iter().map(|(path, _)| path.clone()).collect();
        let before = self.lab.cpe.as_ref().map(|cpe| cpe.request_count());
        let found = self.read_through_acs(&paths, limit).await?;
        if let Some((cpe, before)) = self.lab.cpe.as_ref().zip(before).filter(|_| command.flag("verify_tasks_created"))
            && !cpe.requests(before).iter().any(|request| request.method == "GetParameterValues")
        {
            return Err(failed("The ACS sent the device no GetParameterValues."));
        }
        let checks = wanted.iter().map(|(path, it)| self.check_value(path, expectation_of(it), &found));
        let mut judgement = Judgement::of_checks(checks.collect());
        wanted.iter().for_each(|(path, it)| doubt_withheld(path, expectation_of(it), &found, &mut judgement));
        let shown = found.iter().filter(|(path, _)| !path.ends_with('.') && !tree::is_secret(path));
        judgement.answer = Some(shown.map(|(path, value)| format!("{path} = {value}\n")).collect());
        if !judgement.is_stop() {
            self.remember_from(command, &found)?;
        }
        Ok(judgement)
    }

    fn remember_from(&mut self, command: &Command, found: &BTreeMap<String, String>) -> Judged<()> {
        for (name, source) in command.data("remember").entries() {
            let source = source.inline();
            let value = found.get(source.trim()).or(found.get(&self.lab.rooted(&source)));
            let value = Node::text(value.ok_or_else(|| failed(format!("The task gave no `{source}` to remember.")))?);
            self.hide_under(&source, &value);
            self.remember(name, value);
        }
        Ok(())
    }
}

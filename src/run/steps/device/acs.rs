//! Gives the ACS its tasks: through the project's `acs_…` procedures where there are any, else GenieACS's API.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::{Values, failed};
use crate::case::{Node, scalars};
use crate::device::{AcsDevice, GenieAcs, tree};
use crate::run::steps::{Judged, Judgement, Performer};

pub enum Order {
    Set(Values),
    /// A table, and the new row's values by their names within it.
    Add(String, Values),
    Delete(String),
    Reboot,
    FactoryReset,
}

/// How far an order is known to have got.
#[derive(PartialEq, Eq)]
pub enum Progress {
    Queued,
    Handed,
    Done,
}

/// An order to read an object again.
pub enum Refresh {
    Queued(String),
    ByProcedure(String),
}

impl Order {
    fn action(&self) -> &'static str {
        match self {
            Self::Set(_) => "spv",
            Self::Add(..) => "add_object",
            Self::Delete(_) => "delete_object",
            Self::Reboot => "reboot",
            Self::FactoryReset => "factory_reset",
        }
    }

    pub fn method(&self) -> &'static str {
        match self {
            Self::Set(_) => "SetParameterValues",
            Self::Add(..) => "AddObject",
            Self::Delete(_) => "DeleteObject",
            Self::Reboot => "Reboot",
            Self::FactoryReset => "FactoryReset",
        }
    }

    /// GenieACS skips what its copy says is so already, so it reads the device first.
    fn tasks(&self) -> Vec<Json> {
        let bare = |path: &str| path.trim_end_matches('.').to_owned();
        match self {
            Self::Set(values) => {
                let paths: Vec<&String> = values.iter().map(|(path, _)| path).collect();
                let set = json!({"name": "setParameterValues", "parameterValues": values});
                vec![json!({"name": "getParameterValues", "parameterNames": paths}), set]
            }
            Self::Add(table, values) => {
                vec![refresh(table), json!({"name": "addObject", "objectName": bare(table), "parameterValues": values})]
            }
            Self::Delete(row) => {
                vec![
                    refresh(tree::parent(row).unwrap_or(row)),
                    json!({"name": "deleteObject", "objectName": bare(row)}),
                ]
            }
            Self::Reboot => vec![json!({"name": "reboot"})],
            Self::FactoryReset => vec![json!({"name": "factoryReset"})],
        }
    }
}

fn refresh(object: &str) -> Json {
    json!({"name": "refreshObject", "objectName": object.trim_end_matches('.')})
}

impl Performer<'_> {
    pub(super) fn has_acs_for(&self, action: &str) -> bool {
        self.targets.acs.nbi_url.is_some() || self.has_procedure_for(action)
    }

    fn has_procedure_for(&self, action: &str) -> bool {
        self.library.knows(&format!("acs_{action}"))
    }

    /// `options` are those of an `acs_task` step.
    pub(super) async fn order(&mut self, order: &Order, options: &Node, limit: Duration) -> Judged<Progress> {
        let option = |key: &str, usual: bool| options.text_at(key).and_then(scalars::flag).unwrap_or(usual);
        let (pushes, reprovisions, action) = (option("push", true), option("reprovision", false), order.action());
        if self.has_procedure_for(action) {
            let (path, values) = match order {
                Order::Set(values) => ("", &values[..]),
                Order::Add(path, values) => (path.as_str(), &values[..]),
                Order::Delete(path) => (path.as_str(), &[][..]),
                _ => ("", &[][..]),
            };
            let listed: Json = values.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            let mapped: Json = values.iter().cloned().collect();
            let given = json!({"path": path, "parameters": listed, "values": mapped, "push": pushes, "reprovision": reprovisions});
            let verifies = self.call_acs(action, &given).await?.0;
            return Ok(if !pushes {
                Progress::Queued
            } else if verifies {
                Progress::Done
            } else {
                Progress::Handed
            });
        }
        let (device, tasks) = (self.at_acs(action).await?, order.tasks());
        if let (Order::Set(values), true) = (order, reprovisions) {
            device.provision(values).await?;
        }
        if pushes {
            device.run(&tasks, limit).await?;
            return Ok(Progress::Done);
        }
        for task in &tasks {
            device.queue(task).await?;
        }
        Ok(Progress::Queued)
    }

    /// Has the ACS read the device now. What the device lacks is left out.
    pub(super) async fn read_through_acs(
        &mut self,
        paths: &[String],
        limit: Duration,
    ) -> Judged<BTreeMap<String, String>> {
        if self.has_procedure_for("gpv_direct") {
            let mut values = BTreeMap::new();
            for path in paths {
                let value = self.call_acs("gpv_direct", &json!({"path": path})).await?.1;
                values.extend(value.map(|value| (path.clone(), value.inline())));
            }
            return Ok(values);
        }
        let device = self.at_acs("gpv_direct").await?;
        let names: Vec<&str> = paths.iter().map(|path| path.trim_end_matches('.')).collect();
        device.run(&[json!({"name": "getParameterValues", "parameterNames": names})], limit).await?;
        Ok(device.stored(paths).await?)
    }

    /// `None` if the ACS cannot be told to.
    pub(super) async fn queue_refresh(&mut self, object: &str) -> Judged<Option<Refresh>> {
        Ok(match self.has_acs_for("refresh") {
            false => None,
            true if self.has_procedure_for("refresh") => Some(Refresh::ByProcedure(object.to_owned())),
            true => Some(Refresh::Queued(self.at_acs("refresh").await?.queue(&refresh(object)).await?)),
        })
    }

    /// The Inform itself tells the device's changes. A task that reads them shows when GenieACS has stored them.
    pub(super) async fn queue_reading(&mut self) -> Judged<Option<Refresh>> {
        let changes = self.lab.cpe()?.changes();
        if changes.is_empty() || self.targets.acs.nbi_url.is_none() {
            return Ok(None);
        }
        let task = json!({"name": "getParameterValues", "parameterNames": changes});
        Ok(Some(Refresh::Queued(self.at_acs("refresh").await?.queue(&task).await?)))
    }

    /// Waits for the device's session, and for the ACS to have read the object in it.
    pub(super) async fn await_refresh(&mut self, refresh: Option<Refresh>, limit: Duration) -> Judged<()> {
        self.lab.cpe()?.settle(limit).await?;
        match refresh {
            Some(Refresh::ByProcedure(object)) => drop(self.call_acs("refresh", &json!({"path": object})).await?),
            Some(Refresh::Queued(id)) => {
                let late = |_| failed("The ACS did not read the device's tree when it informed.");
                tokio::time::timeout(limit, self.at_acs("refresh").await?.await_tasks(&[id])).await.map_err(late)??;
            }
            None => return Ok(()),
        }
        Ok(self.lab.cpe()?.settle(limit).await?)
    }

    async fn at_acs(&mut self, action: &str) -> Judged<&mut AcsDevice> {
        if let Some(device) = self.lab.at_acs.take() {
            return Ok(self.lab.at_acs.insert(device));
        }
        let lacking = || {
            let fix = format!("Set `acs.nbi_url` in the environment, or add _procedures/acs_{action}.yaml.");
            Judgement::blocked(format!("Casebook has no way to give the ACS a task. {fix}"))
        };
        let url = self.acs_url(&self.targets.acs.nbi_url)?.ok_or_else(lacking)?;
        let acs = GenieAcs::new(url, self.acs_setting(&self.targets.acs.nbi_key)?)?;
        let (serial, identity) = (self.serial()?, self.lab.cpe.as_ref().map(|cpe| cpe.identity()));
        let device = acs.device(&serial, identity.as_ref().map(|[oui, class, _]| [oui.as_str(), class])).await?;
        Ok(self.lab.at_acs.insert(device))
    }

    /// Tells whether the procedure verifies its own work, and the `value` that it returned.
    async fn call_acs(&mut self, action: &str, given: &Json) -> Judged<(bool, Option<Node>)> {
        let mut given = Node::from_json(given);
        given.set("serial", Node::text(self.serial()?));
        let routine = self.library.routine(&format!("acs_{action}")).map_err(super::super::calls::refused)?;
        let (judgement, returned) = self.call_with(routine, &given).await?;
        let value = returned.into_iter().find(|(name, _)| *name == "value").map(|(_, value)| value);
        if judgement.outcome.is_pass() { Ok((routine.procedure.verifies, value)) } else { Err(judgement) }
    }
}

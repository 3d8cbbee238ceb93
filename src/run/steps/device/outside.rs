//! Drives an outside emulator through its MCP server.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::failed;
use crate::case::Node;
use crate::case::catalogue::device::{Tool, paths_in};
use crate::probe::mcp::Server;
use crate::run::steps::{Judged, Judgement, Performer};

impl Performer<'_> {
    /// `None` for a case that has the built-in device, or none.
    pub(super) fn outside_emulator(&self) -> Judged<Option<Server>> {
        let Some(plan) = self.lab.plan else { return Ok(None) };
        let name = plan.emulator_name();
        match self.targets.emulators.iter().find(|(own, _)| own.eq_ignore_ascii_case(&name)) {
            Some((_, target)) => {
                self.targets.mcp_server(target, &self.engine.settings.secrets).map(Some).map_err(Judgement::blocked)
            }
            None if plan.setup.is_cwmp() => Ok(None),
            None => Err(Judgement::blocked(format!(
                "Nothing emulates this protocol. Set `emulators.{name}` in the environment."
            ))),
        }
    }

    pub(super) async fn drive_outside(
        &mut self,
        server: &Server,
        tool: &str,
        params: &Node,
        limit: Duration,
    ) -> Judged {
        let mut arguments = if params.is_map() { params.to_json() } else { json!({}) };
        let plan = self.lab.plan.filter(|_| tool == Tool::FactoryReset.as_str());
        if tool == Tool::SetParameters.as_str() {
            let texts: BTreeMap<_, _> = paths_in(params).into_iter().map(|(path, it)| (path, it.inline())).collect();
            arguments = json!({"parameters": texts});
        }
        if let Some(plan) = plan {
            let prefix = format!("{}_", plan.emulator_name());
            let settings =
                self.targets.variables_from(&prefix, &self.engine.settings.secrets).map_err(Judgement::blocked)?;
            settings.iter().for_each(|(name, value)| self.hide_under(name, &Node::text(value)));
            arguments["protocol"] = plan.setup.protocol.unwrap_or("TR-181").into();
            arguments["periodic_inform"] = plan.informs_periodically().into();
            arguments["settings"] = json!(settings);
        }
        let (mut answer, data) = self.call_outside(server, tool, arguments, limit).await?;
        if tool == Tool::RunDiagnostic.as_str() {
            let intended = params.get("results").and_then(|it| it.text_at("DiagnosticsState")).unwrap_or("Complete");
            if let Some(ended) = data["DiagnosticsState"].as_str().filter(|ended| *ended != intended) {
                return Err(failed(format!("The diagnostic ended as {ended}, not as {intended}.")));
            }
        }
        if let Some((name, tree)) = plan.and_then(|plan| plan.tree_name.as_ref().zip(plan.tree.as_ref())) {
            answer =
                self.call_outside(server, "upload_tree", json!({"name": name, "xml": tree.to_xml()}), limit).await?.0;
        }
        Ok(Judgement { answer: Some(answer).filter(|text| !text.trim().is_empty()), ..Judgement::passed() })
    }

    pub(super) async fn read_outside(
        &self,
        server: &Server,
        path: &str,
        limit: Duration,
    ) -> Judged<BTreeMap<String, String>> {
        let data = self.call_outside(server, "get_parameters", json!({"paths": [path]}), limit).await?.1;
        let values = Node::from_json(data.get("parameters").unwrap_or(&data));
        if !values.is_map() {
            return Err(Judgement::blocked("The emulator's `get_parameters` did not answer with paths and values."));
        }
        Ok(values.entries().iter().map(|(path, value)| (path.clone(), value.inline())).collect())
    }

    /// Some tools report a failure in an answer that is not marked as one.
    async fn call_outside(
        &self,
        server: &Server,
        tool: &str,
        mut arguments: Json,
        limit: Duration,
    ) -> Judged<(String, Json)> {
        arguments["device_serial"] = self.serial()?.into();
        let answer = server.call(tool, arguments, limit).await?;
        let data = answer.data.unwrap_or_default();
        if data["success"] == false || data["ok"] == false || data["error"].as_str().is_some_and(|it| !it.is_empty()) {
            return Err(Judgement { answer: Some(answer.text), ..failed(format!("The emulator's `{tool}` failed.")) });
        }
        Ok((answer.text, data))
    }
}

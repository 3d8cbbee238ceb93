//! `emulator_action` on the built-in device.

use std::time::Duration;

use super::acs::Order;
use super::{Values, done, failed};
use crate::case::catalogue::device::{Diagnostic, Tool, object_in, paths_in};
use crate::case::{Command, Node};
use crate::device::{self, Cpe, Login, Request, Settings, Tree, tree};
use crate::run::steps::{Judged, Judgement, Performer};

impl Performer<'_> {
    pub(super) async fn emulator_action(&mut self, command: &Command, limit: Duration) -> Judged {
        let (name, params) = (command.target.trim(), command.data("params"));
        self.hide_under("params", params);
        if let Some(server) = self.outside_emulator()? {
            return self.drive_outside(&server, name, params, limit).await;
        }
        let tool: Tool = name.parse().map_err(|fault| Judgement::blocked(format!("The tool {fault}.")))?;
        if tool == Tool::FactoryReset && self.lab.cpe.is_none() {
            return self.switch_on(limit).await;
        }
        let cpe = self.lab.cpe()?;
        match tool {
            Tool::SetParameters => return self.set_parameters(self.lab.values(paths_in(params))),
            Tool::InvokeEvent => return self.invoke_event(params, limit).await,
            Tool::RunDiagnostic => return self.run_diagnostic(params, limit).await,
            Tool::AddObject | Tool::DeleteObject | Tool::LimitInstances => return self.change_rows(tool, params),
            Tool::GoOffline => {
                cpe.set_online(false);
                return done("");
            }
            Tool::GoOnline => cpe.set_online(true),
            Tool::Reboot => cpe.reboot(),
            Tool::FactoryReset => cpe.factory_reset(),
        }
        cpe.settle(limit).await?;
        self.lab.is_reshaped |= tool == Tool::FactoryReset;
        done("")
    }

    async fn switch_on(&mut self, limit: Duration) -> Judged {
        let acs = &self.targets.acs;
        let Some(tree) = self.lab.plan.and_then(|plan| plan.tree.clone()) else { return self.lab.cpe().and(done("")) };
        let lacking =
            || Judgement::blocked("The device has no ACS to report to. Set `acs.cwmp_url` in the environment.");
        let login = |[username, password]: &[Option<String>; 2]| -> Judged<Option<Login>> {
            let (username, password) = (self.acs_setting(username)?, self.acs_setting(password)?);
            let is_given = username.is_some() || password.is_some();
            Ok(is_given
                .then(|| Login { username: username.unwrap_or_default(), password: password.unwrap_or_default() }))
        };
        let usual = Settings::new(self.acs_url(&acs.cwmp_url)?.ok_or_else(lacking)?, &self.serial()?, tree);
        let mut settings = Settings {
            version: acs.cwmp_version.as_deref().and_then(|it| it.parse().ok()).unwrap_or(usual.version),
            login: login(&acs.login)?,
            connection_request_login: login(&acs.connection_request_login)?,
            listen: acs.listen,
            public_url: self.acs_url(&acs.public_url)?,
            informs_periodically: self.lab.plan.is_some_and(|plan| plan.informs_periodically()),
            keeps_requests: true,
            ..usual
        };
        settings.guard = self.engine.guard().await;
        let cpe = self.lab.cpe.insert(Cpe::start(settings).await?);
        self.lab.is_reshaped = true;
        cpe.settle(limit).await?;
        done(format!("{} has registered.", self.serial()?))
    }

    fn set_parameters(&mut self, values: Values) -> Judged {
        let cpe = self.lab.cpe()?;
        if values.is_empty() {
            return Err(Judgement::blocked("`params` has no paths to set."));
        }
        let adds_rows = cpe.read(|tree| values.iter().any(|(path, _)| tree.get(path).is_none()));
        cpe.set(&values)?;
        self.lab.is_reshaped |= adds_rows;
        done("")
    }

    fn change_rows(&mut self, tool: Tool, params: &Node) -> Judged {
        let (path, values) = object_in(params).ok_or_else(|| Judgement::blocked("`params` needs a `path`."))?;
        self.lab.is_reshaped = true;
        let (path, cpe) = (self.lab.rooted(&path), self.lab.cpe()?);
        match tool {
            Tool::AddObject => {
                let row = format!("{}{}.", tree::object(&path), cpe.edit(|tree| tree.add_instance(&path))?);
                cpe.set(&values.iter().map(|(name, it)| (format!("{row}{name}"), it.inline())).collect::<Vec<_>>())?;
                done(format!("Added {row}"))
            }
            Tool::DeleteObject => Ok(cpe.edit(|tree| tree.delete_object(&path)).map(|()| Judgement::passed())?),
            _ => {
                let most = params.text_at("count").and_then(|count| count.trim().parse().ok());
                let most = most.ok_or_else(|| Judgement::blocked("`params` needs a `count`, a whole number."))?;
                let left = cpe.edit(|tree| tree.limit_instances(&path, most))?;
                done(if left < most { format!("{path} has only {left} rows.") } else { String::new() })
            }
        }
    }

    async fn invoke_event(&mut self, params: &Node, limit: Duration) -> Judged {
        let names = ["event", "events", "event_code"].iter().flat_map(|key| params.names_at(key));
        let events = names.filter(|name| !name.eq_ignore_ascii_case("inform")).map(|name| {
            device::event_named(&name).ok_or_else(|| Judgement::blocked(format!("CWMP has no event `{name}`.")))
        });
        let events = events.collect::<Judged<Vec<_>>>()?;
        // The task rides in the session that the Inform opens, so the ACS need not be able to call the device.
        let is_stale = std::mem::take(&mut self.lab.is_reshaped);
        let root = self.lab.rooted("");
        let refresh = if is_stale { self.queue_refresh(&root).await? } else { self.queue_reading().await? };
        self.lab.cpe()?.inform(&events);
        self.await_refresh(refresh, limit).await?;
        done("")
    }

    /// The ACS asks for it if it has an API, so that the portal knows of the request.
    async fn run_diagnostic(&mut self, params: &Node, limit: Duration) -> Judged {
        let diagnostic = Diagnostic::named(params.text_at("diagnostic").unwrap_or_default());
        let diagnostic = diagnostic.map_err(|fault| Judgement::blocked(format!("The diagnostic {fault}.")))?;
        let results = params.get("results").map(Node::entries).unwrap_or_default();
        let cpe = self.lab.cpe()?;
        cpe.give_results(diagnostic, results.iter().map(|(name, it)| (name.clone(), it.inline())).collect())?;
        let request = cpe.read(|tree| tree.diagnostic_request(diagnostic, params.text_at("host")))?;
        let (object, before) = (cpe.read(|tree| tree.diagnostic(diagnostic))?, cpe.request_count());
        let state = format!("{object}DiagnosticsState");
        if self.has_acs_for("spv") {
            self.order(&Order::Set(request), &Node::default(), limit).await?;
            let is_start =
                |it: &Request| it.method == "SetParameterValues" && it.arguments.iter().any(|it| it.0 == state);
            if !self.lab.cpe()?.wait_for(before, limit, |_: &Tree, requests| requests.iter().any(is_start)).await {
                return Err(failed(format!("The ACS never asked the device for the {diagnostic}.")));
            }
            if let Some(fault) = self.lab.cpe()?.requests(before).into_iter().rfind(is_start).and_then(|it| it.fault) {
                return Err(failed(format!("The device refused the {diagnostic}: {fault}.")));
            }
        } else {
            cpe.set(&request)?;
        }
        self.lab.cpe()?.settle(limit).await?;
        if let Some(refresh) = self.queue_refresh(&object).await? {
            self.lab.cpe()?.inform(&[]);
            self.await_refresh(Some(refresh), limit).await?;
        }
        let ended = self.lab.cpe()?.read(|tree| tree.get(&state).map(|it| it.value.to_owned())).unwrap_or_default();
        match self.lab.cpe()?.intended_end(diagnostic) {
            intended if intended == ended => done(format!("The {diagnostic} ended as {ended}.")),
            intended => Err(failed(format!("The {diagnostic} ended as {ended}, not as {intended}."))),
        }
    }
}

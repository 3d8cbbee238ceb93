//! `param_gpv` and `spa_task_verify`.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::{done, failed};
use crate::browser::Mismatch;
use crate::case::{Command, Comparison, Found, Node, Test, Value, scalars};
use crate::device::{Kind, Request, tree};
use crate::run::steps::{Judged, Judgement, Performer};
use crate::run::{Check, Outcome};

const PAUSE: Duration = Duration::from_millis(250);

impl Performer<'_> {
    /// Reads the parameter again until it is as expected, or `patience` has passed.
    pub(super) async fn check_parameter(&mut self, command: &Command, patience: Duration, limit: Duration) -> Judged {
        let (paths, end) = ([self.lab.rooted(&command.target)], Instant::now() + patience);
        let mut absent = Node::empty_map();
        absent.set(Test::Exists.as_str(), Node::text("false"));
        let expected = match scalars::flag(command.text("exists")) {
            Some(false) => Some(&absent),
            _ => command.fields.get("value").filter(|value| !matches!(value.value, Value::Empty)),
        };
        let asks_acs = match command.text("from").trim().to_lowercase().as_str() {
            _ if self.lab.plan.is_none() => true,
            "" => self.has_acs_for("gpv_direct") && self.lab.cpe.is_some() && !tree::is_secret(&paths[0]),
            from => from == "acs",
        };
        loop {
            let found = match self.outside_emulator()? {
                _ if asks_acs => self.read_through_acs(&paths, limit).await?,
                Some(server) => self.read_outside(&server, &paths[0], limit).await?,
                None => self.read_device(&paths)?,
            };
            let mut judgement = Judgement::of_checks(vec![self.check_value(&paths[0], expected, &found)]);
            if asks_acs {
                doubt_withheld(&paths[0], expected, &found, &mut judgement);
            }
            if judgement.outcome != Outcome::Failed || Instant::now() + PAUSE >= end {
                return Ok(judgement);
            }
            sleep(PAUSE).await;
        }
    }

    pub(super) fn read_device(&self, paths: &[String]) -> Judged<BTreeMap<String, String>> {
        Ok(self.lab.cpe()?.read(|tree| {
            let found = paths.iter().filter_map(|path| tree.get(path).or(tree.get(&tree::object(path))));
            found.map(|it| (it.path.to_owned(), it.value.to_owned())).collect()
        }))
    }

    /// Without an expectation, the path only has to be there.
    pub(super) fn check_value(
        &mut self,
        path: &str,
        expected: Option<&Node>,
        found: &BTreeMap<String, String>,
    ) -> Check {
        let value = found.get(path).or(found.get(&tree::object(path)));
        let comparison = expected.map_or_else(|| Comparison(vec![(Test::Exists, Node::text("true"))]), Comparison::of);
        let found = value.map_or(Found::Nothing, |value| Found::One(Node::text(value)));
        let kind = self.lab.cpe.as_ref().and_then(|cpe| cpe.read(|tree| tree.get(path).map(|it| it.kind)));
        let passed = match value.zip(expected.and_then(Node::as_text)) {
            Some((value, expected)) => kind.unwrap_or_else(|| Kind::guessed_from(value)).same(value, expected),
            None => comparison.holds(&found),
        };
        let known_as = if tree::is_secret(path) { "password" } else { path };
        Check { name: path.to_owned(), ..self.check(known_as, passed, &comparison, &found) }
    }

    /// Looks at what the device itself has been asked since its setup, or since the same check last passed.
    pub(super) async fn check_request(&mut self, command: &Command, limit: Duration) -> Judged {
        let name = command.optional("task_name").unwrap_or("Set parameter attributes");
        let value = command.optional("task_value").or(command.optional("value")).unwrap_or_default().trim();
        let path = command.optional("parameter").map(|path| self.lab.rooted(path));
        let method = name.replace([' ', '_'], "").to_lowercase();
        let is_about = |(own, set): &(String, String)| {
            let covers = |path: &String| {
                own == path || own.ends_with('.') && path.starts_with(own) || own.starts_with(&tree::object(path))
            };
            let has_value = if method == "setparameterattributes" {
                format!(" {} ", set.replace(',', " ")).to_lowercase().contains(&format!(" {} ", value.to_lowercase()))
            } else {
                set == value || Kind::guessed_from(set) == Kind::Boolean && Kind::Boolean.same(set, value)
            };
            path.as_ref().is_none_or(covers) && (value.is_empty() || has_value || own == value)
        };
        let is_it = |request: &Request| {
            request.method.eq_ignore_ascii_case(&method)
                && (value.is_empty() && path.is_none() || request.arguments.iter().any(is_about))
        };
        let question = (method.clone(), value.to_lowercase(), path.clone());
        let skipped = self.lab.answered.get(&question).copied().unwrap_or(self.lab.setup_requests);
        let cpe = self.lab.cpe()?;
        // A task that the portal only queued comes with the next Inform.
        if !cpe.requests(skipped).iter().any(is_it) {
            cpe.inform(&[]);
            cpe.settle(self.session_limit()).await?;
            cpe.wait_for(skipped, limit, |_, requests| requests.iter().any(is_it)).await;
        }
        let requests = cpe.requests(skipped);
        match requests.iter().rfind(|request| is_it(request)).map(|request| &request.fault) {
            Some(None) => {
                self.lab.answered.insert(question, skipped + requests.len());
                done("")
            }
            Some(Some(fault)) => Err(failed(format!("The task came, but the device refused it: {fault}."))),
            None => {
                let mut found: Vec<String> =
                    requests.iter().filter(|it| !it.method.starts_with("Get")).map(describe).collect();
                found.dedup();
                let found = if found.is_empty() { "no task that changes it".to_owned() } else { found.join("; ") };
                let expected = format!("{name} {value} {}", path.unwrap_or_default()).trim().to_owned();
                let mismatch = Some(Mismatch { expected, found, ..Mismatch::default() }.into());
                Err(Judgement { mismatch, ..failed("The ACS sent the device no such task.") })
            }
        }
    }
}

/// A device tells the ACS that each password is empty, so such a reading proves no more than that.
pub(super) fn doubt_withheld(
    path: &str,
    expected: Option<&Node>,
    found: &BTreeMap<String, String>,
    judgement: &mut Judgement,
) {
    let tests_content = |it: &Node| it.entries().iter().any(|(test, _)| test != Test::Exists.as_str());
    let is_withheld = tree::is_secret(path) && found.get(path).is_some_and(String::is_empty);
    if is_withheld && expected.is_some_and(tests_content) && judgement.outcome.is_pass() {
        judgement.add(Judgement::new(Outcome::Inconclusive, format!("The device does not tell the ACS its {path}.")));
    }
}

fn describe(Request { method, arguments, .. }: &Request) -> String {
    let one = |(path, set): &(String, String)| format!(" {path} {}", if tree::is_secret(path) { "" } else { set });
    arguments.iter().take(5).map(one).fold(method.clone(), |all, it| all + it.trim_end())
}

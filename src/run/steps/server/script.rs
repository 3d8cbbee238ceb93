//! The `script` step.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::browser::Done;
use crate::case::{Command, Node, Severity, scalars};
use crate::probe::json;
use crate::probe::script::{self, Answer, Call};
use crate::project::Program;
use crate::run::steps::calls::refused;
use crate::run::steps::{Judged, Judgement, Performer};
use crate::run::{Check, Observation, Observer};

impl Performer<'_> {
    pub(super) async fn script(&mut self, written: &Command, command: &Command, timeout: Duration) -> Judged {
        let program = self.library.program(&command.target).map_err(refused)?;
        let arguments = Some(command.data("with").clone()).filter(|it| !it.is_absent()).unwrap_or_else(Node::empty_map);
        let answer = match program.is_for_page() {
            true => self.run_in_page(&program, &arguments, timeout).await,
            false => self.run_on_server(program, &arguments, timeout).await,
        };
        let answer = answer.map_err(|end| Judgement { message: self.foreign(&end.message), ..end })?;

        for (name, value) in answer.values {
            if !scalars::is_name(&name) {
                let fault = format!("The script gave a value called `{name}`. Use letters, digits and `_`.");
                return Err(Judgement::blocked(fault));
            }
            self.remember(&name, value);
        }
        let mut checks = Vec::new();
        for script::Check { name, passed, expected, found } in answer.checks {
            let [expected, found] = [expected, found].map(|json| json.as_ref().map(Node::from_json));
            expected.iter().chain(&found).for_each(|value| self.hide_under(&name, value));
            let [expected, found] = [expected, found].map(|node| node.map(|node| self.foreign(&node.inline())));
            checks.push(Check { name, passed, expected, found });
        }
        let observations: Vec<_> = checks.iter().map(|check| self.observed(written, command, check)).collect();
        let excuses: Vec<_> = observations.iter().map(|observation| self.excuse(observation)).collect();
        let heeded = checks.iter().zip(&excuses).filter(|(_, excuse)| excuse.is_none()).map(|(check, _)| check.clone());
        let mut judgement = Judgement::of_checks(heeded.collect());
        excuses.into_iter().flatten().for_each(|excuse| judgement.add(excuse));
        judgement.inspected.observations = observations;
        Ok(Judgement { checks, ..judgement })
    }

    async fn run_on_server(&mut self, program: Arc<Program>, arguments: &Node, timeout: Duration) -> Judged<Answer> {
        let mut variables = vec![("CASEBOOK_ENVIRONMENT", self.targets.environment.clone())];
        if self.variables.has_value("base_url") {
            variables.push(("CASEBOOK_BASE_URL", self.expand("${base_url}")?));
        }
        let runnable = tokio::task::spawn_blocking(move || program.runnable()).await.map_err(Judgement::blocked)?;
        let (program, _copy) =
            runnable.map_err(|error| Judgement::blocked(format!("The script could not be started: {error}.")))?;
        let call = Call { program: &program, folder: self.library.project().root(), arguments, variables };
        Ok(script::run(call, timeout).await?)
    }

    async fn run_in_page(&mut self, program: &Program, arguments: &Node, timeout: Duration) -> Judged<Answer> {
        self.session().require_course()?;
        self.session().has_acted = true;
        let (page, returned) = (self.open_page().await?, OnceLock::new());
        let running = async {
            let json =
                page.run_function(&String::from_utf8_lossy(&program.bytes), &json::write(arguments), timeout).await?;
            returned.get_or_init(|| json);
            Ok(Done::default())
        };
        page.within_fence(running, timeout, false).await?;
        Ok(script::answer_in(&returned.into_inner().unwrap_or_default())?)
    }

    /// The arguments count as they are written, since a variable may have another value in each run.
    fn observed(&self, written: &Command, command: &Command, check: &Check) -> Observation {
        let parts = [("Expected", &check.expected), ("Found", &check.found)].into_iter().filter(|_| !check.passed);
        self.keyed(Observation {
            key: String::new(),
            checker: Observer::Script,
            name: command.target.trim().to_owned(),
            title: check.name.clone(),
            place: written.data("with").inline(),
            severity: Severity::Error,
            passed: check.passed,
            evidence: parts.filter_map(|(heading, text)| Some(format!("{heading}: {}", text.as_ref()?))).collect(),
            caveats: Vec::new(),
        })
    }
}

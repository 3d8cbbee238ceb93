//! The `script` step.

use std::time::Duration;

use crate::case::{Command, Node, scalars};
use crate::probe::script::{self, Call};
use crate::run::Check;
use crate::run::steps::{Judged, Judgement, Performer};

impl Performer<'_> {
    pub(super) async fn script(&mut self, command: &Command, timeout: Duration) -> Judged {
        let program = self.library.project().script(command.target.trim());
        let program = program.map_err(|problem| Judgement::blocked(format!("Here {problem}; {}.", problem.fix)))?;
        let mut variables = vec![("CASEBOOK_ENVIRONMENT", self.targets.environment.clone())];
        if self.variables.has_value("base_url") {
            variables.push(("CASEBOOK_BASE_URL", self.expand("${base_url}")?));
        }
        let arguments = Some(command.data("with").clone()).filter(|it| !it.is_absent()).unwrap_or_else(Node::empty_map);
        let call = Call { program: &program, folder: self.library.project().root(), arguments: &arguments, variables };
        let answer = script::run(call, timeout).await.map_err(Judgement::from);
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
        Ok(Judgement { checks: checks.clone(), ..Judgement::of_checks(checks) })
    }
}

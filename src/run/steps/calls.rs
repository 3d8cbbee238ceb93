//! Runs procedures, and later their `undo`.

use std::collections::BTreeMap;

use super::{Context, Judged, Judgement, Performer, on_heap};
use crate::case::catalogue::Op;
use crate::case::{Command, DEFAULT_TIMEOUT, Key, Node, ParameterKind};
use crate::project::PROCEDURES_FOLDER;
use crate::run::library::Routine;
use crate::run::task::Task;
use crate::run::variables::Variables;

/// Kept outside the futures that make the calls, since a cancel drops those.
#[derive(Default)]
pub(super) struct Calls<'a> {
    /// The index of the case's item that is running.
    pub item: usize,
    /// The calls under way, each with its caller's variables.
    under_way: Vec<Call<'a>>,
    /// Those that have ended and have `undo` steps, each with its own variables.
    to_undo: Vec<Call<'a>>,
}

/// How a call ended, and the values of its `returns`.
type Returned<'a> = (Judgement, Vec<(&'a str, Node)>);

struct Call<'a> {
    item: usize,
    routine: &'a Routine,
    user: String,
    variables: Variables,
}

impl Calls<'_> {
    pub fn is_keeping_login(&self) -> bool {
        self.under_way.iter().any(|call| call.routine.procedure.keep_login.is_some())
    }
}

pub(super) fn refused(problem: crate::case::Problem) -> Judgement {
    Judgement::blocked(format!("Here {problem}; {}.", problem.fix))
}

impl<'a> Performer<'a> {
    pub(super) async fn call(&mut self, command: &'a Command, context: &Context<'a>) -> Judged {
        let Some(routine) = self.library.callee(command).map_err(refused)? else {
            let name = command.verb.name;
            return Err(Judgement::blocked(format!(
                "Casebook cannot run `{name}`. Add {PROCEDURES_FOLDER}/{name}.yaml."
            )));
        };
        let arguments = self.arguments(routine, routine.arguments(command).map_err(refused)?)?;
        let long_form = Some(command.verb.name).filter(|_| command.verb.op == Op::LongForm);
        // An open dropdown would cover what another action is to click.
        if long_form.is_some_and(|name| name != "select_option")
            && !routine.procedure.verifies
            && std::mem::take(&mut self.session().has_open_dropdown)
        {
            on_heap(|| self.press_escape()).await?;
        }
        let (judgement, returned) = self.enter(routine, &arguments, context).await;
        if long_form == Some("expand_dropdown") {
            self.session().has_open_dropdown = judgement.outcome.is_pass();
        }
        let renamed = command.data("remember").entries();
        for (name, value) in returned {
            let mut names = renamed.iter().filter(|(_, theirs)| theirs.inline().trim() == name).peekable();
            match names.peek() {
                Some(_) => names.for_each(|(mine, _)| self.remember(mine, value.clone())),
                None => self.remember(name, value),
            }
        }
        Ok(judgement)
    }

    async fn press_escape(&mut self) -> Judged<()> {
        self.open_page().await?.press(&Key::ESCAPE, DEFAULT_TIMEOUT).await?;
        Ok(())
    }

    /// For a procedure that stands in for Casebook's own work. It gets those of `given` that it declares.
    pub(super) async fn call_with(&mut self, routine: &'a Routine, given: &Node) -> Judged<Returned<'a>> {
        if self.calls.under_way.iter().any(|call| std::ptr::eq(call.routine, routine)) {
            return Err(Judgement::blocked(format!(
                "The procedure `{}` leads back to itself.",
                routine.procedure.name
            )));
        }
        let mut arguments = Vec::new();
        for parameter in &routine.procedure.parameters {
            let name = parameter.name.as_str();
            arguments.push(match (given.get(name), &parameter.default) {
                (Some(value), _) => (name, value.clone()),
                (None, Some(default)) => (name, self.argument(routine, name, default)?),
                (None, None) => {
                    return Err(Judgement::blocked(format!("`{name}` in {} needs a default.", routine.file)));
                }
            });
        }
        Ok(self.enter(routine, &arguments, &Context::default()).await)
    }

    async fn enter(
        &mut self,
        routine: &'a Routine,
        arguments: &[(&'a str, Node)],
        context: &Context<'a>,
    ) -> Returned<'a> {
        let (item, user) = (self.calls.item, self.user.clone());
        self.calls.under_way.push(Call { item, routine, user, variables: self.variables.clone() });
        self.variables.shadow(&routine.locals);
        arguments.iter().for_each(|(name, value)| self.remember(name, value.clone()));
        let judgement = match routine.procedure.keep_login {
            Some(lifetime) => {
                on_heap(|| self.keeping_login(routine, arguments, lifetime, context)).await.unwrap_or_else(|it| it)
            }
            None => self.steps_of(routine, &routine.steps, context).await,
        };
        let returned = self.returned_by(routine);
        self.leave_call();
        (judgement, returned)
    }

    /// A default sees the caller's variables and the other arguments, but not itself.
    fn arguments(&mut self, routine: &Routine, written: BTreeMap<&'a str, Node>) -> Judged<Vec<(&'a str, Node)>> {
        let is_default = |(name, node): &(&str, Node)| {
            routine.procedure.parameter(name).is_some_and(|it| it.default.as_ref() == Some(node))
        };
        let (defaults, given): (Vec<_>, Vec<_>) = written.into_iter().partition(is_default);
        let mut arguments = Vec::new();
        for (name, written) in given {
            arguments.push((name, self.argument(routine, name, &written)?));
        }
        let callers = self.variables.clone();
        arguments.iter().for_each(|(name, value)| self.variables.remember(name, value.clone()));
        let defaults = defaults.into_iter().map(|(name, written)| {
            let value = self.argument(routine, name, &written);
            Ok((name, value.map_err(|lack| lack.at(|| format!("The step gives no `{name}`")))?))
        });
        let defaults: Judged<Vec<_>> = defaults.collect();
        self.variables = callers;
        arguments.extend(defaults?);
        Ok(arguments)
    }

    fn argument(&mut self, routine: &Routine, name: &str, written: &Node) -> Judged<Node> {
        let value = self.expand_node(written)?;
        let Some(parameter) = routine.procedure.parameter(name) else { return Ok(value) };
        if parameter.kind == ParameterKind::Secret {
            self.redactor.hide_typed(&value.inline());
        }
        match parameter.refusal_of(&value) {
            Some(kind) => Err(Judgement::blocked(format!("`{name}` must be {kind}, not “{}”.", value.inline()))),
            // The form gives a list as one item on each line.
            None => {
                Ok(match value.as_text().filter(|text| parameter.kind == ParameterKind::List && text.contains('\n')) {
                    Some(text) => {
                        Node::list(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(Node::text))
                    }
                    None => value,
                })
            }
        }
    }

    pub(super) async fn steps_of(&mut self, routine: &Routine, tasks: &'a [Task], context: &Context<'a>) -> Judgement {
        let name = &routine.procedure.name;
        let place = |at: usize| (tasks.len() > 1).then(|| format!("In `{name}`, line {}", tasks[at].step.line));
        self.tasks(tasks, context, &place).await
    }

    /// Those of its `returns` that the running procedure has a value for.
    pub(super) fn returned_by(&self, routine: &'a Routine) -> Vec<(&'a str, Node)> {
        let value =
            |name: &'a String| Some((name.as_str(), self.expand_node(&Node::text(format!("${{{name}}}"))).ok()?));
        routine.procedure.returns.iter().filter_map(value).collect()
    }

    /// Also a call that failed is undone, since it may have done a part of its work.
    fn leave_call(&mut self) {
        let Some(mut call) = self.calls.under_way.pop() else { return };
        std::mem::swap(&mut self.variables, &mut call.variables);
        if !call.routine.undo.is_empty() {
            self.calls.to_undo.push(call);
        }
    }

    /// Ends the calls that a cancel cut off.
    pub(super) fn leave_calls(&mut self) {
        while !self.calls.under_way.is_empty() {
            self.leave_call();
        }
    }

    /// Undoes what an item called, the latest first. `None` if there is nothing.
    pub(super) async fn undo(&mut self, item: usize) -> Option<Judgement> {
        let mut whole: Option<Judgement> = None;
        while let Some(at) = self.calls.to_undo.iter().rposition(|call| call.item == item) {
            let Call { routine, user, variables, .. } = self.calls.to_undo.remove(at);
            self.begin_cleanup();
            self.user = user;
            let outer = std::mem::replace(&mut self.variables, variables);
            let part = self.steps_of(routine, &routine.undo, &Context::default()).await;
            self.variables = outer;
            whole.get_or_insert_with(Judgement::nothing_done).add(part);
        }
        whole
    }
}

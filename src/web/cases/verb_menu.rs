//! The verbs and procedures that the form offers.

use std::sync::Arc;

use askama::Template;

use crate::app::form::StepForm;
use crate::case::Procedure;
use crate::case::catalogue::{self, GENERAL_ACTIONS, Group, MEASUREMENTS, Op, PORTAL_ACTIONS, PRECONDITIONS, Verb};
use crate::project::Procedures;

const DEVICE: &str = "Device";
const GROUPS: [&str; 5] = ["Act on the page", "Check the page", "Flow", "On the server", DEVICE];

#[derive(Template)]
#[template(path = "cases/verb_menu.html")]
pub struct VerbMenu<'a> {
    procedures: &'a Procedures,
    /// The portal library would only be in the way of a project that has no portal.
    offers_portal: bool,
}

fn portal_groups() -> impl Iterator<Item = &'static Group> {
    PORTAL_ACTIONS.iter().chain([&MEASUREMENTS])
}

impl<'a> VerbMenu<'a> {
    pub fn new(procedures: &'a Procedures, has_portal: bool, steps: &[StepForm]) -> Self {
        let is_of_portal = |verb: &Verb| {
            verb.group() == DEVICE || verb.op == Op::LongForm && portal_groups().any(|group| group.has(verb.name))
        };
        Self {
            procedures,
            offers_portal: has_portal || steps.iter().filter_map(StepForm::known_verb).any(is_of_portal),
        }
    }

    fn groups(&self) -> Vec<(&'static str, Vec<&'static Verb>)> {
        let offered = |title| catalogue::verbs().filter(move |it| it.group() == title);
        let long_form = GENERAL_ACTIONS.iter().chain(portal_groups().filter(|_| self.offers_portal));
        (GROUPS
            .into_iter()
            .filter(|title| self.offers_portal || *title != DEVICE)
            .map(|title| (title, offered(title).collect())))
        .chain(long_form.map(|group| (group.title, group.names().filter_map(catalogue::verb).collect())))
        .collect()
    }

    fn is_wide(&self, title: &str) -> bool {
        !GROUPS.contains(&title)
    }

    fn help(&self, verb: &Verb) -> &str {
        let procedure = (verb.op == Op::LongForm).then(|| self.procedures.valid(verb.name)).flatten();
        procedure.and_then(|it| it.title.as_deref()).unwrap_or(verb.help)
    }

    /// The project's own procedures, and the built-in ones that have no entry in the menu or suit any project.
    fn callable(&self) -> impl Iterator<Item = &Arc<Procedure>> {
        let groups = GENERAL_ACTIONS.iter().chain(PRECONDITIONS.iter().filter(|_| self.offers_portal));
        let mut names: Vec<&str> = self.procedures.own().map(|(name, _)| name).collect();
        for name in groups.flat_map(Group::names) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names.into_iter().filter_map(|name| self.procedures.valid(name))
    }
}

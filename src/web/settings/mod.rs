//! The Settings pages. Each extends `settings/frame.html`, and names its tab in a constant `TAB`.

pub mod account;
pub mod audit;
pub mod connections;
pub mod environments;
pub mod git;
pub mod mail;
pub mod models;
pub mod project;
pub mod secrets;
pub mod testrail;
pub mod users;

use askama::Template;

use super::reply::{Done, Reply, see_other};
use super::visit::Visit;
use crate::app::{Reached, Role};

/// Each tab's route and label, and the least role that sees it.
const TABS: &[(&str, &str, Role)] = &[
    // One a line, in the order shown.
    ("/settings/account", "Account", Role::Viewer),
    ("/settings/users", "Users", Role::Admin),
    ("/settings/project", "Project", Role::Admin),
    ("/settings/environments", "Environments", Role::Admin),
    ("/settings/connections", "Connections", Role::Admin),
    ("/settings/secrets", "Secrets", Role::Admin),
    ("/settings/mail", "Mail", Role::Admin),
    ("/settings/testrail", "TestRail", Role::Admin),
    ("/settings/models", "Models", Role::Admin),
    ("/settings/git", "Git", Role::Admin),
    ("/settings/audit", "Audit", Role::Admin),
];

pub fn tabs(visit: &Visit) -> impl Iterator<Item = (&'static str, &'static str)> {
    TABS.iter().filter(|(.., role)| visit.user().can(*role)).map(|(route, label, _)| (*route, *label))
}

pub async fn first_tab(visit: Visit) -> Reply {
    Ok(see_other(&visit.urls().to(tabs(&visit).next().map_or("/cases", |(route, _)| route))))
}

/// What a Test button found.
#[derive(Template)]
#[template(path = "settings/reach.html")]
struct Reach {
    reached: Vec<Reached>,
}

fn saved(message: &str) -> Reply {
    Done::saying(message).reply()
}

//! The Settings pages. Each extends `settings/frame.html`, and names its tab in a constant `TAB`.

pub mod git;

use super::reply::{Reply, see_other};
use super::visit::Visit;
use crate::app::Role;

/// Each tab's route and label, and the least role that sees it.
const TABS: &[(&str, &str, Role)] = &[
    // One a line, in the order shown.
    ("/settings/git", "Git", Role::Admin),
];

pub fn tabs(visit: &Visit) -> impl Iterator<Item = (&'static str, &'static str)> {
    TABS.iter().filter(|(.., role)| visit.user().can(*role)).map(|(route, label, _)| (*route, *label))
}

pub async fn first_tab(visit: Visit) -> Reply {
    Ok(see_other(&visit.urls().to(tabs(&visit).next().map_or("/cases", |(route, _)| route))))
}

//! The verbs that need no browser.

use super::{Field, Verb};

pub(super) static VERBS: &[Verb] = &[
    Verb::not_runnable("http", "Request").of(Field::target("Request", "A method and a path")),
    Verb::not_runnable("script", "Script").of(Field::target("Script", "A name under _scripts/")),
];

//! The names that only the long form has. Each is run by the procedure of that name.

use std::sync::LazyLock;

use super::{Family, Op, Verb};

/// Those that Casebook has a procedure for.
const BUILT_IN: &str = "login login_as sidebar tab sub_tab click_device click_button modify_and_save \
    settings_form_edit hover_button widget scroll_to_section press_escape check_row list_not_empty \
    domain_context_verify expand_dropdown select_option hover_in_dialog open_condition_dialog create_condition \
    save_condition";

pub(super) static VERBS: LazyLock<Vec<Verb>> = LazyLock::new(|| {
    let verb = |name| Verb::action(name, name, Op::LongForm, "Runs the procedure of this name.");
    let others = include_str!("long_form_verbs.txt").split_whitespace();
    (BUILT_IN.split_whitespace().map(verb))
        .chain(others.map(|name| Verb { family: Family::NotRunnable, ..verb(name) }))
        .collect()
});

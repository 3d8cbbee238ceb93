//! The reference page of the library says what its files say.

use std::collections::BTreeSet;

use casebook::case::Parameter;
use casebook::case::catalogue;
use casebook::project::{Procedures, Setting};

use super::{text_of, with_callees};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/portal-reference.md");

/// The settings and the glossaries' words that a text refers to.
fn settings_in(text: &str) -> BTreeSet<String> {
    let reference = regex::Regex::new(r"[{|]settings\.([^}|]+)").unwrap();
    reference.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn all_settings_in_use() -> BTreeSet<String> {
    Procedures::default().names().flat_map(|name| settings_in(&text_of(name))).collect()
}

fn codes<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}

fn row(cells: &[&str]) -> String {
    format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
}

fn described(Parameter { name, default, help, choices, .. }: &Parameter) -> String {
    let mut text = if default.is_some() { format!("`{name}`") } else { format!("**`{name}`**") };
    let default = default.as_ref().map(|it| it.inline()).filter(|it| !it.is_empty());
    text.extend(default.map(|default| format!(" = `{default}`")));
    let told = if choices.is_empty() { help.clone() } else { choices.join(", ") };
    text.extend((!told.is_empty()).then(|| format!(": {told}")));
    text
}

fn reference() -> String {
    let procedures = Procedures::default();
    let mut page = "# Portal library: reference\n\nMade from the library by `UPDATE_DOCS=1 cargo test --test it portal::manual`. \
        [The portal library](portal-library.md) says how to use it.\nParameters in bold are required, and `target` is a \
        step's `nav_target`. \"Needs\" lists the settings without a default that a procedure may ask for.\n"
        .to_owned();
    let preconditions = catalogue::PRECONDITIONS.iter().map(|group| ("Preconditions: ", group));
    for (kind, group) in preconditions.chain(catalogue::step_groups().map(|group| ("Steps: ", group))) {
        page += &format!(
            "\n## {kind}{}\n\n| Name | What it does | Parameters | Needs | Returns |\n|---|---|---|---|---|\n",
            group.title
        );
        for procedure in group.names().filter_map(|name| procedures.valid(name)) {
            let parameters: Vec<String> = procedure.parameters.iter().map(described).collect();
            let used = settings_in(&with_callees(&procedure.name).iter().map(|name| text_of(name)).collect::<String>());
            let needs = codes(used.iter().filter(|name| Setting::default_of(name).is_none()));
            let title = procedure.title.as_deref().unwrap_or_default();
            page +=
                &row(&[&codes([&procedure.name]), title, &parameters.join("<br>"), &needs, &codes(&procedure.returns)]);
        }
    }
    page += "\n## Settings\n\n| Setting | Meaning | Default |\n|---|---|---|\n";
    for Setting { name, help, default } in Setting::all() {
        let default = default.as_ref().map(|it| if it.is_empty() { "empty".to_owned() } else { codes([it]) });
        page += &row(&[&codes([name]), help, &default.unwrap_or_default()]);
    }
    let used = all_settings_in_use();
    let words = |glossary: &str| codes(used.iter().filter_map(|name| name.strip_prefix(glossary)));
    page + &format!(
        "\nWords that `labels` may replace: {}.\n\nNames that `fields` may replace: {}.\n",
        words("labels."),
        words("fields.")
    )
}

#[test]
fn the_reference_matches_the_library() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, reference()).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == reference(), "run this test again with UPDATE_DOCS=1");
}

#[test]
fn the_settings_that_are_listed_are_those_that_are_used() {
    let used: BTreeSet<String> = all_settings_in_use().into_iter().filter(|name| !name.contains('.')).collect();
    let listed: BTreeSet<String> = Setting::all().iter().map(|setting| setting.name.clone()).collect();
    assert_eq!(used.symmetric_difference(&listed).collect::<Vec<_>>(), Vec::<&String>::new());
}

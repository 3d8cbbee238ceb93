//! `docs/case-files.md` says what the catalogue says, and its examples are valid.

use casebook::case::catalogue::{COMMON_FIELDS, Family, VERBS};
use casebook::project::validate;

use crate::support::path;

const PAGE: &str = include_str!("../../docs/case-files.md");

#[test]
fn the_tables_match_the_catalogue() {
    let runnable = VERBS.iter().filter(|verb| verb.family != Family::NotRunnable);
    let verbs = runnable.map(|verb| {
        let needs: Vec<String> = verb.fields.iter().map(|field| format!("`{}`", field.key)).collect();
        let target = verb.target.as_ref().map_or("", |target| target.label);
        format!("| `{}` | {target} | {} | {} |\n", verb.name, needs.join(", "), verb.help).replace("  ", " ")
    });
    let fields = COMMON_FIELDS.iter().map(|field| format!("| `{}` | {} |\n", field.key, field.help));
    for rows in [verbs.collect::<String>(), fields.collect()] {
        assert!(PAGE.contains(&format!("---|\n{rows}\n")), "the page should have these rows:\n{rows}");
    }
}

#[test]
fn the_examples_are_valid() {
    let examples: Vec<&str> = PAGE.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    let [case, settings] = examples[..] else { panic!("the page has other examples than a case and settings") };
    assert_eq!(validate(&path("case.yaml"), case.as_bytes()), Ok(()));
    assert_eq!(validate(&path("casebook.yaml"), settings.as_bytes()), Ok(()));
}

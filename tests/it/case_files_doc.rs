//! The manual says what the catalogue says, and its examples are valid.

use casebook::case::catalogue::{self, COMMON_FIELDS, Field};
use casebook::project::validate;

use crate::support::path;

const PAGE: &str = include_str!("../../docs/case-files.md");
const VERBS_PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/verbs.md");

fn reference() -> String {
    let key = |field: &Field| {
        format!(
            "{}: {}",
            if field.is_required { format!("**`{}`**", field.key) } else { format!("`{}`", field.key) },
            field.help
        )
    };
    let verbs: Vec<_> = catalogue::verbs().filter(|verb| verb.has_short_form()).collect();
    let mut page = "# Verbs\n\nMade from the step catalogue by `UPDATE_DOCS=1 cargo test --test it case_files_doc`. Keys in bold are required.\n".to_owned();
    for group in ["Act on the page", "Check the page", "On the server", "Device", "Flow"] {
        page += &format!("\n## {group}\n\n| Verb | What it does | Its value | Other keys |\n|---|---|---|---|\n");
        for verb in verbs.iter().filter(|verb| verb.group() == group) {
            let keys = verb.fields.iter().map(key).collect::<Vec<_>>().join("<br>");
            let cells = [verb.help, verb.target.as_ref().map_or("`true`", |target| target.help), &keys];
            page += &format!("| `{}` | {} |\n", verb.name, cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
        }
    }
    page += "\n## Keys of any step\n\n| Key | Meaning |\n|---|---|\n";
    page + &COMMON_FIELDS.iter().map(|field| format!("| `{}` | {} |\n", field.key, field.help)).collect::<String>()
}

#[test]
fn the_list_of_verbs_matches_the_catalogue() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(VERBS_PAGE, reference()).unwrap();
    }
    assert!(std::fs::read_to_string(VERBS_PAGE).unwrap() == reference(), "run this test again with UPDATE_DOCS=1");
}

#[test]
fn the_examples_are_valid() {
    let examples: Vec<&str> = PAGE.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    let [case, settings] = examples[..] else { panic!("the page has other examples than a case and settings") };
    assert_eq!(validate(&path("case.yaml"), case.as_bytes()), Ok(()));
    assert_eq!(validate(&path("casebook.yaml"), settings.as_bytes()), Ok(()));
}

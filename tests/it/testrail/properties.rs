use casebook::author::testrail::{Prefer, join, validate};
use casebook::case::{Case, Node};
use casebook::formats::testrail::{Field, Source, SourceStep, plain};
use casebook::formats::yaml;
use casebook::run::Library;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn text() -> impl Strategy<Value = String> {
    let pieces = [
        "Click \"Save\"",
        "1. ",
        "- ",
        "\n",
        "\r\n",
        " ",
        "<p>",
        "</p>",
        "<li>",
        "<br>",
        "&amp;",
        "|||",
        "||",
        "${",
        "}",
        ": ",
        "#",
        "null",
        "5",
        "Größe",
        "\0",
        "![](index.php?/attachments/get/7)",
        "Expected: ",
        "**",
        "Then ",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..7).prop_map(|pieces| plain(&pieces.concat()))
}

fn source() -> impl Strategy<Value = Source> {
    let step = (text(), text()).prop_map(|(content, expected)| SourceStep { content, expected, ..Default::default() });
    let field = (prop::sample::select(vec!["preconds", "steps", "expected", "notes"]), text());
    let field = field.prop_map(|(name, text)| Field {
        name: format!("custom_{name}"),
        label: name.into(),
        text,
        is_prose: true,
    });
    (text(), prop::collection::vec(step, 0..4), prop::collection::vec(field, 0..3))
        .prop_map(|(title, steps, fields)| Source { id: 1, title, steps, fields, ..Source::default() })
}

fn written(source: &Source) -> (Node, String) {
    let case = source.to_case(&str::to_owned);
    let text = yaml::write(&case);
    (case, text)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_source_is_a_valid_case_that_reads_back_and_scores_100(source in source()) {
        let (case, text) = written(&source);
        let read = yaml::read_case(text.as_bytes()).unwrap();
        prop_assert_eq!(&read, &case);
        prop_assert!(Case::read(&read, "C1").is_ok(), "{}", text);
        prop_assert_eq!(validate(&read, &source, Some(&source), &Library::default()).score, 100, "{}", text);
    }

    #[test]
    fn a_change_on_one_side_alone_is_taken_whole(old in source(), new in source()) {
        let ((old, old_text), (new, new_text)) = (written(&old), written(&new));
        let read = |text: &str| yaml::read_case(text.as_bytes()).unwrap();
        let (reimported, conflicts) = join(&old, &new, &read(&old_text), Prefer::Casebook);
        prop_assert_eq!((&reimported, conflicts), (&new, vec![]));
        prop_assert_eq!(yaml::read_case(&yaml::edit(old_text.as_bytes(), &reimported).unwrap()).unwrap(), new.clone());
        prop_assert_eq!(join(&old, &old, &read(&new_text), Prefer::TestRail), (new, vec![]));
    }
}

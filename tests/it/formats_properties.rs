//! Any case comes back from any export, and no text makes a reader panic.

use casebook::case::{Node, settle_types};
use casebook::formats::{EXTENSIONS, ExportFormat, Exported, Format};
use proptest::prelude::*;
use serde_json::{Value, json};

const FORMATS: [(ExportFormat, Format); 3] =
    [(ExportFormat::Csv, Format::Csv), (ExportFormat::Xlsx, Format::Xlsx), (ExportFormat::Xml, Format::Xml)];

fn exported(cases: &[Value], format: ExportFormat) -> Vec<u8> {
    let case = |(json, at): (&Value, usize)| Exported { file: format!("{at}.yaml"), document: Node::from_json(json) };
    let mut bytes = Vec::new();
    format.write(&cases.iter().zip(0..).map(case).collect::<Vec<_>>(), &mut bytes).unwrap();
    bytes
}

fn imported(bytes: &[u8], format: Format) -> Vec<Value> {
    let mut cases = format.read(bytes, "cases").unwrap().cases;
    cases.sort_by(|a, b| a.origin.cmp(&b.origin));
    cases.iter().inspect(|found| assert_eq!(found.problems, [])).map(|found| found.document.to_json()).collect()
}

/// Made of what means something to one of the formats.
fn text() -> impl Strategy<Value = String> {
    let pieces = [
        "a",
        "Save",
        " ",
        "\n",
        "\r\n",
        "\t",
        ",",
        ";",
        "\"",
        "'",
        "=",
        "+",
        "-",
        "@",
        "1. ",
        "2. ",
        "- ",
        " | ",
        " > ",
        "\\n",
        "<p>",
        "</p>",
        "<br>",
        "&amp;",
        "]]>",
        "e\u{301}",
        "\u{a0}",
        "\0",
        "\u{ffff}",
        "😀",
        "007",
        "1.10",
        "Expected: ",
        "Step 1",
        "Title",
        "N/A",
        "Total",
        "_x000D_",
        "#",
        "**",
        "precondition",
        "ID",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..6).prop_map(|pieces| pieces.concat())
}

fn case() -> impl Strategy<Value = Value> {
    let word = || (text(), text()).prop_map(|(before, after)| format!("{before}x{after}"));
    let step = prop_oneof![
        (word(), text(), text())
            .prop_map(|(action, expected, data)| json!({"action": action, "expected": expected, "data": data})),
        (word(), word()).prop_map(|(action, expected)| json!({"action": action, "expected": expected})),
        (word(), text()).prop_map(|(label, value)| json!({"fill": label, "value": value, "timeout": "2s"})),
        word().prop_map(|expected| json!({"expected": expected})),
        word().prop_map(Value::from),
    ];
    let keys = [
        "section",
        "priority",
        "type",
        "tags",
        "reference",
        "description",
        "preconditions",
        "postconditions",
        "base_url",
        "own",
    ];
    let value = prop_oneof![text().prop_map(Value::from), prop::collection::vec(text(), 0..3).prop_map(Value::from)];
    let others = prop::collection::vec((prop::sample::select(keys.to_vec()), value), 0..5);
    (word(), word(), prop::collection::vec(step, 0..4), others).prop_map(|(id, title, steps, others)| {
        let mut case = json!({"id": id, "title": title, "steps": steps});
        others.into_iter().for_each(|(key, value)| case[key] = value);
        let mut document = Node::from_json(&case);
        settle_types(&mut document);
        document.to_json()
    })
}

#[test]
fn two_exported_cases_of_three_steps_are_two_cases_again() {
    let case =
        json!({"id": "same", "title": "Same", "steps": [{"action": "One"}, {"click": "Two"}, {"action": "Three"}]});
    for (export, format) in FORMATS {
        let cases = [case.clone(), case.clone()];
        assert_eq!(imported(&exported(&cases, export), format), cases);
    }
}

#[test]
fn a_title_that_looks_like_a_formula_stays_text() {
    let cases = ["=1+1", "+1", "-1", "@A1", "'=1"].map(|title| json!({"id": "F", "title": title, "steps": []}));
    let csv = exported(&cases, ExportFormat::Csv);
    let titles: Vec<String> =
        csv::Reader::from_reader(&csv[..]).records().map(|row| row.unwrap()[1].to_owned()).collect();
    assert_eq!(titles, ["'=1+1", "'+1", "'-1", "'@A1", "''=1"]);
    let mut workbook = zip::ZipArchive::new(std::io::Cursor::new(exported(&cases, ExportFormat::Xlsx))).unwrap();
    assert!(!std::io::read_to_string(workbook.by_name("xl/worksheets/sheet1.xml").unwrap()).unwrap().contains("<f>"));
    for (export, format) in FORMATS {
        assert_eq!(imported(&exported(&cases, export), format), cases);
    }
}

#[test]
fn a_cell_that_was_edited_after_the_export_wins() {
    let case = json!({"id": "A", "title": "A", "tags": "one", "steps": [{"click": "Old", "timeout": "2s"}, {"click": "Kept", "expected": "Old"}]});
    let csv = String::from_utf8(exported(&[case], ExportFormat::Csv)).unwrap();
    let edited = csv.replace(",one,", ",two,").replace("Click “Old”", "Click “New”").replace(",Old,", ",New,");
    let steps = json!([{"action": "Click “New”"}, {"click": "Kept", "expected": "New"}]);
    assert_eq!(
        imported(edited.as_bytes(), Format::Csv),
        [json!({"id": "A", "title": "A", "tags": ["two"], "steps": steps})]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::with_cases(80) })]

    #[test]
    fn an_export_imports_as_the_same_cases(cases in prop::collection::vec(case(), 1..4)) {
        for (export, format) in FORMATS {
            prop_assert_eq!(&imported(&exported(&cases, export), format), &cases, "{:?}", export);
        }
    }

    #[test]
    fn any_text_gives_cases_with_keys_of_their_own_or_a_fault(
        start in prop::sample::select(vec!["", "ID,Title,Step,Steps,Expected\n", "Steps (Step),Steps (Expected Result)\n", "# A\n## Steps\n", "Feature: A\nScenario: B\n"]),
        lines in prop::collection::vec(text(), 0..12),
    ) {
        for (_, format) in EXTENSIONS {
            match format.read(format!("{start}{}", lines.join("\n")).as_bytes(), "a") {
                Ok(file) => {
                    let keys: std::collections::HashSet<_> = file.cases.iter().map(|case| &case.key).collect();
                    prop_assert!(!keys.is_empty() && keys.len() == file.cases.len());
                }
                Err(unread) => prop_assert!(!unread.into_problem().fix.is_empty()),
            }
        }
    }
}

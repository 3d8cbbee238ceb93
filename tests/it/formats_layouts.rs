//! Layouts in which a step or a result is easily lost, so that a case would pass without it.

use std::io::{Cursor, Write};

use casebook::case::credentials::passwords;
use rust_xlsxwriter::{Format, Workbook};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::formats_read::{cases, fault, read};

fn steps(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Value> {
    cases(name, bytes).iter().map(|case| case["steps"].clone()).collect()
}

fn two_steps() -> Value {
    json!([{"action": "Click Add", "expected": "A form opens"}, {"action": "Click Save", "expected": "It is listed"}])
}

#[test]
fn each_step_keeps_its_result() {
    let zephyr = json!({"key": "P-1", "name": "Add", "testScript": {"steps": [
        {"index": 1, "description": "Click Save", "expectedResult": "It is listed"},
        {"index": 0, "description": "Click Add", "expectedResult": "A form opens"}]}});
    let nested = json!({"title": "Add", "steps": [{"action": "Click Add", "expected_result": "A form opens",
        "steps": [{"action": "Click Save", "assertions": ["It is listed"]}]}]});
    for (name, text) in [
        ("wide.csv", "Title,Step 1,Expected 1,Step 2,Expected 2\nAdd,Click Add,A form opens,Click Save,It is listed"),
        ("tall.csv", "ID,Title,Steps,\n,,Action,Exp. result\n1,Add,Click Add,A form opens\n,,Click Save,It is listed"),
        ("tabs.txt", "Title\tSteps\tShould see\nAdd\tClick Add\tA form opens\n\tClick Save\tIt is listed"),
        (
            "loose.md",
            "# P-1: Add\n1. Click Add\n\nExpected: A form opens\n\n2. Click Save\n\n## Checks\n- It is listed",
        ),
        ("zephyr.json", &zephyr.to_string()),
        ("nested.json", &nested.to_string()),
    ] {
        assert_eq!(steps(name, text), [two_steps()], "{name}");
    }
}

#[test]
fn a_merged_result_holds_for_each_case_after_its_last_step() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    let rows =
        [["Title", "Steps", "Expected"], ["Add", "Click Add", ""], ["", "Click Save", ""], ["Copy", "Click Copy", ""]];
    sheet.write_row_matrix(0, 0, rows).unwrap();
    sheet.merge_range(1, 0, 2, 0, "Add", &Format::new()).unwrap();
    sheet.merge_range(1, 2, 3, 2, "It is listed", &Format::new()).unwrap();
    assert_eq!(
        steps("merged.xlsx", book.save_to_buffer().unwrap()),
        [
            json!([{"action": "Click Add"}, {"action": "Click Save", "expected": "It is listed"}]),
            json!([{"action": "Click Copy", "expected": "It is listed"}])
        ]
    );
}

#[test]
fn shared_steps_stay_inside_the_case_that_uses_them() {
    let export = "ID,Work Item Type,Title,Test Step,Step Action,Step Expected\n7,Test Case,Add,,,
,,,1,Click Add,\n9,Shared Steps,Name the pot,2,,\n,,,3,Click Save,It is listed";
    let expected = json!([{"action": "Click Add"}, {"action": "Name the pot"}, two_steps()[1]]);
    assert_eq!(steps("azure.csv", export), [expected]);
}

#[test]
fn results_under_a_doubtful_name_are_read_or_reported() {
    let mixed = "Title,Action,Result\nAdd,Click Add,-\n,Click Name,ok\n,Click Save,It is listed";
    assert_eq!(steps("mixed.csv", mixed)[0][2], two_steps()[1]);
    let unknown = read("unknown.csv", "Title,Steps,Afterwards\nAdd,Click Save,It is listed").unwrap();
    assert!(unknown.notes[0].fault.contains("“Afterwards” is taken for it"), "{:?}", unknown.notes);
    assert_eq!(unknown.cases[0].document.to_json()["steps"][0], two_steps()[1]);
    assert!(read("notes.csv", "Title,Steps,Notes\nAdd,Click Save,Ask Ana about it").unwrap().notes.is_empty());
    assert!(read("owner.csv", "Title,Steps,Owner\nAdd,Click Save,Ana").unwrap().notes.is_empty());
}

#[test]
fn a_table_among_results_is_expected_and_so_is_what_follows() {
    let text = "# Add\n## Steps\n1. Click Save\n## Expected\n| Field | Value |\n|-|-|\n| Name | Fern |\n\nIt is listed";
    let expected = "| Field | Value |\n| Name | Fern |\nIt is listed";
    assert_eq!(steps("table.md", text), [json!([{"action": "Click Save", "expected": expected}])]);
}

#[test]
fn gherkin_loses_no_step_to_a_description_and_passes_no_empty_scenario() {
    let (line, told) = fault("a.feature", "Feature: Pots\nScenario: Add\n  given I click Add\n  Then it opens\n");
    assert_eq!((line, told.as_str()), (2, "“given I click Add” would be read as a description, and not run"));
    assert_eq!(steps("b.feature", "Feature: Pots\nBackground:\n  Given I click Add\nScenario: Later\n"), [json!([])]);
}

#[test]
fn a_password_in_test_data_or_a_step_s_table_is_found() {
    for (name, text) in [
        ("data.csv", "Title,Steps,Test data\nIn,Log in,user=ana;pwd=fern-42"),
        ("table.feature", "Feature: In\nScenario: In\n  When I log in:\n  | User | ana |\n  | Password | fern-42 |\n"),
    ] {
        assert_eq!(passwords(&read(name, text).unwrap().cases[0].document), ["fern-42"], "{name}");
    }
}

#[test]
fn a_formula_that_was_never_calculated_is_not_taken_for_an_empty_result() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_formula_result_default("");
    sheet.write_row_matrix(0, 0, [["Title", "Steps", "Expected"], ["Add", "Click Add", ""]]).unwrap();
    sheet.write_formula(1, 2, "=A2").unwrap();
    let calculated = book.save_to_buffer().unwrap();
    assert_eq!(steps("empty.xlsx", calculated.clone()), [json!([{"action": "Click Add"}])]);
    // Scripts write a formula's cell without a type.
    let (mut parts, mut copy) =
        (ZipArchive::new(Cursor::new(calculated)).unwrap(), ZipWriter::new(Cursor::new(Vec::new())));
    for at in 0..parts.len() {
        let part = parts.by_index(at).unwrap();
        copy.start_file(part.name().unwrap(), SimpleFileOptions::default()).unwrap();
        copy.write_all(std::io::read_to_string(part).unwrap().replace(" t=\"str\"", "").as_bytes()).unwrap();
    }
    let unread = casebook::formats::Format::Xlsx.read(copy.finish().unwrap().get_ref(), "a").unwrap_err();
    assert!(
        unread.into_problem().in_file("a.xlsx").starts_with("a.xlsx:2: in the sheet “Sheet1”, the formula in column 3")
    );
}

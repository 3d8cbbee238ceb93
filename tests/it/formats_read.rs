//! Each format as teams write it, and the same again as their programs save it.

use std::io::{Cursor, Write};

use casebook::formats::{CaseFile, Format, Unread};
use serde_json::{Value, json};

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<CaseFile, Unread> {
    let (stem, extension) = name.rsplit_once('.').unwrap();
    Format::of_extension(extension).unwrap().read(bytes.as_ref(), stem)
}

pub fn cases(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Value> {
    let file = read(name, bytes).unwrap();
    file.cases.iter().inspect(|found| drop(found.case("stem").unwrap())).map(|it| it.document.to_json()).collect()
}

pub fn fault(name: &str, bytes: impl AsRef<[u8]>) -> (u32, String) {
    let problem = match read(name, bytes) {
        Err(Unread::Invalid(problem)) => problem,
        other => other.unwrap().cases.iter().find_map(|found| found.case("stem").err()).unwrap().remove(0),
    };
    (problem.line, problem.fault)
}

/// What every sample below says.
fn pots() -> Vec<Value> {
    vec![
        json!({"id": "P-1", "title": "Add a café pot", "preconditions": ["The shed is open"], "steps": [
            {"action": "Click \"Add\", then wait", "expected": "A form opens"},
            {"action": "Click Save", "expected": "The pot is listed"}]}),
        json!({"id": "P-2", "title": "Remove it", "steps": [{"action": "Click Remove", "expected": "No pots"}]}),
    ]
}

const ROW_PER_STEP: &str = "ID,Title,Precondition,Step number,Action,Expected
P-1,Add a café pot,The shed is open,1,\"Click \"\"Add\"\", then wait\",A form opens
,,,2,Click Save,The pot is listed
P-2,Remove it,,1,Click Remove,No pots
";

const MARKDOWN: &str = "## P-1: Add a café pot
### Preconditions
- The shed is open
### Steps
1. Click \"Add\", then wait
   - Expected: A form opens
2. Click Save

**Expected result:** The pot is listed

## P-2 Remove it
| # | Action | Expected result |
|---|---|---|
| 1 | Click Remove | No pots |
";

#[test]
fn every_shape_gives_the_same_cases() {
    let row_per_case = "Pot tests;;\n;;\nTC ID;TEST CASE;PRE-CONDITIONS;TEST STEPS;EXPECTED RESULTS
P-1;Add a café pot;The shed is open;\"1. Click \"\"Add\"\", then wait\n2. Click Save\";1) A form opens | 2) The pot is listed
;;;;\nP-2;Remove it;N/A;Click Remove;No pots\n";
    let repeated = "Key\tSummary\tPrerequisites\tStep\tStep description\tExpected
P-1\tAdd a café pot\tThe shed is open\t1\tClick \"Add\", then wait\tA form opens
P-2\tRemove it\t\t1\tClick Remove\tNo pots
P-1\tAdd a café pot\tThe shed is open\t2\tClick Save\tThe pot is listed\n";
    let testrail = "ID,Title,Preconditions,Steps,Steps,Steps (Step),Steps (Expected Result)\r
P-1,Add a café pot,The shed is open,glued,,\"1. Click \"\"Add\"\", then wait\r\n2. Click Save\",\"1. A form opens\r\n2. The pot is listed\"\r
P-2,Remove it,,,,Click Remove,No pots\r\n";
    let text = "Test case ID: P-1\nTitle: Add a café pot\nPreconditions: The shed is open\nSteps:
  1. Click \"Add\", then wait\n  2. Click Save\nExpected results:\n  1. A form opens\n  2. The pot is listed\n
Test case ID: P-2\nTitle: Remove it\nStep 1: Click Remove\nExpected: No pots\n";
    let json = r#"{"testCases": [{"testCaseId": "P-1", "name": "Add a café pot", "precondition": "The shed is open", "steps": [
        {"step": 1, "description": "Click \"Add\", then wait", "expectedResult": "A form opens"},
        {"action": "Click Save", "expected": "The pot is listed"}]},
        {"id": "P-2", "title": "Remove it", "steps": ["Click Remove"], "expected_result": "No pots"}]}"#;
    let xml = "<suite><cases><case><id>P-1</id><title>Add a caf&#233; pot</title><custom><preconds>The shed is open</preconds>
        <steps_separated><step><index>1</index><content>Click &quot;Add&quot;, then wait</content><expected>A form opens</expected></step>
        <step><content><![CDATA[<p>Click Save</p>]]></content><expected>The pot is listed</expected></step></steps_separated></custom></case>
        <case><id>P-2</id><title>Remove it</title><custom><steps>Click Remove</steps><expected>No pots</expected></custom></case></cases></suite>";
    let short_row = ROW_PER_STEP.replace(",,,2", ",,2");
    let samples = [ROW_PER_STEP, &short_row, row_per_case, repeated, testrail].map(|text| ("a.csv", text));
    for (name, sample) in
        samples.into_iter().chain([("a.md", MARKDOWN), ("a.txt", text), ("a.json", json), ("a.xml", xml)])
    {
        let with_ends = |end| sample.replace("\r\n", "\n").replace('\n', end);
        let utf_16 = format!("\u{feff}{sample}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved: [Vec<u8>; 7] = [
            sample.into(),
            with_ends("\r\n").into(),
            with_ends("\r").into(),
            format!("\u{feff}{sample}\n\n").into(),
            sample.replace('é', "e\u{301}").replace("Remove it", "Remove\u{a0}it").into(),
            encoding_rs::WINDOWS_1252.encode(sample).0.into(),
            utf_16,
        ];
        for (way, bytes) in saved.iter().enumerate() {
            assert_eq!(cases(name, bytes), pots(), "way {way} of {sample}");
        }
    }
}

#[test]
fn steps_know_their_lines() {
    for (name, sample, lines) in [("a.csv", ROW_PER_STEP, [2, 3]), ("a.md", MARKDOWN, [5, 7])] {
        let file = read(name, sample.replace('\n', "\r\n")).unwrap();
        let steps = file.cases[0].case("a").unwrap().steps;
        assert_eq!(steps.iter().map(|step| step.line).collect::<Vec<_>>(), lines);
    }
}

pub fn workbook(sheets: &[(&str, &[&[&str]])]) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    for (name, rows) in sheets {
        let sheet = book.add_worksheet().set_name(*name).unwrap();
        for (row, cells) in (2..).zip(*rows) {
            for (column, cell) in (1..).zip(*cells) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number).unwrap(),
                    Err(_) => sheet.write(row, column, *cell).unwrap(),
                };
            }
        }
    }
    book.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_gives_the_cases_of_every_sheet() {
    let table: &[&[&str]] =
        &[&["ID", "Title", "Steps", "Owner"], &["7", "Water", "Click Water", "Ana"], &["Total", "", "", "1"]];
    let form: &[&[&str]] =
        &[&["Test case ID", "F-1"], &["Step #", "Step details", "Expected"], &["1", "Click Feed", "0.3"]];
    let file = read("a.xlsx", workbook(&[("Cover", &[&["Pots"]]), ("Care", table), ("Feed a pot", form)])).unwrap();
    assert_eq!(
        file.cases.iter().map(|it| it.document.to_json()).collect::<Vec<_>>(),
        [
            json!({"id": "7", "title": "Water", "section": "Care", "steps": [{"action": "Click Water"}], "fields": {"Owner": "Ana"}}),
            json!({"id": "F-1", "title": "Feed a pot", "steps": [{"action": "Click Feed", "expected": "0.3"}]})
        ]
    );
    let notes: Vec<_> = file.notes.iter().map(|note| (note.line, note.fault.contains("left out"))).collect();
    assert_eq!(notes, [(3, true), (5, true)]);
}

/// A PDF of one page with these `(x, y, size, text)`, and further objects from number 5.
pub fn pdf(texts: &[(u32, u32, u32, &str)], more: &str) -> Vec<u8> {
    let drawn: String =
        texts.iter().map(|(x, y, size, text)| format!("BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n")).collect();
    let stream =
        |keys: &str, content: &str| format!("<<{keys} /Length {}>>\nstream\n{content}\nendstream", content.len());
    let resources =
        "/Resources <</XObject <</X 5 0 R>> /Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>";
    let objects = [
        "<</Type /Catalog /Pages 2 0 R>>".to_owned(),
        "<</Type /Pages /Kids [3 0 R] /Count 1>>".to_owned(),
        format!("<</Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R {resources}>>"),
        stream("", &format!("{drawn}/X Do")),
        stream("/Subtype /Form /BBox [0 0 1 1]", more),
    ];
    let (mut file, mut places) = ("%PDF-1.4\n".to_owned(), String::new());
    for (object, number) in objects.iter().zip(1..) {
        places += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!(
        "{file}xref\n0 6\n0000000000 65535 f \n{places}trailer\n<</Size 6 /Root 1 0 R>>\nstartxref\n{}\n%%EOF",
        file.len()
    )
    .into()
}

#[test]
fn a_pdf_gives_its_lists_and_tables() {
    let texts = [
        (50, 740, 16, "P-1: Add a pot"),
        (50, 710, 10, "Steps:"),
        (60, 690, 10, "1. Click Add and"),
        (72, 678, 10, "wait for the form"),
        (50, 650, 10, "Expected: A form opens"),
        (50, 600, 16, "P-2: Remove it"),
        (50, 570, 10, "#"),
        (80, 570, 10, "Action"),
        (300, 570, 10, "Expected result"),
        (50, 550, 10, "1"),
        (80, 550, 10, "Click"),
        (80, 538, 10, "Remove"),
        (300, 550, 10, "No pots"),
        (280, 20, 8, "Page 1 of 1"),
    ];
    let expected = [
        json!({"id": "P-1", "title": "Add a pot", "steps": [{"action": "Click Add and wait for the form", "expected": "A form opens"}]}),
        pots().remove(1),
    ];
    assert_eq!(cases("a.pdf", pdf(&texts, "")), expected);
    assert_eq!(cases("draws-itself.pdf", pdf(&texts, "/X Do")), expected);
}

#[test]
fn a_feature_gives_a_case_for_each_scenario() {
    let feature = "@shed\nFeature: Pots\n  Background:\n    Given I open \"/\"\n  Scenario Outline: Add\n    When I add \"<pot name>\"
    Then \"<pot name>\" is shown\n    And \"1 pot\" is shown\n    Examples:\n      | pot name |\n      | 007 |\n";
    let steps = json!([{"action": "Given I open \"/\""},
        {"action": "When I add \"${pot_name}\"", "expected": "Then \"${pot_name}\" is shown\nAnd \"1 pot\" is shown"}]);
    let case =
        json!({"title": "Add", "section": "Pots", "tags": ["shed"], "examples": [{"pot_name": "007"}], "steps": steps});
    assert_eq!(cases("a.feature", feature), [case]);
    assert_eq!(fault("a.feature", feature.replace("    Then", "    Thne")).0, 7);
}

#[test]
fn a_document_that_follows_an_api_test_names_its_log() {
    let document = "---\nfeature: Repot\ntenant_suffix: eu\nenvironment_keys: [base_url]\n---\n# Repot a fern\n## Data Extraction
| Variable | Source step | Field |\n|---|---|---|\n| `{pot_id}` | Step 2.5: Make a pot | `potId` |\n## Steps\n### Step 1: Look
**Action**: Open /pots/{pot_id}\n**Wait**: W=30 until \"Ready\" appears\n**Expected**: \"Fern\" is shown\n**Verification**:\n- \"Wet\" is shown\n";
    let case = cases("ui_steps_tr4.md", document).remove(0);
    assert_eq!(case["debug_log"], json!({"feature": "Repot", "tr": "4", "extract": {"pot_id": "Step 2.5: potId"}}));
    assert_eq!((&case["tenant_suffix"], &case["environment_keys"]), (&json!("eu"), &json!(["base_url"])));
    let step = json!({"name": "Look", "action": "Open /pots/{pot_id}\nWait until \"Ready\" appears",
        "expected": "\"Fern\" is shown\n\"Wet\" is shown", "poll": "30s"});
    assert_eq!(case["steps"], json!([step]));
}

#[test]
fn every_line_of_an_expected_result_is_kept() {
    let csv = "Title,Steps,Expected\nA,\"1. Open\n2. Click\n3. Save\",\"1. One\n2. Two\nand more\"\n";
    assert_eq!(cases("a.csv", csv)[0]["steps"][2]["expected"], "One\nTwo\nand more");
}

#[test]
fn results_are_never_checked_without_what_leads_to_them() {
    let step = json!([{"action": "Sign out", "expected": "\"Pots\" is shown"}]);
    assert_eq!(cases("a.csv", "Test Scenerio,Expected result\nSign out,\"Pots\" is shown\n")[0]["steps"], step);
    assert_eq!(cases("a.md", "# TC-1 Sign out\n## Payload\nNone\n\n**Expected:** \"Pots\" is shown")[0]["steps"], step);
}

#[test]
fn a_list_needs_no_label_where_the_case_is_plain() {
    for text in [
        "# TC-1\n**Water**\n\nPreconditions: Dry\n\n1. Tilt the can\n2. Count to ten\n",
        "# TC-1: Water\n## Preconditions\n- Dry\n## Zo doe je het\n1. Tilt the can\n2. Count to ten\n",
    ] {
        let case = cases("a.md", text).remove(0);
        assert_eq!((&case["title"], &case["preconditions"]), (&json!("Water"), &json!(["Dry"])), "{text}");
        assert_eq!(case["steps"], json!([{"action": "Tilt the can"}, {"action": "Count to ten"}]));
    }
}

#[test]
fn cases_without_ids_keep_theirs_when_rows_are_added() {
    let keys = |rows: &str| {
        read("a.csv", format!("ID,Title,Steps\n{rows}")).unwrap().cases.into_iter().map(|it| it.key).collect::<Vec<_>>()
    };
    assert_eq!(keys(",Old one,Go\na/b.md,B,Go\n7,C,Go\n7,D,Go\n"), ["old-one", "a_b_md", "7", "7~2"]);
    assert_eq!(keys(",New,Go\n,Old one,Go\n"), ["new", "old-one"]);
}

#[test]
fn an_unclear_table_says_why() {
    for (csv, line, why) in [
        ("Title,Steps,Expected\nA,Click A, then B,It opens\n", 2, "4 cells and the header 3"),
        ("Title,Steps,Steps\nA,Click A,Click B\n", 2, "could hold the steps"),
        ("Title,Steps\nA,\"Click A\nB,Click \"B\" twice\n", 2, "never closed"),
    ] {
        let (at, fault) = fault("a.csv", csv);
        assert!(at == line && fault.contains(why), "{at}: {fault}");
    }
}

#[test]
fn notes_and_data_hold_no_cases() {
    for (name, text) in [
        ("users.csv", "id,name,action\n1,Ana,login\n"),
        ("notes.md", "# Notes\n\n1. Buy soil\n2. Call the nursery\n"),
        ("plan.md", "# Plan\n## Scope\n- Search by name\n- Search by size\n## People\nTwo\n## Risks\nFrost\n"),
        ("report.md", "## TR1: Water\n| Step | Status | Details |\n|---|---|---|\n| Click Water | PASSED | |\n"),
        ("decisions.json", "[{\"step\": \"Water\", \"outcome\": \"warning\"}]"),
        ("tsconfig.json", "// comment\n{}"),
        ("package.json", "{\"name\": \"x\", \"scripts\": {\"test\": \"y\"}}"),
        ("pom.xml", "<project/>"),
        ("robots.txt", "User-agent: *\nDisallow: /\n"),
        ("empty.feature", ""),
        ("scan.pdf", "%PDF"),
    ] {
        assert!(matches!(read(name, text), Err(Unread::NoCases(_))), "{name}");
    }
}

#[test]
fn what_is_beyond_a_limit_is_refused() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&[b' '; 100_000]).unwrap();
    let honest = archive.finish().unwrap().into_inner();
    let claiming = |size: u32| {
        let (mut bytes, entry) = (honest.clone(), honest.windows(4).position(|it| it == b"PK\x01\x02").unwrap());
        bytes[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    let deep = |open: &str, close: &str| format!("{}{}", open.repeat(100), close.repeat(100));
    for (name, bytes, why) in [
        ("a.xlsx", claiming(4_000_000_000), "512 MiB"),
        ("a.xlsx", claiming(10), ""),
        ("a.xml", "<!DOCTYPE a [<!ENTITY b \"c\">]><case>&b;</case>".into(), "entities"),
        ("a.xml", deep("<case>", "</case>").into(), "64 deep"),
        ("a.json", format!("{{\"steps\": {}}}", deep("[", "]")).into(), "64 deep"),
        ("a.md", format!("{}step", "- ".repeat(100)).into(), "64 deep"),
        ("a.md", format!("---\nx: {}\n---\n{}", "y".repeat(200_000), "# A\nSteps: Go\n".repeat(400)).into(), "64 MiB"),
        ("a.md", vec![b'\n'; 5 << 20], "4 MiB"),
        ("a.csv", format!("Steps{}x", ",".repeat(2000)).into(), "1000 columns"),
        ("a.feature", format!("Feature: A{}", "\n".repeat(10_001)).into(), "10000 lines"),
    ] {
        let (_, fault) = fault(name, bytes);
        assert!(fault.contains(why), "{name}: {fault}");
    }
}

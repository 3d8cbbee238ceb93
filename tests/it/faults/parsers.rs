//! What must hold for any bytes that reach a parser of ours. `tests/fuzz` includes this file too.

use casebook::app::form::CaseForm;
use casebook::case::{Case, Node, Step};
use casebook::formats::{ExportFormat, Exported, Format, yaml};
use casebook::phrase::{self, Vocabulary};

pub struct Parser {
    pub name: &'static str,
    /// Inputs to start from.
    pub samples: &'static [&'static str],
    pub check: fn(&[u8]),
}

pub const PARSERS: &[Parser] = &[
    Parser {
        name: "edits",
        samples: &[
            "# a\ntitle: 'A' # b\nx: &x {a: [1, 2], b: 007}\ny: *x\nsteps:\n  # c\n  - click: Save\n    expected: |\n      one\n      two\n  - Press \"Enter\"\n\0title: B\nx: {a: [2]}\nsteps: [Press \"Enter\", {click: \"Sa\\nve\"}]\nz: >\n  folded\n",
            "emulator_setup:\r\n  phases:\r\n  - name: a\r\n    parameters: {Device.A: 1}\r\n<<: {id: 1}\r\n\0emulator_setup: {phases: [{}, {name: b}]}\n",
        ],
        check: edits,
    },
    Parser {
        name: "tables",
        samples: &[
            "ID,Title,Steps,Expected Result,Priority\nC1,Log in,\"1. Open /\n2. Click \"\"Go\"\"\",\"1. a\n2. b\",High\n",
            "sep=;\nTest case ID;Test case name;Precondition;Step number;Step description;Expected result\nA;=B;c;1;d;e\n;;;2;f;g\n",
        ],
        check: tables,
    },
    Parser {
        name: "prose",
        samples: &[
            "---\ntags: [a]\n---\n# TC-1: Log in\n## Preconditions\n- a\n## Steps\n1. Click **Go**\n   - Expected: b\n\n| Step | Expected |\n|-|-|\n| c<br>d | e |\n",
        ],
        check: prose,
    },
    Parser {
        name: "grammar",
        samples: &[
            "Type \"a b\" into the Name field of the second row, then click Save in the \"Edit\" dialog.",
            "Verify that the table has at least 3 rows and \"Saved\" is not shown within 5 seconds",
            "If the banner is shown, go to Settings > Users; select `A` from Role and press Ctrl+S",
        ],
        check: grammar,
    },
];

/// A NUL parts the file from what it is to become. An edit may be refused, but is never wrong.
fn edits(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |byte| *byte == 0);
    let (file, other) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let Ok(document) = yaml::read_case(file) else { return };
    let _ = Case::read(&document, "case");
    assert_eq!(yaml::edit(file, &document).as_deref(), Ok(file), "no change changed the file");
    if CaseForm::can_show(&document) && document.is_map() {
        assert_eq!(
            CaseForm::of(&document).apply(&document).as_ref(),
            Ok(&document),
            "an untouched form changed the case"
        );
    }
    let Some(mut intended) = yaml::read_case(other).ok().filter(|it| !it.entries().is_empty()) else { return };
    intended.forget_lines();
    let written = yaml::read_case(yaml::write(&intended).as_bytes()).expect("what is written can be read");
    assert_eq!(written.to_json(), intended.to_json(), "writing changed the case");
    if let Ok(edited) = yaml::edit(file, &intended) {
        assert_eq!(yaml::read_case(&edited).map(|it| it.to_json()), Ok(intended.to_json()), "the edit is wrong");
    }
}

/// What was read comes back the same from an export.
fn tables(bytes: &[u8]) {
    let documents = valid_cases(Format::Csv, bytes);
    let exported = |(document, number): (&Node, usize)| Exported {
        file: format!("{number}.yaml"),
        document: casebook::author::spelled_out(document, "table"),
    };
    let (exported, mut file): (Vec<_>, _) = (documents.iter().zip(0..).map(exported).collect(), Vec::new());
    if !exported.is_empty() {
        ExportFormat::Csv.write(&exported, &mut file).expect("memory can be written to");
        let steps = |document: &Node| document.get("steps").map(Node::to_json);
        let again = valid_cases(Format::Csv, &file);
        assert_eq!(again.iter().map(steps).collect::<Vec<_>>(), documents.iter().map(steps).collect::<Vec<_>>());
    }
}

fn prose(bytes: &[u8]) {
    for document in [Format::Markdown, Format::Text].into_iter().flat_map(|format| valid_cases(format, bytes)) {
        let converted = yaml::read_case(yaml::write(&document).as_bytes()).expect("what is written can be read");
        assert_eq!(converted.to_json(), document.to_json(), "converting changed the case");
    }
}

fn valid_cases(format: Format, bytes: &[u8]) -> Vec<Node> {
    let cases = format.read(bytes, "table").map(|file| file.cases).unwrap_or_default();
    cases.into_iter().filter(|found| found.case("table").is_ok()).map(|found| found.document).collect()
}

/// An expectation never acts, and no text is read as nothing.
fn grammar(bytes: &[u8]) {
    let (text, vocabulary) = (String::from_utf8_lossy(bytes), Vocabulary::default());
    assert_ne!(phrase::action(&text, &vocabulary), Ok(Vec::new()));
    for step in
        phrase::expectation(&text, &vocabulary).unwrap_or_default().iter().filter_map(|step| Step::read(step).ok())
    {
        assert_eq!(step.command.verb.family, casebook::case::catalogue::Family::Check, "{}", step.summary());
    }
}

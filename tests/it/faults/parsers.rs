//! What must hold for any bytes that reach a parser of ours. `tests/fuzz` includes this file too.

use casebook::app::form::CaseForm;
use casebook::case::{Case, Node, Step};
use casebook::device::{Settings, Tree};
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
            "a: 1\n: 2\n\0a: 1\nb: 2\n",
            "emulator_setup:\r\n  phases:\r\n  - name: a\r\n    parameters: {Device.A: 1}\r\n<<: {id: 1}\r\n\0emulator_setup: {phases: [{}, {name: b}]}\n",
        ],
        check: edits,
    },
    Parser {
        name: "tables",
        samples: &[
            "ID,Title,Steps,Expected Result,Priority\nC1,Log in,\"1. Open /\n2. Click \"\"Go\"\"\",\"1. a\n2. b\",High\n",
            "Title,Step number,Action,Expected result\nDial,1,5,A tone\n",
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
    Parser {
        name: "trees",
        samples: &[
            "<Device><A instance='2' writable='0'><B type='int'>-1</B><C instance='{i}'><D>x &amp; y</D></C></A><E><i1><F value='1'/></i1></E></Device>",
            "<L><ParameterValueStruct><Name>Device.A.1.B</Name><Value type='xsd:boolean'>1</Value></ParameterValueStruct></L>",
            "Parameter,Object,Writable,Value,Value type\nDevice.A,true,true,,\nDevice.A.1.B,false,true,\"a,b\",xsd:string\n",
        ],
        check: trees,
    },
    Parser {
        name: "cwmp",
        samples: &[
            "<E><Header><ID>1</ID></Header><Body><SetParameterValues><ParameterList><P><Name>Device.A.1.B</Name><Value type='int'>2</Value></P></ParameterList></SetParameterValues></Body></E>",
            "<E><Body><GetParameterNames><ParameterPath>Device.A.</ParameterPath><NextLevel>1</NextLevel></GetParameterNames></Body></E>",
            "<E><Body><SetParameterAttributes><ParameterList><P><Name>Device.</Name><NotificationChange>1</NotificationChange><Notification>2</Notification></P></ParameterList></SetParameterAttributes></Body></E>",
            "<E><Body><AddObject><ObjectName>Device.A.</ObjectName><ParameterKey>k</ParameterKey></AddObject></Body></E>",
            "<E><Body><Download><URL>http://127.0.0.1/a</URL><DelaySeconds>1</DelaySeconds></Download></Body></E>",
        ],
        check: cwmp,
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

/// A tree that was read is the same after it has been written.
fn trees(bytes: &[u8]) {
    let Ok(tree) = Tree::read(bytes) else { return };
    let again = Tree::read(tree.to_xml().as_bytes()).expect("what is written can be read");
    assert_eq!(again.parameters().collect::<Vec<_>>(), tree.parameters().collect::<Vec<_>>());
}

/// Whatever an ACS sends, the device's answer is well-formed.
fn cwmp(bytes: &[u8]) {
    let tree = Tree::read(b"<Device><A instance='1'><B type='int'>1</B></A></Device>").expect("it is a tree");
    let settings = Settings::new("http://127.0.0.1/".parse().expect("it is an address"), "S1", tree.into());
    if let Ok(reply) = settings.reply_to(&String::from_utf8_lossy(bytes)) {
        roxmltree::Document::parse(&reply).expect("the reply is XML");
    }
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

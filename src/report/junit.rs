//! The `--junit` document: a suite for each folder, a test for each case.

use std::collections::BTreeMap;
use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::explanation;
use crate::run::{CaseResult, Outcome};

pub fn write(cases: &[CaseResult], out: impl io::Write) -> io::Result<()> {
    let mut suites: BTreeMap<&str, Vec<&CaseResult>> = BTreeMap::new();
    for case in cases {
        suites.entry(case.file.rsplit_once('/').map_or("casebook", |(folder, _)| folder)).or_default().push(case);
    }
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write_group(&mut xml, "testsuites", "casebook", &cases.iter().collect::<Vec<_>>(), |xml| {
        suites.iter().try_for_each(|(name, cases)| {
            write_group(xml, "testsuite", name, cases, |xml| {
                cases.iter().try_for_each(|case| write_case(xml, name, case))
            })
        })
    })?;
    writeln!(xml.into_inner())
}

/// The element that says how a case ended. A case that was not verified must not look like one that passed.
fn marker(verdict: Outcome) -> Option<&'static str> {
    match verdict {
        Outcome::Passed | Outcome::Warning => None,
        Outcome::Failed => Some("failure"),
        Outcome::Blocked | Outcome::Inconclusive => Some("error"),
        Outcome::Skipped => Some("skipped"),
    }
}

fn write_group<W: io::Write>(
    xml: &mut Writer<W>,
    tag: &str,
    name: &str,
    cases: &[&CaseResult],
    content: impl FnOnce(&mut Writer<W>) -> io::Result<()>,
) -> io::Result<()> {
    let count = |wanted| cases.iter().filter(|case| marker(case.verdict) == Some(wanted)).count().to_string();
    let attributes = [
        ("name", legal(name)),
        ("tests", cases.len().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        ("time", seconds(cases.iter().map(|case| case.duration_ms).sum())),
    ];
    let attributes = attributes.iter().map(|(key, value)| (*key, value.as_str()));
    xml.create_element(tag).with_attributes(attributes).write_inner_content(content).map(drop)
}

fn write_case<W: io::Write>(xml: &mut Writer<W>, suite: &str, case: &CaseResult) -> io::Result<()> {
    let name = if case.id == case.title { case.id.clone() } else { format!("{} {}", case.id, case.title) };
    let attributes = [
        ("name", legal(&name)),
        ("classname", legal(suite)),
        ("file", legal(&case.file)),
        ("time", seconds(case.duration_ms)),
    ];
    let element =
        xml.create_element("testcase").with_attributes(attributes.iter().map(|(key, value)| (*key, value.as_str())));
    if case.verdict == Outcome::Passed {
        return element.write_empty().map(drop);
    }
    let details = |xml: &mut Writer<W>| {
        let element = match marker(case.verdict) {
            Some(tag) => xml
                .create_element(tag)
                .with_attributes([("type", case.verdict.as_str()), ("message", &legal(&case.message))]),
            None => xml.create_element("system-out"),
        };
        element.write_text_content(BytesText::new(&legal(&explanation(case).join("\n")))).map(drop)
    };
    element.write_inner_content(details).map(drop)
}

fn seconds(milliseconds: u64) -> String {
    format!("{}.{:03}", milliseconds / 1000, milliseconds % 1000)
}

/// XML cannot hold most control characters, not even escaped.
fn legal(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{FFFE}' | '\u{FFFF}'),
        "\u{FFFD}",
    )
}

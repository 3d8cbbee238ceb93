//! Reads the JUnit XML that other test tools write.

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::draft::section_name;
use super::{DEEPEST, line_at};
use crate::case::Problem;

pub const MOST_TESTS: usize = 100_000;

/// Properties in which tools record the id of the case that a test covers.
const ID_PROPERTIES: [&str; 6] = ["id", "case_id", "test_id", "test_key", "testrail_case_id", "casebook_id"];

/// From best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    #[default]
    Passed,
    /// Passed, after an attempt that did not.
    Retried,
    Skipped,
    Failed,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Test {
    pub name: String,
    /// Its `classname`, or else its suite's name.
    pub class: String,
    pub file: String,
    /// From its properties.
    pub ids: Vec<String>,
    pub duration_ms: u64,
    pub ending: Ending,
    /// The `type`, `message` and text of the element that gave the ending.
    pub kind: String,
    pub message: String,
    pub details: String,
}

/// Every `<testcase>`, at any depth. The counts that suites claim are not believed.
/// It stops at the first beyond [`MOST_TESTS`], so the caller must refuse that many.
pub fn read(bytes: &[u8]) -> Result<Vec<Test>, Problem> {
    let text = super::text(bytes)?;
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let mut reading = Reading::default();
    loop {
        let step = reader.read_event().map_err(|error| error.to_string()).and_then(|event| reading.take(&event));
        match step {
            Ok(true) if reading.tests.len() <= MOST_TESTS => {}
            Ok(_) => return Ok(reading.tests),
            Err(fault) => {
                let line = line_at(&text, (reader.buffer_position() as usize).min(text.len()));
                return Err(Problem::new(line, fault, "upload the whole JUnit XML file, as the test tool wrote it"));
            }
        }
    }
}

#[derive(Default)]
struct Reading {
    tests: Vec<Test>,
    depth: usize,
    suites: Vec<String>,
    test: Option<Test>,
    is_in_details: bool,
}

impl Reading {
    /// False at the end of the file.
    fn take(&mut self, event: &Event<'_>) -> Result<bool, String> {
        match event {
            Event::Start(element) => self.open(element)?,
            Event::End(element) => self.close(element.local_name().into_inner()),
            Event::Text(text) => self.add_details(&text.xml10_content()),
            Event::CData(text) => self.add_details(&text.xml10_content()),
            Event::GeneralRef(reference) => match reference.resolve_char_ref() {
                Ok(Some(character)) => self.add_details(character.encode_utf8(&mut [0; 4])),
                _ => self.add_details(resolve_predefined_entity(reference).unwrap_or("\u{fffd}")),
            },
            Event::Eof if self.depth > 0 => return Err("the file is cut off".to_owned()),
            Event::Eof if self.tests.is_empty() => return Err("the file has no <testcase>".to_owned()),
            Event::Eof => return Ok(false),
            _ => {}
        }
        Ok(true)
    }

    fn open(&mut self, element: &BytesStart<'_>) -> Result<(), String> {
        let value = |name: &str| attribute(element, name).map_err(|error| error.to_string());
        let tag = element.local_name().into_inner();
        if self.depth == 0 && !matches!(tag, "testsuites" | "testsuite") {
            return Err(format!("this is not JUnit XML, which starts with <testsuites> or <testsuite>, not <{tag}>"));
        }
        if self.depth == DEEPEST {
            return Err(format!("elements nest more than {DEEPEST} deep"));
        }
        self.depth += 1;
        match (tag, &mut self.test) {
            ("testsuite", _) => self.suites.push(section_name(&value("name")?).to_owned()),
            ("testcase", Some(_)) => return Err("a <testcase> is inside another".to_owned()),
            ("testcase", None) => {
                let class = Some(value("classname")?).filter(|class| !class.is_empty());
                self.test = Some(Test {
                    name: value("name")?,
                    class: class.or_else(|| self.suites.last().cloned()).unwrap_or_default(),
                    file: value("file")?,
                    duration_ms: milliseconds(&value("time")?),
                    ending: match value("status")?.to_lowercase().as_str() {
                        "notrun" | "disabled" | "skipped" | "ignored" | "pending" | "untested" => Ending::Skipped,
                        "fail" | "failed" | "failure" | "error" => Ending::Failed,
                        _ => Ending::Passed,
                    },
                    ..Test::default()
                });
            }
            ("property", Some(test)) if ID_PROPERTIES.contains(&value("name")?.to_lowercase().as_str()) => {
                test.ids.extend(value("value")?.split(',').map(|id| id.trim().to_owned()));
            }
            (_, Some(test)) => {
                let ending = match tag {
                    "failure" | "error" => Ending::Failed,
                    "skipped" => Ending::Skipped,
                    "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError" => Ending::Retried,
                    _ => return Ok(()),
                };
                self.is_in_details = ending >= test.ending;
                if ending > test.ending || ending == test.ending && test.message.is_empty() {
                    (test.ending, test.kind, test.message) = (ending, value("type")?, value("message")?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, tag: &str) {
        self.depth -= 1;
        self.add_details("\n");
        self.is_in_details = false;
        match tag {
            "testsuite" => drop(self.suites.pop()),
            "testcase" => self.tests.extend(self.test.take()),
            _ => {}
        }
    }

    fn add_details(&mut self, text: &str) {
        if let Some(test) = self.test.as_mut().filter(|_| self.is_in_details) {
            test.details.push_str(text);
        }
    }
}

fn attribute(element: &BytesStart<'_>, name: &str) -> quick_xml::Result<String> {
    let Some(attribute) = element.try_get_attribute(name)? else { return Ok(String::new()) };
    Ok(attribute.normalized_value(XmlVersion::Implicit1_0)?.trim().to_owned())
}

/// Java tools write seconds in the machine's locale: `1,234.5` or `0,5`.
fn milliseconds(seconds: &str) -> u64 {
    let plain = seconds.replace(',', if seconds.contains('.') { "" } else { "." });
    u64::from((plain.parse::<f64>().unwrap_or(0.0) * 1000.0).round() as u32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const REPORT: &str = r#"<testsuites><testsuite name="outer" tests="99"><testsuite name="inner">
        <testcase name="a &amp; b" time="1,234.5"><properties><property name="test_id" value="C1, C2"/></properties></testcase>
        <testcase name="c" classname="k" time="0,5"><skipped/><error message="boom">1 &lt; 2<![CDATA[ <b>]]></error>
          <system-out>noise</system-out></testcase></testsuite>
        <testcase name="d" status="notrun"/><testcase name="e"><flakyFailure message="once"/></testcase>
        </testsuite></testsuites>"#;

    #[test]
    fn tests_are_read_at_any_depth_with_their_worst_ending() {
        let tests = read(REPORT.as_bytes()).unwrap();
        let told: Vec<_> = tests.iter().map(|it| (&*it.name, &*it.class, it.duration_ms, it.ending)).collect();
        assert_eq!(
            told,
            [
                ("a & b", "inner", 1_234_500, Ending::Passed),
                ("c", "k", 500, Ending::Failed),
                ("d", "outer", 0, Ending::Skipped),
                ("e", "outer", 0, Ending::Retried)
            ]
        );
        assert_eq!(tests[0].ids, ["C1", "C2"]);
        assert_eq!((&*tests[1].message, tests[1].details.trim()), ("boom", "1 < 2 <b>"));
    }

    #[test]
    fn other_files_are_refused() {
        for other in ["", "{}", "<html><testcase/></html>", "<testsuite/>", "<testsuite><testcase></testsuite>"] {
            assert!(read(other.as_bytes()).is_err(), "{other}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_file_that_is_cut_off_is_never_read_in_part(length in 0..REPORT.len()) {
            prop_assert!(read(&REPORT.as_bytes()[..length]).is_err());
        }
    }
}

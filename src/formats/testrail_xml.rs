//! The XML that TestRail exports and imports.

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;

use super::draft::{Draft, section_name};
use super::role::Role;
use super::{DEEPEST, Lines, MOST_CASES, MOST_VALUES, Unread, record, too_many_values};
use crate::case::{Node, Problem, Value};

/// TestRail wants every case in a section, so an export has this one for the cases without.
pub const NO_SECTION: &str = "(no section)";

#[derive(Default)]
struct Element {
    name: String,
    line: u32,
    text: String,
    children: Vec<Element>,
}

pub fn read(text: &str) -> Result<Vec<Draft>, Unread> {
    let not_testrail = |why: &str| Unread::no_cases(why, "export a suite from TestRail as XML");
    let (mut reader, mut lines) = (Reader::from_str(text), Lines::new(text, 1));
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut cases, mut elements) = (Vec::<Element>::new(), Vec::new(), 0);
    while cases.len() <= MOST_CASES {
        let line = lines.at(reader.buffer_position() as usize);
        let fault = |fault: String| match text.contains("<case>") {
            true => Unread::Invalid(Problem::new(line, fault, "export the suite again, or repair the XML here")),
            false => not_testrail(&fault),
        };
        let mut add = |piece: &str| open.last_mut().into_iter().for_each(|element| element.text += piece);
        match reader.read_event().map_err(|error| fault(error.to_string()))? {
            Event::Text(piece) => add(&piece.xml10_content()),
            Event::CData(piece) => add(&piece.xml10_content()),
            Event::GeneralRef(reference) => match (reference.resolve_char_ref(), resolve_predefined_entity(&reference))
            {
                (Ok(Some(character)), _) => add(character.encode_utf8(&mut [0; 4])),
                (_, Some(piece)) => add(piece),
                _ => return Err(fault(format!("`&{};` is not one of XML's own entities", &*reference))),
            },
            Event::DocType(declaration) if declaration.contains("<!ENTITY") => {
                return Err(fault("the file declares entities, which are never expanded".to_owned()));
            }
            Event::Start(_) if open.len() == DEEPEST => {
                return Err(fault(format!("elements nest more than {DEEPEST} deep")));
            }
            Event::Start(_) if elements == MOST_VALUES => return Err(too_many_values("elements", line).into()),
            Event::Start(tag) => {
                elements += 1;
                let name = tag.local_name().into_inner().to_owned();
                if open.is_empty() && !matches!(name.as_str(), "suite" | "sections" | "section" | "cases" | "case") {
                    return Err(not_testrail(&format!("it starts with <{name}>, and not with <suite> or <sections>")));
                }
                open.push(Element { name, line, ..Element::default() });
            }
            Event::End(_) => match open.pop() {
                Some(element) if element.name == "case" => cases.push(case_of(element, &open)),
                element => {
                    if let Some(parent) = open.last_mut() {
                        parent.children.extend(element);
                    }
                }
            },
            Event::Eof if !open.is_empty() => return Err(fault("the file is cut off".to_owned())),
            Event::Eof if cases.is_empty() => return Err(not_testrail("it has no <case>")),
            Event::Eof => break,
            _ => {}
        }
    }
    Ok(cases)
}

fn case_of(mut case: Element, around: &[Element]) -> Draft {
    let (custom, own): (Vec<_>, Vec<_>) = case.children.into_iter().partition(|child| child.name == "custom");
    case.children = own.into_iter().chain(custom.into_iter().flat_map(|custom| custom.children)).collect();
    let sections = around.iter().filter(|element| element.name == "section");
    let names = sections.filter_map(|section| section.child("name")).map(|name| section_name(name.text.trim()));
    let section = names.filter(|name| *name != NO_SECTION).collect::<Vec<_>>().join(" > ");
    case.children.push(Element {
        name: "section hierarchy".to_owned(),
        line: case.line,
        text: section,
        children: Vec::new(),
    });
    let mut draft = record::read(case.into_node(), false);
    if draft.get(Role::Title).is_none() && draft.get(Role::Id).is_none() && draft.steps.is_empty() {
        draft.problems.push(Problem::new(draft.keys.line, "this <case> is empty", "give it a <title>"));
    }
    draft
}

impl Element {
    fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    fn into_node(self) -> Node {
        let value = match self.child("value") {
            // A choice from a list comes with its id.
            Some(choice) if self.name != "case" => Value::Text(choice.text.trim().to_owned()),
            _ if self.children.is_empty() => Value::Text(self.text),
            _ if self.children.iter().all(|child| matches!(child.name.as_str(), "step" | "item" | "label")) => {
                Value::List(self.children.into_iter().map(Self::into_node).collect())
            }
            _ => Value::Map(self.children.into_iter().map(|child| (child.name.clone(), child.into_node())).collect()),
        };
        Node { value, line: self.line }
    }
}

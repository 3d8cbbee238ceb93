//! What the tree's readers and SOAP share.

use std::borrow::Cow;

use quick_xml::events::Event;
use roxmltree::{Document, Node};

use crate::case::Problem;

/// roxmltree descends by recursion.
const DEEPEST: usize = 64;

pub fn parse(text: &str) -> Result<Document<'_>, Problem> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0_usize);
    reader.config_mut().check_end_names = false;
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == DEEPEST => {
                return Err(Problem::new(0, format!("its elements nest more than {DEEPEST} deep"), "flatten them"));
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    let malformed = |error: roxmltree::Error| {
        Problem::new(error.pos().row, format!("this is not well-formed XML: {error}"), "repair it, or export it again")
    };
    Document::parse(text).map_err(malformed)
}

pub fn line_of(node: Node) -> u32 {
    node.document().text_pos_at(node.range().start).row
}

pub fn elements<'a, 'i>(node: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(Node::is_element)
}

/// By its local name.
pub fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    elements(node).find(|child| child.tag_name().name() == name)
}

/// Empty if there is no such child.
pub fn text_at<'a>(node: Node<'a, '_>, name: &str) -> &'a str {
    child(node, name).and_then(|child| child.text()).unwrap_or_default()
}

/// By its local name, in any letter case.
pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|it| it.name().eq_ignore_ascii_case(name)).map(|it| it.value())
}

pub fn can_hold(c: char) -> bool {
    !matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}

/// A parser would read a bare carriage return as a line feed.
pub fn escape(text: &str) -> Cow<'_, str> {
    let escaped = quick_xml::escape::escape(text);
    if escaped.contains('\r') { escaped.replace('\r', "&#13;").into() } else { escaped }
}

//! Parser events to a [`Node`].

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use super::syntax_error;
use crate::case::{Node, Problem, Value, settle_types};
use crate::formats::{self, DEEPEST, LARGEST_FILE};

/// The memory that anchors and aliases may copy.
const COPY_BUDGET: usize = 16 << 20;

/// Reads one document. Aliases and `<<` are resolved.
pub fn read(bytes: &[u8]) -> Result<Node, Problem> {
    if bytes.len() > LARGEST_FILE {
        return Err(formats::too_large());
    }
    read_text(&formats::text(bytes)?)
}

/// Reads a case, a setup or a teardown.
pub fn read_case(bytes: &[u8]) -> Result<Node, Problem> {
    let mut document = read(bytes)?;
    settle_types(&mut document);
    Ok(document)
}

fn read_text(text: &str) -> Result<Node, Problem> {
    if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        let fault = "this is not UTF-8 text: it holds a NUL character";
        return Err(Problem::new(formats::line_at(text, at), fault, "save the file as UTF-8"));
    }
    Reader { text, parser: Parser::new_from_str(text), anchors: HashMap::new(), copied: 0 }.only_document()
}

struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    copied: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, u32), Problem> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start.line() as u32)),
            Some(Err(error)) => Err(syntax_error::explain(&error, self.text)),
            None => Ok((Event::StreamEnd, 0)),
        }
    }

    /// A stray `---` starts an empty document, which does not count.
    fn only_document(mut self) -> Result<Node, Problem> {
        let mut found = Node::default();
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(found),
                (Event::DocumentStart(_), start) => {
                    let (event, line) = self.next()?;
                    let document = self.node(event, line, 0)?;
                    if found.value == Value::Empty {
                        found = document;
                    } else if document.value != Value::Empty {
                        let fault = "a second document starts here, but there is one case per file";
                        return Err(Problem::new(start, fault, "move it to a file of its own, or remove the `---`"));
                    }
                }
                _ => {}
            }
        }
    }

    fn node(&mut self, event: Event<'a>, line: u32, depth: usize) -> Result<Node, Problem> {
        if depth > DEEPEST {
            return Err(too_deep(line));
        }
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                refuse_swallowed_text(tag.as_deref(), line)?;
                let is_text = style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                if !is_text && text.is_empty() && anchor != 0 {
                    return Err(Problem::new(line, "text that starts with `&` is read as an anchor", QUOTE_IT));
                }
                let may_be_literal = !is_text && !text.starts_with(|c: char| c.is_alphabetic() && !"tfn".contains(c));
                (if may_be_literal { Value::unquoted(&text) } else { Value::Text(text.into_owned()) }, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.list(depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.map(depth)?, anchor),
            Event::Alias(anchor) => {
                let circular = || Problem::new(line, "this alias refers to itself", "write the value out");
                (copy(self.anchors.get(&anchor).ok_or_else(circular)?, &mut self.copied, line, depth)?.value, 0)
            }
            _ => (Value::Empty, 0),
        };
        let node = Node { value, line };
        if anchor != 0 {
            self.anchors.insert(anchor, copy(&node, &mut self.copied, line, depth)?);
        }
        Ok(node)
    }

    fn list(&mut self, depth: usize) -> Result<Value, Problem> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::StreamEnd, _) => return Ok(Value::List(items)),
                (event, line) => items.push(self.node(event, line, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Value, Problem> {
        let mut entries = Vec::new();
        let mut merges = Vec::new();
        loop {
            let (event, line) = self.next()?;
            let is_merge = match &event {
                Event::MappingEnd | Event::StreamEnd => break,
                Event::Scalar(key, ScalarStyle::Plain, ..) => key == "<<",
                _ => false,
            };
            let key = match self.node(event, line, depth + 1)?.value {
                Value::Text(key) | Value::Literal(key) => key,
                Value::Empty => String::new(),
                Value::List(_) | Value::Map(_) => {
                    let fix = "put text that starts with `{` or `[` in quotes";
                    return Err(Problem::new(line, "a key must be text", fix));
                }
            };
            let (event, value_line) = self.next()?;
            let node = Node { line, ..self.node(event, value_line, depth + 1)? };
            if is_merge {
                merges.push((entries.len(), node));
            } else {
                entries.push((key, node));
            }
        }
        refuse_duplicates(&entries)?;
        Ok(Value::Map(if merges.is_empty() { entries } else { merge(entries, merges)? }))
    }
}

const QUOTE_IT: &str = "put the text in quotes";

/// `value: !secret` is a tag to YAML, and would otherwise be read as no value.
fn refuse_swallowed_text(tag: Option<&Tag>, line: u32) -> Result<(), Problem> {
    const STANDARD: [&str; 7] = ["str", "int", "float", "bool", "null", "binary", "timestamp"];
    match tag {
        Some(tag) if !tag.is_yaml_core_schema() || !STANDARD.contains(&tag.suffix.as_str()) => {
            Err(Problem::new(line, "text that starts with `!` is read as a tag", QUOTE_IT))
        }
        _ => Ok(()),
    }
}

fn too_deep(line: u32) -> Problem {
    Problem::new(line, format!("lists and maps nest more than {DEEPEST} deep"), "flatten the data")
}

fn copy(node: &Node, copied: &mut usize, line: u32, depth: usize) -> Result<Node, Problem> {
    let (size, height) = measure(node);
    *copied += size;
    if *copied > COPY_BUDGET {
        let fault = format!("aliases expand to more than {} MiB", COPY_BUDGET >> 20);
        return Err(Problem::new(line, fault, "use fewer aliases inside anchors"));
    }
    if depth + height > DEEPEST { Err(too_deep(line)) } else { Ok(node.clone()) }
}

/// A node's bytes in memory, and the levels below it.
fn measure(node: &Node) -> (usize, usize) {
    let own = size_of::<Node>() + node.as_text().map_or(0, str::len);
    let items = node.items().iter().map(|item| (0, item));
    let entries = node.entries().iter().map(|(key, node)| (size_of::<String>() + key.len(), node));
    items.chain(entries).fold((own, 0), |(size, height), (key_size, child)| {
        let (child_size, child_height) = measure(child);
        (size + key_size + child_size, height.max(child_height + 1))
    })
}

fn refuse_duplicates(entries: &[(String, Node)]) -> Result<(), Problem> {
    let earlier = |at: usize| entries[..at].iter().find(|(key, _)| *key == entries[at].0);
    // Hashing costs more than comparing the few keys of a usual map.
    let mut seen = HashSet::new();
    let repeated = (0..entries.len())
        .filter(|at| entries.len() <= 24 || !seen.insert(&entries[*at].0))
        .find_map(|at| Some((earlier(at)?, entries[at].1.line)));
    match repeated {
        Some(((key, first), line)) => {
            let fault = format!("`{key}` appears twice, here and on line {}", first.line);
            Err(Problem::new(line, fault, "remove one, or put `- ` before it if it starts a new step"))
        }
        None => Ok(()),
    }
}

/// Puts the keys of each `<<` where it stands. A map's own keys win, then earlier sources.
fn merge(own: Vec<(String, Node)>, merges: Vec<(usize, Node)>) -> Result<Vec<(String, Node)>, Problem> {
    let mut seen: HashSet<String> = own.iter().map(|(key, _)| key.clone()).collect();
    let (mut own, mut taken, mut merged) = (own.into_iter(), 0, Vec::new());
    for (position, Node { value, line }) in merges {
        merged.extend(own.by_ref().take(position - taken));
        taken = position;
        let sources = match value {
            Value::List(sources) => sources,
            value => vec![value.into()],
        };
        for source in sources {
            let Value::Map(entries) = source.value else {
                return Err(Problem::new(line, "`<<` can only merge maps", "give it an alias, such as `<<: *common`"));
            };
            merged.extend(entries.into_iter().filter(|(key, _)| seen.insert(key.clone())));
        }
    }
    merged.extend(own);
    Ok(merged)
}

//! Nested XML: an element for each object and parameter.

use std::collections::HashMap;
use std::fmt::Write;

use roxmltree::Node;

use super::{ANY_ROW, Entry, Tree, in_order, is_row, last_name, object, parent, shape_of, under};
use crate::case::Problem;
use crate::device::xml::{self, attribute, elements};

/// Elements around the root object are passed over.
pub(super) fn read(tree: &mut Tree, document: Node) -> Result<(), Problem> {
    let root = document.descendants().find(|node| node.is_element() && Tree::is_rooted(&object(name_of(*node))));
    let rootless = || {
        let fault = "it has no `Device` or `InternetGatewayDevice` element";
        Problem::new(xml::line_of(document), fault, "put the parameters inside one")
    };
    let root = root.ok_or_else(rootless)?;
    match root.parent_element().filter(|_| attribute(root, "name").is_some()) {
        Some(holder) => read_children(tree, holder, ""),
        None => read_element(tree, root, name_of(root)),
    }
}

/// `<parameter name="SSID">` is `<SSID>`.
fn name_of<'a>(element: Node<'a, '_>) -> &'a str {
    let tag = element.tag_name().name();
    let is_generic = ["object", "parameter", "param"].iter().any(|it| it.eq_ignore_ascii_case(tag));
    attribute(element, "name").filter(|_| is_generic).unwrap_or(tag).trim_end_matches('.')
}

/// An element's name cannot start with a digit, so some files write row 1 as `i1` or `_1`.
fn row_in(name: &str) -> Option<&str> {
    name.strip_prefix(['i', '_']).filter(|number| super::is_number(number))
}

fn read_children(tree: &mut Tree, holder: Node, path: &str) -> Result<(), Problem> {
    let mut counts: HashMap<&str, (u32, u32)> = HashMap::new();
    elements(holder).for_each(|child| counts.entry(name_of(child)).or_default().0 += 1);
    for child in elements(holder) {
        let name = name_of(child);
        let (count, seen) = counts.entry(name).or_default();
        *seen += 1;
        let own =
            if Tree::is_rooted(&object(name)) && name.contains('.') { name.into() } else { format!("{path}{name}") };
        let own = match (attribute(child, "instance").or(attribute(child, "index")), row_in(name)) {
            (Some(number), _) => format!("{own}.{}.", number.trim()),
            (None, Some(number)) => format!("{path}{number}."),
            (None, None) if *count > 1 && elements(child).next().is_some() => format!("{own}.{seen}."),
            (None, None) => own,
        };
        read_element(tree, child, &own)?;
    }
    Ok(())
}

fn read_element(tree: &mut Tree, element: Node, path: &str) -> Result<(), Problem> {
    let kind = attribute(element, "type");
    let is_object = path.ends_with('.')
        || elements(element).next().is_some()
        || [kind.unwrap_or_default(), element.tag_name().name()].iter().any(|it| it.eq_ignore_ascii_case("object"));
    let path = if is_object { object(path) } else { path.to_owned() };
    let text: String = element.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
    let access = attribute(element, "writable").or(attribute(element, "access"));
    let added = tree.add(&path, kind, attribute(element, "value").unwrap_or(&text), access);
    added.map_err(|problem| Problem { line: xml::line_of(element), ..problem })?;
    read_children(tree, element, &path)
}

impl Tree {
    /// As nested XML. A table without rows shows what one would have, as row `{i}`.
    pub fn to_xml(&self) -> String {
        let mut all: Vec<(String, &Entry)> = self.entries.iter().map(|(path, it)| (path.to_string(), it)).collect();
        let is_table = |path: &str| self.shapes.contains_key(format!("{}{ANY_ROW}.", shape_of(path)).as_str());
        for table in self.entries.keys().filter(|it| it.ends_with('.') && is_table(it) && self.rows(it).is_empty()) {
            let shape = shape_of(table);
            let row = format!("{shape}{ANY_ROW}.");
            all.extend(under(&self.shapes, &row).map(|(path, it)| (format!("{table}{}", &path[shape.len()..]), it)));
        }
        all.sort_by(|a, b| in_order(&a.0).cmp(in_order(&b.0)));

        // What would be read back as something else is written with its whole path.
        let fits_an_element = |path: &str| {
            let mut steps = std::iter::successors(Some(path), |path| parent(path));
            let is_twin = !path.ends_with('.') && self.entries.contains_key(object(path).as_str());
            !is_twin
                && steps.all(|step| {
                    let name = last_name(step);
                    let is_taken = ["object", "ParameterValueStruct"].iter().any(|it| it.eq_ignore_ascii_case(name));
                    !is_taken && row_in(name).is_none() && (is_row(step) || !parent(step).is_some_and(is_table))
                })
        };
        let (all, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|(path, _)| fits_an_element(path));

        let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        let mut open: Vec<(&str, &str)> = Vec::new();
        let close = |xml: &mut String, open: &mut Vec<(&str, &str)>, next: &str| {
            while let Some((_, tag)) = open.pop_if(|(path, _)| !next.starts_with(*path)) {
                let _ = writeln!(xml, "{}</{tag}>", "  ".repeat(open.len()));
            }
        };
        // A table has no element of its own: each of its rows bears its name.
        for (path, Entry { kind, value, writable }) in all.iter().filter(|(path, _)| !is_table(path)) {
            close(&mut xml, &mut open, path);
            let (indent, name) = ("  ".repeat(open.len()), last_name(path));
            let _ = if is_row(path) {
                let tag = last_name(parent(path).unwrap_or_default());
                open.push((path, tag));
                writeln!(xml, "{indent}<{tag} instance=\"{name}\" writable=\"{writable}\">")
            } else if path.ends_with('.') {
                open.push((path, name));
                writeln!(xml, "{indent}<{name} type=\"object\">")
            } else {
                writeln!(xml, "{indent}<{name} type=\"{kind}\" writable=\"{writable}\">{}</{name}>", xml::escape(value))
            };
        }
        close(&mut xml, &mut open, self.root());
        for (path, Entry { kind, value, writable }) in others.iter().filter(|(path, _)| !path.ends_with('.')) {
            let attributes = format!("name=\"{path}\" type=\"{kind}\" writable=\"{writable}\"");
            let _ = writeln!(xml, "  <parameter {attributes}>{}</parameter>", xml::escape(value));
        }
        close(&mut xml, &mut open, "");
        xml
    }
}

//! Tells a tree file's format, and reads the two flat ones.

use roxmltree::Node;

use super::{Kind, Parameter, Tree, last_name, nested, object};
use crate::case::{Problem, scalars};
use crate::device::xml;
use crate::formats;

const FORMATS: &str = "give nested XML, a saved GetParameterValues answer or GenieACS's CSV";

impl Tree {
    /// Reads nested XML, a saved GetParameterValues answer, or the CSV that GenieACS exports for a device.
    pub fn read(bytes: &[u8]) -> Result<Self, Problem> {
        let text = formats::text(bytes)?;
        let mut tree = Self::default();
        if text.trim_start().starts_with('<') {
            let document = xml::parse(if text.trim_start().starts_with("<?") { text.trim_start() } else { &text })?;
            let is_value = |node: &Node| node.tag_name().name() == "ParameterValueStruct";
            match document.descendants().any(|node| is_value(&node)) {
                true => document.descendants().filter(is_value).try_for_each(|node| tree.read_value(node))?,
                false => nested::read(&mut tree, document.root_element())?,
            }
        } else {
            tree.read_csv(&text)?;
        }
        if tree.under("").all(|it| it.is_object()) {
            return Err(Problem::new(0, "it holds no parameters", FORMATS));
        }
        tree.find_empty_tables();
        Ok(tree)
    }

    fn read_value(&mut self, pair: Node) -> Result<(), Problem> {
        let kind = xml::child(pair, "Value").and_then(|value| xml::attribute(value, "type"));
        let added = self.add(xml::text_at(pair, "Name").trim(), kind, xml::text_at(pair, "Value"), None);
        added.map_err(|problem| Problem { line: xml::line_of(pair), ..problem })
    }

    fn read_csv(&mut self, text: &str) -> Result<(), Problem> {
        let unreadable = |error: csv::Error| {
            let line = error.position().map_or(0, |it| it.line() as u32);
            Problem::new(line, "this row has more or fewer cells than the first", "export the device again")
        };
        // A spreadsheet may have saved it again with another separator.
        let separator = text.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new().delimiter(separator).from_reader(text.as_bytes());
        let headers = reader.headers().map_err(unreadable)?;
        let [path, value, is_object, writable, kind] = ["Parameter", "Value", "Object", "Writable", "Value type"]
            .map(|name| headers.iter().position(|header| header.trim().eq_ignore_ascii_case(name)));
        if path.is_none() || value.is_none() {
            return Err(Problem::new(1, "this is neither XML nor CSV with the columns Parameter and Value", FORMATS));
        }
        for record in reader.records() {
            let record = record.map_err(unreadable)?;
            let cell = |column: Option<usize>| record.get(column?).filter(|cell| !cell.is_empty());
            let written = cell(path).unwrap_or_default().trim();
            let path =
                if cell(is_object).and_then(scalars::flag) == Some(true) { object(written) } else { written.into() };
            // GenieACS also lists what it keeps about the device.
            let own = ["DeviceID", "Events", "Tags", "Downloads", "Reboot", "FactoryReset", "VirtualParameters", ""];
            if !own.contains(&path.split('.').next().unwrap_or_default()) {
                // A spreadsheet writes booleans in capitals, which CWMP does not take.
                let value = match (cell(kind).and_then(Kind::named), cell(value).unwrap_or_default()) {
                    (Some(Kind::Boolean), "TRUE") => "true",
                    (Some(Kind::Boolean), "FALSE") => "false",
                    (_, value) => value,
                };
                let added = self.add(&path, cell(kind), value, cell(writable));
                added.map_err(|it| Problem { line: record.position().map_or(0, |at| at.line() as u32), ..it })?;
            }
        }
        Ok(())
    }

    /// Values stay as the file has them: real devices do report some that their types forbid.
    pub(super) fn add(
        &mut self,
        path: &str,
        kind: Option<&str>,
        value: &str,
        access: Option<&str>,
    ) -> Result<(), Problem> {
        let is_object = path.ends_with('.');
        let kind = match kind {
            _ if is_object => Kind::String,
            Some(name) => Kind::named(name).ok_or_else(|| {
                let fix = "write string, int, unsignedInt, long, unsignedLong, decimal, boolean, dateTime, base64 or hexBinary";
                Problem::new(0, format!("`{path}` has the unknown type `{name}`"), fix)
            })?,
            None => Kind::guessed_from(value),
        };
        let writable = match access.map(str::trim) {
            Some(word) => scalars::flag(word).unwrap_or(["1", "rw", "readwrite", "w"].contains(&&*word.to_lowercase())),
            None if is_object => super::is_row(path),
            None => is_usually_writable(path),
        };
        let parameter = Parameter { path, kind, value: if is_object { "" } else { value }, writable };
        self.insert(parameter).map_err(|fault| Problem::new(0, fault.reason, "correct it, or remove it"))
    }
}

fn is_usually_writable(path: &str) -> bool {
    let name = last_name(path);
    let is_reported = [".DeviceInfo.", ".Stats.", ".Capabilities."].iter().any(|part| path.contains(part))
        || ["NumberOfEntries", "Status", "ParameterKey", "ConnectionRequestURL", "DeviceSummary"]
            .iter()
            .any(|ending| name.ends_with(ending));
    !is_reported || name == "ProvisioningCode"
}

//! Cases as CSV, xlsx or TestRail XML, which an import reads back as the same cases.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use rust_xlsxwriter::{Format as CellFormat, FormatAlign, Workbook};
use serde::Deserialize;

use super::details::{self, SHOWN, shown};
use super::role::Role;
use super::table::csv::needs_guard;
use super::testrail_xml::NO_SECTION;
use crate::case::Node;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    Csv,
    Xlsx,
    Xml,
}

/// A case to export, with its `id` and `title` written out.
pub struct Exported {
    pub file: String,
    pub document: Node,
}

/// Each column's name and width: the parts in [`SHOWN`], a step, and the details.
const COLUMNS: [(&str, u8); 16] = [
    ("ID", 12),
    ("Title", 36),
    ("Section", 18),
    ("Priority", 10),
    ("Type", 12),
    ("Tags", 14),
    ("References", 12),
    ("Description", 24),
    ("Preconditions", 28),
    ("Postconditions", 28),
    ("Step number", 8),
    ("Action", 48),
    ("Expected result", 48),
    ("Test data", 18),
    ("Casebook step", 18),
    ("Casebook case", 18),
];
/// Two elements for each section, and the case's own, stay within what an import reads.
const DEEPEST_SECTION: usize = 20;

impl ExportFormat {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Csv => "cases.csv",
            Self::Xlsx => "cases.xlsx",
            Self::Xml => "cases.xml",
        }
    }

    /// An error of the kind `InvalidData` tells of a case that does not fit the format.
    pub fn write(self, cases: &[Exported], out: impl Write + Send) -> io::Result<()> {
        match self {
            Self::Csv => write_csv(cases, out),
            Self::Xlsx => write_xlsx(cases, out),
            Self::Xml => write_xml(cases, out),
        }
    }
}

impl Exported {
    fn steps(&self) -> &[Node] {
        self.document.get("steps").map_or(&[], Node::items)
    }

    fn part(&self, role: Role) -> String {
        shown(role, role.key().and_then(|key| self.document.get(key)))
    }

    /// A row for each step. Only the first has the case's own cells.
    fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        (0..self.steps().len().max(1)).map(|at| {
            let own = |text: &dyn Fn() -> String| if at == 0 { text() } else { String::new() };
            let mut row: Vec<String> = SHOWN.iter().map(|role| own(&|| self.part(*role))).collect();
            let step = self.steps().get(at);
            row.push(step.map(|_| (at + 1).to_string()).unwrap_or_default());
            row.extend(step.map(details::of_step).unwrap_or_default());
            row.push(own(&|| details::of_case(&self.document, &self.file)));
            row
        })
    }
}

fn write_csv(cases: &[Exported], mut out: impl Write) -> io::Result<()> {
    // Without the mark, Excel reads the machine's code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut table = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
    table.write_record(COLUMNS.map(|(name, _)| name))?;
    for row in cases.iter().flat_map(Exported::rows) {
        table.write_record(row.into_iter().map(|cell| if needs_guard(&cell) { format!("'{cell}") } else { cell }))?;
    }
    table.flush()
}

fn write_xlsx(cases: &[Exported], mut out: impl Write + Send) -> io::Result<()> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet_with_constant_memory().map_err(io::Error::other)?;
    // As text, a cell stays what it is when someone edits it, too.
    let text = CellFormat::new().set_num_format("@").set_align(FormatAlign::Top);
    let (wrapped, bold) = (text.clone().set_text_wrap(), text.clone().set_bold());
    sheet.set_name("Cases").and_then(|sheet| sheet.set_freeze_panes(1, 2)).map_err(io::Error::other)?;
    for ((name, width), column) in COLUMNS.into_iter().zip(0..) {
        let sheet = sheet.set_column_width(column, width).map_err(io::Error::other)?;
        sheet.write_string_with_format(0, column, name, &bold).map_err(io::Error::other)?;
    }
    let rows = cases.iter().flat_map(|case| case.rows().map(move |row| (case, row)));
    for ((case, row), number) in rows.zip(1..) {
        for (cell, column) in row.iter().zip(0..).filter(|(cell, _)| !cell.is_empty()) {
            let format = if COLUMNS[usize::from(column)].0.starts_with("Casebook") { &text } else { &wrapped };
            sheet.write_string_with_format(number, column, cell, format).map_err(|error| {
                io::Error::new(io::ErrorKind::InvalidData, format!("{} does not fit a workbook: {error}", case.file))
            })?;
        }
    }
    workbook.save_to_writer(&mut out).map_err(io::Error::other)?;
    out.flush()
}

fn write_xml(cases: &[Exported], out: impl Write) -> io::Result<()> {
    let path = |case: &Exported| {
        let section = case.part(Role::Section);
        let names: Vec<String> = section.splitn(DEEPEST_SECTION, " > ").map(str::to_owned).collect();
        match names.iter().all(|name| !name.trim().is_empty() && name != NO_SECTION) {
            true => names,
            false if section.is_empty() => vec![NO_SECTION.to_owned()],
            false => vec![section],
        }
    };
    let mut placed: Vec<(Vec<String>, &Exported)> = cases.iter().map(|case| (path(case), case)).collect();
    placed.sort_by(|a, b| a.0.cmp(&b.0));
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write_sections(&mut xml, &placed, 0)?;
    xml.into_inner().flush()
}

fn write_sections<W: Write>(xml: &mut Writer<W>, cases: &[(Vec<String>, &Exported)], depth: usize) -> io::Result<()> {
    within(xml, "sections", |xml| {
        for section in cases.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
            let (own, below) = section.split_at(section.partition_point(|(path, _)| path.len() == depth + 1));
            within(xml, "section", |xml| {
                element(xml, "name", &section[0].0[depth])?;
                within(xml, "cases", |xml| own.iter().try_for_each(|(_, case)| write_case(xml, case)))?;
                if below.is_empty() { Ok(()) } else { write_sections(xml, below, depth + 1) }
            })?;
        }
        Ok(())
    })
}

fn write_case<W: Write>(xml: &mut Writer<W>, case: &Exported) -> io::Result<()> {
    let parts = |xml: &mut Writer<W>, parts: &[(&str, Role)]| {
        parts.iter().try_for_each(|(name, role)| element(xml, name, &case.part(*role)))
    };
    within(xml, "case", |xml| {
        parts(
            xml,
            &[
                ("id", Role::Id),
                ("title", Role::Title),
                ("type", Role::Type),
                ("priority", Role::Priority),
                ("references", Role::Reference),
            ],
        )?;
        within(xml, "custom", |xml| {
            parts(
                xml,
                &[
                    ("description", Role::Description),
                    ("tags", Role::Tags),
                    ("preconds", Role::Preconditions),
                    ("postconditions", Role::Postconditions),
                ],
            )?;
            within(xml, "steps_separated", |xml| {
                case.steps().iter().zip(1..).try_for_each(|(step, number): (_, usize)| {
                    within(xml, "step", |xml| {
                        element(xml, "index", &number.to_string())?;
                        let mut texts =
                            ["content", "expected", "data", "casebook_step"].into_iter().zip(details::of_step(step));
                        texts.try_for_each(|(name, text)| element(xml, name, &text))
                    })
                })
            })?;
            element(xml, "casebook_case", &details::of_case(&case.document, &case.file))
        })
    })
}

fn within<W: Write>(
    xml: &mut Writer<W>,
    name: &str,
    content: impl FnOnce(&mut Writer<W>) -> io::Result<()>,
) -> io::Result<()> {
    xml.create_element(name).write_inner_content(content).map(drop)
}

fn element(xml: &mut Writer<impl Write>, name: &str, text: &str) -> io::Result<()> {
    if text.is_empty() { Ok(()) } else { xml.create_element(name).write_text_content(BytesText::new(text)).map(drop) }
}

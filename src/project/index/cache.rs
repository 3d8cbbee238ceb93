//! The entries on disk, so that a restart reads only the files that changed. Any doubt discards it.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Entry;
use super::step_text::{Edition, StepText};
use super::table::Table;
use crate::project::Project;

const LONGEST_RECORD: usize = 16 << 20;
/// Step text of old versions is dropped by starting over, once it outweighs the rest by this much.
const MOST_WASTE: u64 = 32 << 20;

/// Another build may judge the same files differently.
static BUILD: LazyLock<Option<(u64, SystemTime)>> = LazyLock::new(|| {
    let program = std::env::current_exe().ok()?.metadata().ok()?;
    Some((program.len(), program.modified().ok()?))
});

#[derive(Serialize, Deserialize)]
struct Heading {
    build: Option<(u64, SystemTime)>,
    root: PathBuf,
    step_text: Edition,
    entries: usize,
}

pub fn load(path: &Path, project: &Project, step_text: &StepText) -> Option<Table> {
    let mut file = BufReader::new(File::open(path).ok()?);
    let mut buffer = Vec::new();
    let heading: Heading = read_record(&mut file, &mut buffer)?;
    if heading.build != *BUILD || heading.root != project.root() || !step_text.continues(heading.step_text) {
        return None;
    }
    let (mut table, mut text_in_use) = (Table::default(), 0);
    for _ in 0..heading.entries {
        let entry: Entry = read_record(&mut file, &mut buffer)?;
        text_in_use += u64::from(entry.step_text.length);
        table.put(entry);
    }
    (heading.step_text.length <= 2 * text_in_use + MOST_WASTE).then_some(table)
}

pub fn save(path: &Path, project: &Project, step_text: &StepText, entries: &[Arc<Entry>]) -> io::Result<()> {
    let root = project.root().to_owned();
    let heading = Heading { build: *BUILD, root, step_text: step_text.edition()?, entries: entries.len() };
    step_text.sync()?;
    let mut file = BufWriter::new(tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?);
    write_record(&mut file, &heading)?;
    entries.iter().try_for_each(|entry| write_record(&mut file, entry))?;
    let file = file.into_inner()?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}

/// Records are read one at a time, so that the file is never in memory beside its entries.
fn read_record<T: DeserializeOwned>(file: &mut impl Read, buffer: &mut Vec<u8>) -> Option<T> {
    let mut length = [0; 4];
    file.read_exact(&mut length).ok()?;
    buffer.resize(Some(u32::from_le_bytes(length) as usize).filter(|length| *length <= LONGEST_RECORD)?, 0);
    file.read_exact(buffer).ok()?;
    postcard::from_bytes(buffer).ok()
}

fn write_record(file: &mut impl Write, record: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(record).map_err(io::Error::other)?;
    file.write_all(&(bytes.len() as u32).to_le_bytes())?;
    file.write_all(&bytes)
}

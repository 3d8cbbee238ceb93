//! A backup: one zip file with the database's tables and the data folder's files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::DataFolder;
use super::store::{self, Postgres};
use crate::db::audit;
use crate::db::dump::{Outline, Replacement, Snapshot};

/// At the usual level, compressing is most of a backup's time.
const QUICKLY: i64 = 3;
const CONTENTS: &str = "casebook-backup.json";
/// A file that was changed this lately may still be being written.
const SETTLING: Duration = Duration::from_secs(60);
const MOST_SNAPSHOTS: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub made_at: DateTime<Utc>,
    database: Outline,
    /// Relative to the data folder.
    pub files: BTreeSet<String>,
    /// Attachments whose files the data folder had lost.
    pub missing: usize,
}

/// Works beside a running server. Only its owner may read the result, since it holds the key to the secrets.
pub fn back_up(data: &DataFolder, to: &Path) -> Result<Contents> {
    let cannot_write = || format!("cannot write {}", to.display());
    let folder = std::path::absolute(to)?.with_file_name("").canonicalize().with_context(cannot_write)?;
    ensure!(
        !folder.starts_with(data.root()),
        "a backup does not belong in the data folder\n  fix: name a file outside it"
    );
    ensure!(!to.exists(), "{} exists already\n  fix: name a new file", to.display());
    let postgres = Postgres::for_command(|| {
        ensure!(
            data.has_cluster(),
            "{} holds no database\n  fix: check --data, or set DATABASE_URL",
            data.root().display()
        );
        Ok(data.clone())
    })?;
    ensure!(data.was_served() || data.has_cluster(), not_ours(data));
    let draft = tempfile::Builder::new().prefix(".casebook-backup-").tempfile_in(&folder).with_context(cannot_write)?;
    let mut zip = ZipWriter::new(BufWriter::new(draft.as_file()));

    // The server writes a file before the row that names it, and removes it after. So the old files are taken before
    // the snapshot and the new ones after it, and if one of those has slipped away, a later snapshot no longer needs it.
    let (mut files, mut snapshots) = (BTreeSet::new(), 0);
    add_files(&mut zip, data, &mut files, Some(SystemTime::now() - SETTLING))?;
    let (mut snapshot, made_at, missing) = loop {
        let (mut snapshot, made_at) = (Snapshot::take(postgres.url())?, Utc::now());
        add_files(&mut zip, data, &mut files, None)?;
        let missing = snapshot.blobs()?.iter().filter(|blob| !files.contains(&format!("attachments/{blob}"))).count();
        snapshots += 1;
        if missing == 0 || snapshots == MOST_SNAPSHOTS {
            break (snapshot, made_at, missing);
        }
    };
    let contents = Contents { made_at, database: snapshot.outline()?, files, missing };
    for table in &contents.database.tables {
        zip.start_file(
            table_entry(&table.name),
            options(CompressionMethod::Deflated).compression_level(Some(QUICKLY)),
        )?;
        let mut rows = BufWriter::with_capacity(1 << 16, &mut zip);
        snapshot.write_rows(table, &mut rows)?;
        rows.flush()?;
    }
    zip.start_file(CONTENTS, options(CompressionMethod::Deflated))?;
    zip.write_all(&serde_json::to_vec_pretty(&contents)?)?;
    zip.finish()?.flush().and_then(|()| draft.as_file().sync_all()).with_context(cannot_write)?;
    draft.persist_noclobber(to).with_context(cannot_write)?;
    File::open(folder)?.sync_all()?;
    Ok(contents)
}

fn not_ours(data: &DataFolder) -> String {
    format!("{} is not a data folder of Casebook\n  fix: check --data", data.root().display())
}

fn options(method: CompressionMethod) -> SimpleFileOptions {
    SimpleFileOptions::default().compression_method(method).large_file(true).unix_permissions(0o600)
}

fn table_entry(name: &str) -> String {
    format!("database/{name}.jsonl")
}

/// Adds those that are not yet `taken`, as they are: most are pictures, which do not compress.
fn add_files(
    zip: &mut ZipWriter<BufWriter<&File>>,
    data: &DataFolder,
    taken: &mut BTreeSet<String>,
    changed_before: Option<SystemTime>,
) -> Result<()> {
    for entry in data.belongings()?.iter().flat_map(|top| WalkDir::new(top).follow_links(true)) {
        let Some(entry) = unless_gone(entry.map_err(io::Error::from))? else { continue };
        let name = entry.path().strip_prefix(data.root())?.to_str();
        let name = name.with_context(|| format!("the name of {} is not UTF-8", entry.path().display()))?;
        if !entry.file_type().is_file() || taken.contains(name) {
            continue;
        }
        let opened = unless_gone(File::open(entry.path())).with_context(|| format!("cannot read {name}"))?;
        let Some(mut file) = opened else { continue };
        let changed = file.metadata()?.modified()?;
        if changed_before.is_none_or(|moment| changed < moment) {
            zip.start_file(format!("data/{name}"), options(CompressionMethod::Stored))?;
            io::copy(&mut file, zip).with_context(|| format!("cannot copy {name}"))?;
            taken.insert(name.to_owned());
        }
    }
    Ok(())
}

fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    result.map(Some).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(None) } else { Err(error) })
}

/// Nothing is replaced until the whole backup has been read and its checksums have held.
pub fn restore(data: &DataFolder, from: &Path, may_replace: bool) -> Result<Contents> {
    let damaged = || format!("{} is damaged, or not a Casebook backup; nothing was changed", from.display());
    let file = File::open(from).with_context(|| format!("cannot read {}", from.display()))?;
    ensure!(
        !from.canonicalize()?.starts_with(data.root()),
        "the backup is in the data folder\n  fix: move it out first"
    );
    let mut zip = ZipArchive::new(BufReader::new(file)).with_context(damaged)?;
    let listed = zip.by_name(CONTENTS).with_context(damaged)?;
    let contents: Contents = serde_json::from_reader(BufReader::new(listed)).with_context(damaged)?;

    ensure!(data.was_served() || data.belongings()?.is_empty(), not_ours(data));
    let _no_server = data.lock_for_server()?;
    let postgres = Postgres::for_command(|| Ok(data.clone()))?;
    let old = data.belongings()?;
    ensure!(
        may_replace || (old.is_empty() && !Replacement::is_needed(postgres.url())?),
        "there is data in {} or its database already\n  fix: restore into a new --data folder and an empty database, or pass --replace",
        data.root().display()
    );

    let workshop = tempfile::Builder::new().prefix(".restore-").tempdir_in(data.root())?;
    let (fresh, replaced) = (workshop.path().join("new"), workshop.path().join("old"));
    fs::create_dir(&fresh).and_then(|()| fs::create_dir(&replaced))?;
    for name in &contents.files {
        let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_inside && DataFolder::is_belonging(name.split('/').next().unwrap_or_default()), damaged());
        let mut entry = zip.by_name(&format!("data/{name}")).with_context(damaged)?;
        unpack(&mut entry, &fresh.join(name)).with_context(|| format!("cannot unpack {name}; nothing was changed"))?;
    }
    let mut database = Replacement::begin(postgres.url(), &contents.database)?;
    for table in &contents.database.tables {
        let rows = BufReader::new(zip.by_name(&table_entry(&table.name)).with_context(damaged)?);
        database
            .read_rows(table, rows)
            .with_context(|| format!("cannot restore {}; nothing was changed", table.name))?;
    }
    database.finish(|conn| {
        store::detach(conn)?;
        audit::insert(conn, None, "backup restored", &contents.made_at.format("Made %Y-%m-%d %H:%M UTC").to_string())
    })?;

    let swap = || {
        old.iter().try_for_each(|path| fs::rename(path, replaced.join(path.file_name().unwrap_or_default())))?;
        for entry in fs::read_dir(&fresh)?.collect::<io::Result<Vec<_>>>()? {
            fs::rename(entry.path(), data.root().join(entry.file_name()))?;
        }
        File::open(data.root())?.sync_all()
    };
    swap().context("the database is restored, but not the files\n  fix: run this again with --replace")?;
    Ok(contents)
}

fn unpack(entry: &mut impl io::Read, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.with_file_name(""))?;
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(to)?;
    io::copy(entry, &mut file)?;
    file.sync_all()
}

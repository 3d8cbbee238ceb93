//! The files that `casebook run` and `casebook merge` write.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use askama::Template;
use tempfile::TempDir;

use super::say;
use crate::report::html::PICTURES;
use crate::report::json::Results;
use crate::report::{junit, markdown};

const PAGE: &str = "index.html";
/// Its name keeps it from being taken for a case.
pub const RESULTS: &str = "_results.json";

#[derive(clap::Args)]
pub struct Destinations {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a report as Markdown; a folder, ending in /, gets one for each case file
    #[arg(long, value_name = "PATH")]
    markdown: Option<PathBuf>,
    /// Write an HTML report with its pictures [default: a temporary folder, if there are pictures]
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

impl Destinations {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.json, &self.junit, &self.markdown, &self.report].into_iter().flatten()
    }

    /// Where the Markdown report of one case file goes, if each has its own.
    fn markdown_of(&self, file: &str) -> Option<PathBuf> {
        let folder = self.markdown.as_ref().filter(|path| is_folder(path))?;
        let inside: PathBuf = Path::new(file).components().filter(|it| matches!(it, Component::Normal(_))).collect();
        Some(folder.join(inside.with_file_name(format!("{}_report.md", inside.file_stem()?.display()))))
    }
}

fn is_folder(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"/") || path.is_dir()
}

pub struct Files<'a> {
    destinations: &'a Destinations,
    folder: PathBuf,
    /// The report's folder when none was asked for. It is kept only if it gets a picture.
    temporary: Option<TempDir>,
}

impl<'a> Files<'a> {
    /// Empties the destinations: one that cannot be written shows before the run, and no old result outlives it.
    pub fn prepare(destinations: &'a Destinations) -> Result<Self> {
        let Destinations { json, junit, markdown, report } = destinations;
        let [page, results] = [PAGE, RESULTS].map(|name| report.as_ref().map(|folder| folder.join(name)));
        let markdown = &markdown.clone().filter(|path| !is_folder(path));
        for path in [json, junit, markdown, &page, &results].into_iter().flatten() {
            write(path, |_| Ok(()))?;
        }
        let (folder, temporary) = match report {
            Some(folder) => (folder.clone(), None),
            None => {
                let temporary = TempDir::with_prefix("casebook-report-").context("cannot make a temporary folder")?;
                (temporary.path().to_owned(), Some(temporary))
            }
        };
        Ok(Self { destinations, folder, temporary })
    }

    /// Empties the old reports of the case files that are about to run.
    pub fn forget<'f>(&self, files: impl Iterator<Item = &'f str>) -> Result<()> {
        files.filter_map(|file| self.destinations.markdown_of(file)).try_for_each(|path| write(&path, |_| Ok(())))
    }

    pub fn pictures(&self) -> PathBuf {
        self.folder.join(PICTURES)
    }

    pub fn write(self, results: &Results) -> Result<()> {
        let Destinations { json, junit, markdown, report } = self.destinations;
        for path in [json, &report.as_ref().map(|folder| folder.join(RESULTS))].into_iter().flatten() {
            write(path, |file| serde_json::to_writer_pretty(&mut *file, results).map(|()| writeln!(file))?)?;
        }
        if let Some(path) = junit {
            write(path, |file| junit::write(&results.cases, file))?;
        }
        let mut reports = BTreeMap::<PathBuf, Vec<String>>::new();
        for (path, case) in results.cases.iter().filter_map(|it| Some((self.destinations.markdown_of(&it.file)?, it))) {
            reports.entry(path).or_default().push(markdown::of_case(case));
        }
        for (path, cases) in reports {
            write(&path, |file| writeln!(file, "{}", cases.join("\n\n")))?;
        }
        if let Some(path) = markdown.as_ref().filter(|path| !is_folder(path)) {
            write(path, |file| file.write_all(markdown::document(&results.report()).as_bytes()))?;
        }
        if self.temporary.is_some() && !self.pictures().exists() {
            return Ok(());
        }
        let page = self.temporary.map_or(self.folder, TempDir::keep).join(PAGE);
        write(&page, |file| results.report().write_into(file))?;
        Ok(say(format_args!("Report: {}", page.display()))?)
    }
}

fn write(path: &Path, content: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
    let writing = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = BufWriter::new(File::create(path)?);
        content(&mut file)?;
        file.flush()
    };
    writing().with_context(|| format!("cannot write {}", path.display()))
}

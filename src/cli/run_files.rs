//! The files that `casebook run` writes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use askama::Template;
use chrono::{DateTime, Utc};
use tempfile::TempDir;

use super::say;
use crate::report::html::{PICTURES, Report};
use crate::report::{json, junit};
use crate::run::CaseResult;

const PAGE: &str = "index.html";

#[derive(clap::Args)]
pub struct Destinations {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write an HTML report with its pictures [default: a temporary folder, if there are pictures]
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

pub struct Files<'a> {
    destinations: &'a Destinations,
    folder: PathBuf,
    /// The report's folder when none was asked for. It is kept only if it gets a picture.
    temporary: Option<TempDir>,
    environment: Option<String>,
    started: DateTime<Utc>,
}

impl<'a> Files<'a> {
    /// Empties the destinations: one that cannot be written shows before the run, and no old result outlives it.
    pub fn prepare(destinations: &'a Destinations, environment: Option<String>) -> Result<Self> {
        let page = destinations.report.as_ref().map(|folder| folder.join(PAGE));
        for path in [&destinations.json, &destinations.junit, &page].into_iter().flatten() {
            write(path, |_| Ok(()))?;
        }
        let (folder, temporary) = match &destinations.report {
            Some(folder) => (folder.clone(), None),
            None => {
                let temporary = TempDir::with_prefix("casebook-report-").context("cannot make a temporary folder")?;
                (temporary.path().to_owned(), Some(temporary))
            }
        };
        Ok(Self { destinations, folder, temporary, environment, started: Utc::now() })
    }

    pub fn pictures(&self) -> PathBuf {
        self.folder.join(PICTURES)
    }

    pub fn write(self, cases: &[CaseResult]) -> Result<()> {
        if let Some(path) = &self.destinations.json {
            write(path, |file| writeln!(file, "{:#}", json::document(cases)))?;
        }
        if let Some(path) = &self.destinations.junit {
            write(path, |file| junit::write(cases, file))?;
        }
        if self.temporary.is_some() && !self.pictures().exists() {
            return Ok(());
        }
        let page = self.temporary.map_or(self.folder, TempDir::keep).join(PAGE);
        let duration_ms = (Utc::now() - self.started).num_milliseconds().unsigned_abs();
        let report = Report { cases, environment: self.environment.as_deref(), started: self.started, duration_ms };
        write(&page, |file| report.write_into(file))?;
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

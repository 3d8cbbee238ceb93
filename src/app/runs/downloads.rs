//! A run as a file to keep or pass on.

use std::io::Read;

use serde::Deserialize;

use crate::app::{App, AppError, Result, Status};
use crate::report::html::Report;
use crate::report::{junit, markdown, standalone};

#[derive(Clone, Copy, Deserialize)]
pub enum ReportFormat {
    #[serde(rename = "html")]
    Html,
    #[serde(rename = "md")]
    Markdown,
    #[serde(rename = "xml")]
    Junit,
}

impl App {
    /// The file's name and content.
    pub fn run_as_file(&self, id: i64, format: ReportFormat) -> Result<(String, Vec<u8>)> {
        let (run, cases) = self.run_results(id)?;
        if run.status != Status::Done {
            return Err(AppError::Conflict(format!("Run {id} has not ended, so its report would be incomplete.")));
        }
        let (environment, duration_ms) = (run.environment.as_deref(), run.duration_ms.unwrap_or(0) as u64);
        let report = Report { cases: &cases, environment, started: run.created_at, duration_ms };
        let picture = |name: &str| {
            let ((mut file, media), mut bytes) = (self.picture(id, name).ok()?, Vec::new());
            file.read_to_end(&mut bytes).ok().map(|_| (media, bytes))
        };
        let (extension, content) = match format {
            ReportFormat::Html => ("html", standalone::document(&report, picture).map_err(anyhow::Error::from)?.into()),
            ReportFormat::Markdown => ("md", markdown::document(&report).into()),
            ReportFormat::Junit => {
                let mut xml = Vec::new();
                junit::write(&cases, &mut xml)?;
                ("xml", xml)
            }
        };
        Ok((format!("casebook-run-{id}.{extension}"), content))
    }
}

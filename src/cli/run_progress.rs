//! What `casebook run` prints as cases end.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::run_failures::Marker;
use super::{complain, counted, printable, say};
use crate::report::json::Results;
use crate::report::{duration, explanation, sign, tally};
use crate::run::{CaseResult, Outcome, RunEvent};

pub struct Progress {
    /// Drawn only on a terminal.
    bar: ProgressBar,
    pictures: PathBuf,
    ended: BTreeMap<usize, CaseResult>,
}

impl Progress {
    pub fn new(cases: usize, pictures: PathBuf) -> Self {
        let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {elapsed}").expect("it is valid");
        let bar = ProgressBar::new(cases as u64).with_style(style);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self { bar, pictures, ended: BTreeMap::new() }
    }

    pub fn show(&mut self, event: RunEvent) {
        let RunEvent::CaseEnded { case, result } = event else { return };
        // The cases go on, and clean up, even if their lines cannot be written.
        let _ = self.bar.suspend(|| say_case(&result, &self.pictures));
        self.bar.inc(1);
        self.ended.insert(case, result);
    }

    pub fn tell(&self, line: &str) {
        self.bar.suspend(|| complain(line));
    }

    /// Records the failures, and gives the results in the plan's order and the milliseconds that they took.
    pub fn finish(self, markers: &[Marker]) -> (Vec<CaseResult>, u64) {
        self.bar.finish_and_clear();
        self.ended.iter().for_each(|(case, result)| markers[*case].record(result));
        (self.ended.into_values().collect(), self.bar.elapsed().as_millis() as u64)
    }
}

/// `folder` holds the pictures.
pub fn say_case(result: &CaseResult, folder: &Path) -> io::Result<()> {
    let verdict = coloured(result.verdict, &format!("{} {:12}", sign(result.verdict), result.verdict));
    let heading = printable(&format!("{}  {} ({})", result.title, result.file, duration(result.duration_ms)));
    // A title's second line could pass for a verdict, or for a command to a CI runner.
    let heading = heading.replace('\n', " ");
    let pictures = result.steps.iter().filter(|step| !step.outcome.is_pass()).filter_map(|step| step.picture.as_ref());
    let pictures = pictures.map(|name| format!("Picture: {}", folder.join(name).display()));
    let details: String = explanation(result).into_iter().chain(pictures).map(|line| format!("\n    {line}")).collect();
    say(format_args!("{verdict} {heading}{}", printable(&details)))
}

pub fn say_totals(Results { cases, duration_ms, .. }: &Results) -> io::Result<()> {
    let totals = tally(cases).into_iter().map(|(verdict, count)| coloured(verdict, &format!("{count} {verdict}")));
    let (count, time) = (counted(cases.len(), "case"), duration(*duration_ms));
    let usage = crate::report::model::usage(cases).map(|usage| format!(" ({usage})")).unwrap_or_default();
    say(format_args!("\n{count} in {time}: {}{usage}", totals.collect::<Vec<_>>().join(", ")))
}

fn coloured(outcome: Outcome, text: &str) -> String {
    if !io::stdout().is_terminal() || std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        return text.to_owned();
    }
    let colour = match outcome {
        Outcome::Passed => 32,
        Outcome::Warning | Outcome::Blocked => 33,
        Outcome::Inconclusive => 35,
        Outcome::Failed => 31,
        Outcome::Skipped => 2,
    };
    format!("\x1b[{colour}m{text}\x1b[0m")
}

//! What `casebook run` prints as cases end.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::{complain, counted, printable, say};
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
        let verdict = coloured(result.verdict, &format!("{} {:12}", sign(result.verdict), result.verdict));
        let heading = printable(&format!("{}  {} ({})", result.title, result.file, duration(result.duration_ms)));
        let pictures =
            result.steps.iter().filter(|step| !step.outcome.is_pass()).filter_map(|step| step.picture.as_ref());
        let pictures = pictures.map(|name| format!("Picture: {}", self.pictures.join(name).display()));
        let details: String =
            explanation(&result).into_iter().chain(pictures).map(|line| format!("\n    {line}")).collect();
        // The cases go on, and clean up, even if their lines cannot be written.
        let _ = self.bar.suspend(|| say(format_args!("{verdict} {heading}{}", printable(&details))));
        self.bar.inc(1);
        self.ended.insert(case, result);
    }

    pub fn tell(&self, line: &str) {
        self.bar.suspend(|| complain(line));
    }

    /// Prints the totals, and gives the results in the plan's order.
    pub fn finish(self) -> io::Result<Vec<CaseResult>> {
        self.bar.finish_and_clear();
        let cases: Vec<CaseResult> = self.ended.into_values().collect();
        let totals = tally(&cases).into_iter().map(|(verdict, count)| coloured(verdict, &format!("{count} {verdict}")));
        let time = duration(self.bar.elapsed().as_millis() as u64);
        say(format_args!("\n{} in {time}: {}", counted(cases.len(), "case"), totals.collect::<Vec<_>>().join(", ")))?;
        Ok(cases)
    }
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

//! The `log_check` step, which warns and never fails.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::join_all;
use regex::{Regex, RegexSet};
use tokio::time::{Instant, sleep};

use super::not_among;
use crate::case::{Command, DEFAULT_TIMEOUT};
use crate::probe::log::{self, Lines, Mark};
use crate::probe::{Error, Result};
use crate::project::Log;
use crate::run::steps::{Judged, Judgement, Performer};
use crate::run::{Classification, Outcome};

/// Also the names of exceptions, such as `TypeError`.
const TROUBLE: &str =
    r"(?i:\b(error|fatal|panic|panicked|crit|critical|severe|emerg|exception|traceback)\b)|[a-z](Error|Exception)\b";
const LINES_SHOWN: usize = 20;
const PAUSE: Duration = Duration::from_millis(250);

/// Where each log ended when the case began, by its name.
pub type Marks = BTreeMap<String, Result<(Log, Mark)>>;

impl Performer<'_> {
    /// Takes the targets of the case's `log_check` steps, as they are written.
    pub async fn mark_logs(&mut self, written: &[String]) {
        let may_be_checked = |name: &str| written.iter().any(|it| it.is_empty() || it == name || it.contains('{'));
        let (targets, folder, secrets) = (self.targets, self.library.project().root(), &self.engine.settings.secrets);
        let marking = targets.logs.iter().filter(|(name, _)| may_be_checked(name)).map(|(name, log)| async move {
            let marked = match targets.log(log, secrets) {
                Ok(log) => log::mark(&log, folder, DEFAULT_TIMEOUT).await.map(|mark| (log, mark)),
                Err(fault) => Err(Error::Blocked(fault.to_string())),
            };
            (name.clone(), marked)
        });
        self.marks = join_all(marking).await.into_iter().collect();
    }

    pub(super) async fn check_logs(&mut self, command: &Command, timeout: Duration) -> Judged {
        let name = Some(command.target.trim()).filter(|name| !name.is_empty());
        let marks: Vec<_> = self.marks.iter().filter(|(own, _)| name.is_none_or(|name| name == *own)).collect();
        if marks.is_empty() {
            return Err(Judgement::new(Outcome::Inconclusive, not_among(&self.targets.logs, "logs", name)));
        }
        let (awaited, deadline) = (command.optional("contains"), Instant::now() + timeout);
        let folder = self.library.project().root();
        let lacks =
            |logs: &[Result<Lines>]| awaited.filter(|it| !logs.iter().flatten().any(|lines| lines.text.contains(it)));
        let logs = loop {
            let mut logs = Vec::new();
            for (_, marked) in &marks {
                logs.push(match marked {
                    Ok((log, mark)) => log::since(log, folder, mark, timeout.max(DEFAULT_TIMEOUT)).await,
                    Err(error) => Err(error.clone()),
                });
            }
            if lacks(&logs).is_none() || logs.iter().all(Result::is_err) || Instant::now() >= deadline {
                break logs;
            }
            sleep(PAUSE).await;
        };

        let trouble = Regex::new(command.optional("pattern").unwrap_or(TROUBLE)).map_err(Judgement::blocked)?;
        let ignored = RegexSet::new(command.list("ignore")).map_err(Judgement::blocked)?;
        let is_trouble = |line: &&str| {
            trouble.is_match(line) && !ignored.is_match(line) && !awaited.is_some_and(|awaited| line.contains(awaited))
        };
        let (mut warnings, mut shown) = (Vec::new(), Vec::new());
        for ((name, _), log) in marks.iter().zip(&logs) {
            match log {
                Ok(Lines { text, gap }) => {
                    let lines: Vec<&str> = text.lines().filter(is_trouble).collect();
                    let count =
                        if lines.len() == 1 { "1 new line".into() } else { format!("{} new lines", lines.len()) };
                    warnings.extend((!lines.is_empty()).then(|| format!("The log `{name}` has {count} to look into.")));
                    warnings.extend(gap.iter().map(|gap| format!("`{name}`: {gap}")));
                    shown.extend(lines.into_iter().take(LINES_SHOWN));
                }
                Err(error) => warnings.push(format!("`{name}` was not checked. {error}")),
            }
        }
        warnings.extend(lacks(&logs).map(|awaited| format!("No new line holds “{awaited}”.")));
        if warnings.is_empty() {
            return Ok(Judgement::passed());
        }
        let mut judgement = Judgement::new(Outcome::Warning, warnings.join(" ")).classified(Classification::LogFinding);
        judgement.answer = (!shown.is_empty()).then(|| shown.join("\n"));
        Ok(judgement)
    }
}

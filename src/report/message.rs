//! A run as a mail, in HTML and text. However many cases fail, it stays short enough for a mail client.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use askama::Template;

use super::html::Report;
use super::mailed_findings::MailedFinding;
use super::{duration, findings, sign, tally};
use crate::mail::{Message, Picture};
use crate::run::{CaseResult, Likeness, Outcome, StepResult};

const MOST_EXPLAINED: usize = 8;
const MOST_LISTED: usize = 20;
const PICTURE_BUDGET: usize = 1 << 20;

/// Why a case that did not pass is no news.
pub enum Excuse {
    /// With its triage mark.
    Known(String),
    /// With the reason.
    Quarantined(String),
}

pub struct RunMail<'a> {
    pub title: &'a str,
    pub verdict: Outcome,
    pub report: Report<'a>,
    /// By the case's position. `None` where no history tells new failures from known ones.
    pub excuses: Option<HashMap<usize, Excuse>>,
    /// How many cases pass that did not in the run before.
    pub fixed: usize,
    /// The greatest news first.
    pub findings: Vec<MailedFinding>,
    /// How many cases of the plan were left to people.
    pub manual: usize,
    /// The run's page.
    pub link: Option<String>,
    /// The folder of the steps' pictures.
    pub pictures: &'a Path,
}

struct Item<'a> {
    case: &'a CaseResult,
    link: Option<String>,
    note: &'a str,
    /// The step to explain, and its picture's name.
    step: Option<&'a StepResult>,
    picture: Option<&'a str>,
    is_explained: bool,
}

struct Section<'a> {
    heading: &'static str,
    total: usize,
    items: Vec<Item<'a>>,
}

#[derive(Template)]
#[template(path = "report/mail.html")]
struct Html<'a> {
    mail: &'a RunMail<'a>,
    sections: &'a [Section<'a>],
}

impl<'a> RunMail<'a> {
    pub fn message(&self, to: Vec<String>) -> askama::Result<Message> {
        let mut sections = self.sections();
        let pictures = self.attach_pictures(&mut sections[0]);
        let subject = self.subject(&sections);
        sections.retain(|section| section.total > 0);
        let html = Html { mail: self, sections: &sections }.render()?;
        Ok(Message { to, subject, text: self.text(&sections), html: Some(html), pictures })
    }

    /// New, known and quarantined cases, and then those with a warning or skipped.
    fn sections(&self) -> Vec<Section<'_>> {
        let first = if self.excuses.is_some() { "New failures" } else { "Failures" };
        let headings = [first, "Known failures", "Quarantined", "Warnings", "Skipped"];
        let mut sections = Vec::from(headings.map(|heading| Section { heading, total: 0, items: Vec::new() }));
        let cases = self.report.cases;
        let with_verdict = |(verdict, _)| cases.iter().enumerate().filter(move |(_, case)| case.verdict == verdict);
        for (position, case) in tally(cases).into_iter().flat_map(with_verdict) {
            let (at, note) = match (case.verdict, self.excuses.as_ref().and_then(|excuses| excuses.get(&position))) {
                (Outcome::Passed, _) => continue,
                (_, Some(Excuse::Known(mark))) => (1, mark),
                (_, Some(Excuse::Quarantined(reason))) => (2, reason),
                (Outcome::Warning, None) => (3, &case.message),
                (Outcome::Skipped, None) => (4, &case.message),
                (_, None) => (0, &case.message),
            };
            let section = &mut sections[at];
            section.total += 1;
            if section.total <= if at < 3 { MOST_LISTED } else { MOST_EXPLAINED } {
                let is_explained = at == 0 && section.total <= MOST_EXPLAINED;
                let step = case.steps.iter().find(|step| is_explained && step.outcome == case.verdict);
                let link = self.link.as_ref().map(|run| format!("{run}?case={position}"));
                section.items.push(Item { case, link, note, step, picture: None, is_explained });
            }
        }
        sections
    }

    fn attach_pictures(&self, section: &mut Section<'_>) -> Vec<Picture> {
        let (mut pictures, mut budget) = (Vec::new(), PICTURE_BUDGET);
        for item in &mut section.items {
            let name = item.step.and_then(|step| step.picture.as_deref());
            let Some(name) = name.filter(|name| name.ends_with(".jpg") && !name.contains('/')) else { continue };
            if let Some(bytes) = std::fs::read(self.pictures.join(name)).ok().filter(|bytes| bytes.len() <= budget) {
                budget -= bytes.len();
                item.picture = Some(name);
                pictures.push(Picture { name: name.to_owned(), bytes });
            }
        }
        pictures
    }

    /// `Failed: Nightly on staging: 2 failed, 38 passed (1 new)`
    fn subject(&self, sections: &[Section<'_>]) -> String {
        let place = self.report.environment.map(|name| format!(" on {}", clip(name, 30))).unwrap_or_default();
        let [new, known, quarantined] = [0, 1, 2].map(|at| sections[at].total);
        let news = match self.excuses {
            Some(_) if new > 0 => format!(" ({new} new)"),
            Some(_) if known + quarantined > 0 => " (none new)".to_owned(),
            _ => String::new(),
        };
        format!("{}: {}{place}: {}{news}", self.headline(), clip(self.title, 60), self.counts())
    }

    fn headline(&self) -> String {
        let word = self.verdict.as_str();
        word[..1].to_uppercase() + &word[1..]
    }

    /// Each word with its colour and count. As on the run's page, quarantined cases are counted apart.
    fn figures(&self) -> Vec<(&'static str, &'static str, usize)> {
        let excuses = self.excuses.iter().flatten().filter(|(_, excuse)| matches!(excuse, Excuse::Quarantined(_)));
        let apart: Vec<Outcome> = excuses.filter_map(|(at, _)| Some(self.report.cases.get(*at)?.verdict)).collect();
        let figure = |(verdict, count): (Outcome, usize)| {
            (verdict.as_str(), colour(&verdict), count - apart.iter().filter(|other| **other == verdict).count())
        };
        let quarantined = ("quarantined", colour(&Outcome::Skipped), apart.len());
        tally(self.report.cases).into_iter().map(figure).chain([quarantined]).filter(|(.., count)| *count > 0).collect()
    }

    fn counts(&self) -> String {
        self.figures().iter().map(|(word, _, count)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
    }

    fn remarks(&self) -> Vec<String> {
        let Report { environment, started, duration_ms, .. } = self.report;
        let place = environment.map(|name| format!(" on {}", clip(name, 60))).unwrap_or_default();
        let started = started.format("%Y-%m-%d %H:%M UTC");
        let mut remarks = vec![format!("Started {started}{place}, and took {}.", duration(duration_ms))];
        let captures = self.report.cases.iter().flat_map(|case| &case.steps).flat_map(|step| &step.captures);
        let unlike = captures.filter(|it| matches!(it.likeness, Likeness::Changed | Likeness::New)).count();
        for (count, one, several) in [
            (unlike, "capture is new or has changed", "captures are new or have changed"),
            (self.fixed, "case passes again", "cases pass again"),
            (self.manual, "more case of this plan is manual", "more cases of this plan are manual"),
        ] {
            remarks.extend((count > 0).then(|| format!("{count} {}.", if count == 1 { one } else { several })));
        }
        remarks
    }

    fn text(&self, sections: &[Section<'_>]) -> String {
        let mut lines = vec![format!("{}: {}", self.headline(), clip(self.title, 120)), self.counts()];
        lines.extend(self.remarks().into_iter().chain(self.link.clone()));
        for section in sections {
            lines.push(format!("\n{} ({})", section.heading.to_uppercase(), section.total));
            for item in &section.items {
                lines.push(format!("\n{} {}: {}", sign(item.case.verdict), item.case.verdict, item.name()));
                lines.extend(item.step.map(|step| format!("    {}", clip(&step.summary, 200))));
                lines.push(format!("    {}", item.told()));
                lines.extend(item.findings().iter().map(|(heading, text)| format!("    {heading}: {text}")));
            }
            lines.extend(section.rest().map(|rest| format!("\n… and {rest} more.")));
        }
        lines.extend((!self.findings.is_empty()).then(|| format!("\nFINDINGS ({})", self.findings.len())));
        for finding in self.listed_findings() {
            lines.push(format!("\n{}: {}", finding.news, finding.name()));
            lines.extend(finding.told().into_iter().chain(finding.link.clone()).map(|line| format!("    {line}")));
        }
        lines.extend(self.unlisted_findings().map(|rest| format!("\n… and {rest} more.")));
        lines.join("\n") + "\n"
    }

    fn listed_findings(&self) -> &[MailedFinding] {
        &self.findings[..self.findings.len().min(MOST_LISTED)]
    }

    fn unlisted_findings(&self) -> Option<usize> {
        self.findings.len().checked_sub(MOST_LISTED).filter(|rest| *rest > 0)
    }
}

impl MailedFinding {
    fn name(&self) -> String {
        let place = if self.place.is_empty() { String::new() } else { format!(", {}", clip(&self.place, 100)) };
        format!("{} ({}{place})", clip(&self.title, 120), self.severity)
    }

    fn told(&self) -> Vec<String> {
        self.evidence.iter().take(if self.is_closed { 0 } else { 2 }).map(|line| clip(line, 140).into()).collect()
    }

    fn outcome(&self) -> Outcome {
        match self.severity.as_str() {
            _ if self.is_closed => Outcome::Passed,
            "warning" => Outcome::Warning,
            _ => Outcome::Failed,
        }
    }
}

impl Section<'_> {
    fn rest(&self) -> Option<usize> {
        Some(self.total - self.items.len()).filter(|rest| *rest > 0)
    }
}

impl Item<'_> {
    fn name(&self) -> String {
        let CaseResult { id, title, .. } = self.case;
        if id == title { clip(id, 120).into() } else { format!("{} ({})", clip(title, 120), clip(id, 40)) }
    }

    fn told(&self) -> Cow<'_, str> {
        clip(self.note, if self.is_explained { 400 } else { 140 })
    }

    fn findings(&self) -> Vec<(&'static str, String)> {
        self.step.into_iter().flat_map(findings).map(|(heading, text)| (heading, clip(&text, 240).into())).collect()
    }
}

/// The start of a text, on one line.
fn clip(text: &str, most: usize) -> Cow<'_, str> {
    let end = text.char_indices().nth(most).map(|(at, _)| at);
    if end.is_none() && !text.contains(char::is_control) {
        return text.into();
    }
    let start = text[..end.unwrap_or(text.len())].replace(char::is_control, " ");
    (start + if end.is_some() { "…" } else { "" }).into()
}

fn colour(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Passed => "#17793f",
        Outcome::Warning => "#985f00",
        Outcome::Inconclusive | Outcome::Blocked => "#8143c0",
        Outcome::Failed => "#c62a2f",
        Outcome::Skipped => "#646977",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn five_thousand_failures_make_a_short_mail_with_the_new_ones_first() {
        let long = "<b>word</b> and more words. ".repeat(100);
        let case = |n| CaseResult::without_steps(&format!("C{n}"), &long, "a.yaml", Outcome::Failed, &long);
        let cases: Vec<_> = (0..5000).map(case).collect();
        let excuse = |at| if at < 100 { Excuse::Quarantined("Flaky".into()) } else { Excuse::Known("BUG-7".into()) };
        let mail = RunMail {
            title: "Nightly",
            verdict: Outcome::Failed,
            report: Report { cases: &cases, environment: Some("staging"), started: Default::default(), duration_ms: 5 },
            excuses: Some((0..4000).map(|at| (at, excuse(at))).collect()),
            fixed: 1,
            findings: Vec::new(),
            manual: 2,
            link: Some("https://example.com/qa/runs/7".into()),
            pictures: Path::new(""),
        };
        let Message { subject, text, html, .. } = mail.message(Vec::new()).unwrap();
        assert_eq!(subject, "Failed: Nightly on staging: 4900 failed, 100 quarantined (1000 new)");
        let html = html.unwrap();
        // Gmail cuts a mail off at 102 KB.
        assert!(html.len() < 80_000 && text.len() < 30_000 && !html.contains("<b>word"), "{}", html.len());
        for body in [text, html] {
            let places =
                ["1 case passes again", "2 more cases", "(C4000)", "980 more", "(C100)", "BUG-7", "(C0)", "Flaky"];
            assert!(places.map(|words| body.find(words).unwrap()).is_sorted());
        }
    }
}

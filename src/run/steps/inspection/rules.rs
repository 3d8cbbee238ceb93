//! The `check_rules` step.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use url::{Origin, Position, Url};

use super::links::add_broken_links;
use crate::browser::{Error, Page, Rest, Result, Sighting, Target};
use crate::case::measures::fits;
use crate::case::{Attribute, Audit, Rule, RuleCheck, Severity, Sought};
use crate::probe::http::Client;
use crate::run::steps::absence::{Wiped, asks_for_absence};
use crate::run::steps::{Instruction, Judged, Judgement, Performer, web_address};
use crate::run::{Check, Observation, Observer, Outcome};

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
const MOST_NAMED: usize = 3;

/// One page, and what its rules may use.
pub(super) struct Inspector<'a> {
    pub page: &'a Page,
    pub client: &'a Client,
    /// The environment's hosts.
    pub own: Vec<Origin>,
    pub timeout: Duration,
    /// Until when a text or an element may yet come or go.
    patient_until: Instant,
    wiped: &'a Wiped,
}

impl Performer<'_> {
    pub(super) async fn check_rules(&mut self, Instruction { command, timeout, .. }: &Instruction<'_>) -> Judged {
        self.hide_page_cookies().await;
        let page = self.page().expect("the step has opened a page");
        let Rest { address, is_blank, status, awaited, settled } = page.at_rest(*timeout).await?;
        let url = web_address(&address, None)?;
        let mut own: Vec<_> = self.engine.hosts().collect();
        own.extend(self.base_url()?.iter().chain([&url]).map(Url::origin));
        let (client, patient_until) = (self.engine.http_client().await, Instant::now() + *timeout / 5);
        let wiped = &self.sessions[&self.user].wiped;
        let inspector = Inspector { page, client, own, timeout: *timeout, patient_until, wiped };
        let place = place_of(&url, self.engine.serves(&url));

        let mut whole = Judgement::nothing_done();
        for rule in self.library.rules().chosen(&command.target) {
            match rule {
                Err(problem) => whole.add(Judgement::blocked(format!("Here {problem}; {}.", problem.fix))),
                Ok(rule) if !rule.applies_to(&url) => {}
                Ok(rule) => {
                    let (violations, errors) = inspector.violations_of(rule).await;
                    // A blank page keeps any rule of absence, so it closes no finding. Nor does a rule checked in part.
                    if !violations.is_empty() || errors.is_empty() && !is_blank {
                        whole.add(self.judgement_of(rule, &place, violations));
                    }
                    errors.into_iter().for_each(|error| whole.add(unchecked(rule, error)));
                }
            }
        }
        let now = web_address(&page.location(*timeout).await?, None).ok();
        if now.is_none_or(|now| place_of(&now, self.engine.serves(&now)) != place) {
            let message =
                format!("The browser left {address} while its rules were checked. Wait for the next page first.");
            return Err(Judgement::new(Outcome::Inconclusive, message));
        }
        let waits = awaited.iter().map(|address| match Url::parse(address) {
            Ok(url) => format!("Waits for {}", place_of(&url, self.engine.serves(&url))),
            Err(_) => "Waits".to_owned(),
        });
        let caveats: BTreeSet<String> = waits.chain((status >= 400).then(|| format!("Status {status}"))).collect();
        for observation in &mut whole.inspected.observations {
            observation.caveats = caveats.iter().cloned().collect();
        }
        if is_blank && !whole.is_stop() {
            whole.add(Judgement::blocked("The page is blank, so keeping its rules proves nothing."));
        } else if whole.outcome == Outcome::Skipped {
            whole = Judgement::new(Outcome::Inconclusive, format!("None of these rules applies to {address}."));
        } else {
            whole.add(settled.into());
        }
        Ok(whole)
    }

    fn judgement_of(&self, rule: &Rule, place: &str, violations: Vec<String>) -> Judgement {
        let evidence: Vec<String> = violations.iter().map(|violation| self.foreign(violation)).collect();
        let (passed, found) = (evidence.is_empty(), Some(evidence.join("\n")).filter(|found| !found.is_empty()));
        let observation = self.keyed(Observation {
            key: String::new(),
            checker: Observer::Rule,
            name: rule.name.clone(),
            title: rule.title.clone(),
            place: place.to_owned(),
            severity: rule.severity,
            passed,
            evidence,
            caveats: Vec::new(),
        });
        let broken = |outcome| Judgement::new(outcome, format!("The page breaks the rule “{}”.", rule.title));
        let mut judgement = match (self.excuse(&observation), rule.severity) {
            _ if passed => Judgement::passed(),
            (Some(excuse), _) => excuse,
            (None, Severity::Warning) => broken(Outcome::Warning),
            (None, Severity::Error | Severity::Critical) => broken(Outcome::Failed),
        };
        let checks = vec![Check { name: rule.title.clone(), passed, expected: None, found }];
        judgement.inspected.observations.push(observation);
        Judgement { checks, ..judgement }
    }
}

fn unchecked(rule: &Rule, error: Error) -> Judgement {
    match error {
        Error::Unresponsive => Judgement::new(
            Outcome::Inconclusive,
            format!("“{}” was not wholly checked in time. Give the step a longer `timeout`.", rule.title),
        ),
        error => Judgement::from(error).at(|| format!("In the rule `{}`", rule.name)),
    }
}

impl Inspector<'_> {
    /// What was found, and each reason for which a check did not come to its end.
    async fn violations_of(&self, rule: &Rule) -> (Vec<String>, Vec<Error>) {
        let (mut all, mut errors) = (Vec::new(), Vec::new());
        for check in &rule.checks {
            let (before, may_change) = (all.len(), !matches!(check, RuleCheck::Audit { .. }));
            let mut ended = self.add_violations(check, &mut all).await;
            while may_change && all.len() > before && Instant::now() < self.patient_until {
                sleep(BETWEEN_LOOKS).await;
                all.truncate(before);
                ended = self.add_violations(check, &mut all).await;
            }
            errors.extend(ended.err());
        }
        errors.dedup_by_key(|error| error.to_string());
        (all, errors)
    }

    /// What it adds holds even if it ends in an error.
    async fn add_violations(&self, check: &RuleCheck, all: &mut Vec<String>) -> Result<()> {
        match check {
            RuleCheck::Text(sought) => match self.page.texts_shown(&self.target(sought)).await? {
                None => all.push(self.no_region(sought)),
                Some(shown) => {
                    let quoted: Vec<String> = shown.iter().map(|text| format!("“{text}”")).collect();
                    all.extend(self.miscount(sought, &quoted));
                }
            },
            RuleCheck::Element { sought, with_hidden, attribute } => {
                let name = attribute.as_ref().map(|attribute| attribute.name.as_str());
                match self.page.elements_called(&self.target(sought), *with_hidden, name).await? {
                    None => all.push(self.no_region(sought)),
                    Some(found) => {
                        let names: Vec<String> = found.iter().map(|element| element.name.clone()).collect();
                        all.extend(self.miscount(sought, &names));
                        all.extend(found.iter().filter_map(|element| wrong_attribute(element, attribute.as_ref()?)));
                    }
                }
            }
            RuleCheck::Audit { audit, ignored, standards } => {
                let heeded = |now: Vec<String>, wiped: &[String]| {
                    let mut lines = now;
                    for line in wiped {
                        lines.extend((!lines.contains(line)).then(|| line.clone()));
                    }
                    lines.into_iter().filter(|line| !is_ignored(line, ignored))
                };
                let (now, wiped) = (self.page.faults_of_document(), &self.wiped.faults);
                match audit {
                    Audit::Console => all.extend(heeded(now.console, &wiped.console)),
                    Audit::Requests => all.extend(heeded(now.failed_requests, &wiped.failed_requests)),
                    Audit::Images => self.add_broken_images(ignored, all).await?,
                    Audit::Links => add_broken_links(self, ignored, all).await?,
                    Audit::Accessibility => {
                        let found = self.page.accessibility_violations(standards, ignored, &self.own, self.timeout);
                        all.extend(found.await?);
                    }
                }
            }
        }
        match check {
            RuleCheck::Text(sought) | RuleCheck::Element { sought, .. } if asks_for_absence(sought.count) => {
                self.wiped.doubt_of(&sought.label).map_or(Ok(()), |doubt| Err(Error::Undecided(doubt)))
            }
            _ => Ok(()),
        }
    }

    /// What must be absent is not excused by its letter case.
    fn target(&self, Sought { label, within, count }: &Sought) -> Target {
        let (label, within) = (label.clone(), within.clone());
        Target { label, within, nth: None, timeout: self.timeout, is_any_case: count.admits(0) }
    }

    /// A region that is not there would keep any check of absence.
    fn no_region(&self, sought: &Sought) -> String {
        format!("{}: the page shows no such region", self.target(sought))
    }

    fn miscount(&self, sought: &Sought, found: &[String]) -> Option<String> {
        let named = found[..found.len().min(MOST_NAMED)].join(", ");
        let named = if named.is_empty() { named } else { format!(": {named}") };
        (!sought.count.admits(found.len()))
            .then(|| format!("{}: expected {}, found {}{named}", self.target(sought), sought.count, found.len()))
    }

    async fn add_broken_images(&self, ignored: &[String], broken: &mut Vec<String>) -> Result<()> {
        let mut awaited = None;
        for Sighting { name, value, is_awaited } in self.page.images_not_shown(self.timeout).await? {
            let address = value.unwrap_or_default();
            let is_foreign = web_address(&address, None).is_ok_and(|url| !self.own.contains(&url.origin()));
            match is_awaited {
                _ if is_foreign || is_ignored(&address, ignored) => {}
                true => awaited = Some(address),
                false if name.is_empty() => broken.push(format!("The image {address} cannot be shown")),
                false => broken.push(format!("The image {address} (“{name}”) cannot be shown")),
            }
        }
        awaited.map_or(Ok(()), |address| Err(Error::Undecided(format!("The image {address} is still loading."))))
    }
}

fn wrong_attribute(element: &Sighting, Attribute { name, value: wanted }: &Attribute) -> Option<String> {
    match (&element.value, wanted) {
        (None, _) => Some(format!("{} has no `{name}`", element.name)),
        (Some(value), Some(wanted)) if !fits(wanted, "(?s:.*)", value) => {
            Some(format!("{} has `{name}` “{value}”, not “{wanted}”", element.name))
        }
        _ => None,
    }
}

pub(super) fn is_ignored(text: &str, patterns: &[String]) -> bool {
    patterns.iter().any(|pattern| fits(&format!("*{pattern}*"), "(?s:.*)", text))
}

/// What stays the same of an address from run to run. A `site` has another port in each.
fn place_of(url: &Url, is_served: bool) -> String {
    let is_id = |part: &str| {
        let is_code = part.len() >= 8 && part.chars().all(|it| it.is_ascii_hexdigit() || it == '-');
        part.contains(|it: char| it.is_ascii_digit()) && (is_code || part.chars().all(|it| it.is_ascii_digit()))
    };
    let general =
        |path: &str| path.split('/').map(|part| if is_id(part) { "*" } else { part }).collect::<Vec<_>>().join("/");
    let route = url.fragment().filter(|route| route.starts_with(['/', '!'])).and_then(|route| route.split('?').next());
    let host = if is_served { "" } else { &url[Position::BeforeHost..Position::AfterPort] };
    [host, &general(url.path()), &route.map(|route| format!("#{}", general(route))).unwrap_or_default()].concat()
}

//! How much of TestRail's case a case still says. `docs/testrail.md` has the formula.

mod steps;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::steps::Traced;
use crate::case::Node;
use crate::formats::testrail::Source;
use crate::run::Library;
use crate::words::words;

const FACT: u32 = 1;
const ACTION: u32 = 2;
const EXPECTATION: u32 = 3;
/// Texts that are less alike are not the same one, edited.
const LEAST_LIKENESS: f64 = 0.5;

words! {
    /// What has become of one of TestRail's texts.
    #[schema(as = TestRailFidelity)]
    Fidelity {
        Kept = "kept",
        Merged = "merged",
        Moved = "moved",
        Changed = "changed",
        Dropped = "dropped",
        /// Of an expectation.
        Lost = "lost",
        /// TestRail no longer has it, and the case does.
        Withdrawn = "withdrawn",
        /// Only the case has it, which costs nothing.
        Added = "added",
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = TestRailValidation)]
pub struct Validation {
    pub score: u8,
    /// TestRail's case is no longer the one that was imported.
    pub has_drifted: bool,
    pub findings: Vec<Finding>,
    pub preconditions: Vec<String>,
    pub steps: Vec<Pair>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = TestRailFinding)]
pub struct Finding {
    /// `Fields`, `Preconditions`, `Steps` or `Expectations`.
    pub section: String,
    pub place: String,
    pub kind: Fidelity,
    pub testrail: Option<String>,
    pub casebook: Option<String>,
    /// TestRail has changed this since the import. Otherwise the case has.
    pub is_drift: bool,
}

/// One of TestRail's steps, and the case's steps that stand for it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = TestRailStepPair)]
pub struct Pair {
    pub action: String,
    pub expected: String,
    pub kind: Fidelity,
    pub converted: Vec<Converted>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = TestRailConvertedStep)]
pub struct Converted {
    pub number: usize,
    pub action: String,
    pub expected: String,
}

impl Fidelity {
    /// The quarters of its weight that a text earns.
    fn quarters(self) -> u32 {
        match self {
            Self::Kept => 4,
            Self::Merged => 3,
            Self::Moved | Self::Changed => 2,
            Self::Dropped | Self::Lost | Self::Withdrawn | Self::Added => 0,
        }
    }
}

#[derive(Default)]
struct Tally {
    earned: u32,
    possible: u32,
    findings: Vec<Finding>,
    /// Every text of the case as it was imported, if that is known.
    imported: Option<Vec<String>>,
}

impl Tally {
    fn was_imported(&self, text: &str) -> bool {
        self.imported.as_ref().is_some_and(|texts| texts.contains(&folded(text)))
    }

    fn add(
        &mut self,
        (section, place): (&str, String),
        weight: u32,
        kind: Fidelity,
        testrail: Option<&str>,
        casebook: Option<&str>,
    ) {
        self.earned += weight * kind.quarters();
        self.possible += if kind == Fidelity::Added { 0 } else { weight * 4 };
        let is_new = self.imported.is_some() && testrail.is_some_and(|text| !self.was_imported(text));
        let [testrail, casebook] = [testrail, casebook].map(|text| text.map(str::to_owned));
        let is_drift = is_new || kind == Fidelity::Withdrawn;
        let finding = Finding { section: section.to_owned(), place, kind, testrail, casebook, is_drift };
        self.findings.extend((kind != Fidelity::Kept).then_some(finding));
    }

    /// For a text of the case's that stands for none of TestRail's.
    fn add_own(&mut self, place: (&str, String), weight: u32, text: &str) {
        let kind = if self.was_imported(text) { Fidelity::Withdrawn } else { Fidelity::Added };
        self.add(place, weight, kind, None, Some(text));
    }

    fn add_lines(&mut self, section: &str, key: &str, weight: u32, theirs: &Node, ours: &Node) {
        let (theirs, mut ours) = (theirs.lines_at(key), ours.lines_at(key));
        let (same, others): (Vec<_>, Vec<_>) =
            theirs.iter().zip(1..).partition(|(line, _): &(_, u32)| ours.iter().any(|it| folded(it) == folded(line)));
        ours.retain(|line| same.iter().all(|(it, _)| folded(it) != folded(line)));
        let place = |number: u32| (section, format!("{} {number}", key.trim_end_matches('s')));
        same.iter().for_each(|(_, number)| self.add(place(*number), weight, Fidelity::Kept, None, None));
        for (line, number) in others {
            let edited = most_alike(line, ours.iter().map(String::as_str).enumerate()).map(|at| ours.remove(at));
            let kind = if edited.is_some() {
                Fidelity::Changed
            } else if weight == EXPECTATION {
                Fidelity::Lost
            } else {
                Fidelity::Dropped
            };
            self.add(place(number), weight, kind, Some(line), edited.as_deref());
        }
        ours.iter().for_each(|line| self.add_own((section, key.trim_end_matches('s').to_owned()), weight, line));
    }
}

const FACTS: [&str; 4] = ["title", "priority", "type", "reference"];

/// `imported` is the source as the snapshot has it.
pub fn validate(case: &Node, source: &Source, imported: Option<&Source>, library: &Library) -> Validation {
    let convert = |source: &Source| source.to_case(&|_| String::new());
    let theirs = convert(source);
    let mut tally = Tally { imported: imported.map(|source| texts_of(&convert(source))), ..Tally::default() };
    for key in FACTS {
        let [Some(their), our] =
            [&theirs, case].map(|it| Some(it.lines_at(key).join(", ")).filter(|it| !it.is_empty()))
        else {
            continue;
        };
        let kind = match &our {
            Some(our) if folded(our) == folded(&their) => Fidelity::Kept,
            Some(_) => Fidelity::Changed,
            None => Fidelity::Dropped,
        };
        tally.add(("Fields", key.to_owned()), FACT, kind, Some(&their), our.as_deref());
    }
    tally.add_lines("Preconditions", "preconditions", FACT, &theirs, case);
    let traced = Traced::of(&theirs, case, library);
    traced.tally(&mut tally);
    tally.add_lines("Expectations", "postconditions", EXPECTATION, &theirs, case);
    Validation {
        score: (100 * tally.earned / tally.possible.max(1)) as u8,
        has_drifted: imported.is_some_and(|imported| imported != source),
        findings: tally.findings,
        preconditions: theirs.lines_at("preconditions"),
        steps: traced.pairs(),
    }
}

fn texts_of(case: &Node) -> Vec<String> {
    let steps = case.get("steps").map_or(&[][..], Node::items).iter();
    let of_steps =
        steps.flat_map(|step| step.text_at("action").map(str::to_owned).into_iter().chain(step.lines_at("expected")));
    let own = FACTS.into_iter().chain(["preconditions", "postconditions"]).flat_map(|key| case.lines_at(key));
    own.chain(of_steps).map(|text| folded(&text)).collect()
}

/// Spaces and a last full stop make no difference.
fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches('.').to_owned()
}

fn most_alike<'a>(text: &str, others: impl Iterator<Item = (usize, &'a str)>) -> Option<usize> {
    let likeness =
        |(at, other): (usize, &str)| (at, strsim::sorensen_dice(&text.to_lowercase(), &other.to_lowercase()));
    let alike = others.map(likeness).filter(|(_, likeness)| *likeness >= LEAST_LIKENESS);
    alike.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(at, _)| at)
}

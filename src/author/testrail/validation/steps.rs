//! Finds each of TestRail's steps and expectations among a case's steps.

use std::cell::OnceCell;
use std::ops::Range;

use similar::{Algorithm, DiffOp};

use super::{ACTION, Converted, EXPECTATION, Fidelity, Pair, Tally, folded, most_alike};
use crate::case::catalogue::{Family, Op};
use crate::case::{Node, Step};
use crate::run::{Explanation, Library};

/// A step's texts, and what the grammar makes of them.
struct Said<'a> {
    step: Option<Step>,
    /// Its action, or else the line that its verb makes.
    action: String,
    expected: Vec<String>,
    library: &'a Library,
    reading: OnceCell<Explanation>,
}

pub struct Traced<'a> {
    theirs: Vec<Said<'a>>,
    ours: Vec<Said<'a>>,
    /// For each of theirs, what has become of it, and the steps of ours that do it.
    fates: Vec<(Fidelity, Range<usize>)>,
}

impl<'a> Said<'a> {
    fn all(case: &Node, library: &'a Library) -> Vec<Self> {
        let said = |node: &Node| {
            let step = Step::read(node).ok();
            let of_verb = || step.as_ref().filter(|it| it.command.verb.op != Op::Interact).map(Step::summary);
            let action = node.as_text().or(node.text_at("action")).map(folded).or_else(of_verb).unwrap_or_default();
            Self { step, action, expected: node.lines_at("expected"), library, reading: OnceCell::new() }
        };
        case.get("steps").map_or(&[][..], Node::items).iter().map(said).collect()
    }

    /// The lines of the steps that its action comes to. None if it cannot be read.
    fn meaning(&self) -> Vec<String> {
        match &self.step {
            Some(step) if step.command.verb.op != Op::Interact => vec![step.summary()],
            Some(step) => {
                let reading = self.reading.get_or_init(|| Explanation::of(step, self.library));
                reading.action.iter().flatten().flatten().cloned().collect()
            }
            None => Vec::new(),
        }
    }

    fn checks(&self) -> Vec<String> {
        self.expected.iter().flat_map(|line| checks_of(line, self.library)).chain(self.meaning()).collect()
    }

    fn is_check(&self) -> bool {
        self.action.is_empty() || self.step.as_ref().is_some_and(|step| step.command.verb.family == Family::Check)
    }
}

fn checks_of(expectation: &str, library: &Library) -> Vec<String> {
    Explanation::of_conditions(expectation, library).into_iter().flatten().flatten().collect()
}

impl<'a> Traced<'a> {
    pub fn of(theirs: &Node, ours: &Node, library: &'a Library) -> Self {
        let (theirs, ours) = (Said::all(theirs, library), Said::all(ours, library));
        let mut traced = Self { fates: vec![(Fidelity::Dropped, 0..0); theirs.len()], theirs, ours };
        let [their_actions, our_actions] =
            [&traced.theirs, &traced.ours].map(|all| all.iter().map(|it| it.action.clone()).collect::<Vec<_>>());
        for op in similar::capture_diff_slices(Algorithm::Myers, &their_actions, &our_actions) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                (0..len)
                    .for_each(|at| traced.fates[old_index + at] = (Fidelity::Kept, new_index + at..new_index + at + 1));
            }
        }
        // The surer ways of finding a step go first, so that a guess takes none that another step has a claim to.
        for find in [Self::by_meaning, Self::elsewhere, Self::within_another, Self::by_likeness] {
            for at in 0..traced.theirs.len() {
                if let Some(fate) = (traced.fates[at].0 == Fidelity::Dropped).then(|| find(&traced, at)).flatten() {
                    traced.fates[at] = fate;
                }
            }
        }
        traced
    }

    fn is_free(&self, ours: usize) -> bool {
        self.fates.iter().all(|(_, steps)| !steps.contains(&ours))
    }

    /// Our steps between those that stand for its neighbours.
    fn gap(&self, at: usize) -> Range<usize> {
        let is_in_order = |(kind, _): &&(Fidelity, Range<usize>)| !matches!(kind, Fidelity::Dropped | Fidelity::Moved);
        let start = self.fates[..at].iter().rfind(is_in_order).map_or(0, |(_, steps)| steps.end);
        start
            ..self.fates[at + 1..].iter().find(is_in_order).map_or(self.ours.len(), |(_, steps)| steps.start).max(start)
    }

    /// `click: Save` is `Click "Save"`.
    fn by_meaning(&self, at: usize) -> Option<(Fidelity, Range<usize>)> {
        let (gap, meant) = (self.gap(at), self.theirs[at].meaning());
        if self.theirs[at].action.is_empty() {
            return Some((Fidelity::Kept, gap.start..gap.start));
        }
        gap.clone().filter(|_| !meant.is_empty()).find_map(|start| {
            let mut done = Vec::new();
            let last = (start..gap.end).take(meant.len()).find(|ours| {
                done.extend(self.ours[*ours].meaning());
                done == meant
            })?;
            Some((Fidelity::Kept, start..last + 1))
        })
    }

    fn elsewhere(&self, at: usize) -> Option<(Fidelity, Range<usize>)> {
        let found = (0..self.ours.len())
            .find(|ours| self.ours[*ours].action == self.theirs[at].action && self.is_free(*ours))?;
        Some((Fidelity::Moved, found..found + 1))
    }

    fn within_another(&self, at: usize) -> Option<(Fidelity, Range<usize>)> {
        let holds = |ours: usize, theirs: usize| {
            self.ours[ours].action.to_lowercase().contains(&self.theirs[theirs].action.to_lowercase())
        };
        let neighbours = [at.checked_sub(1), Some(at + 1).filter(|next| *next < self.theirs.len())];
        let gap = self.gap(at);
        let mut near = gap.start.saturating_sub(1)..gap.end;
        let is_joined = |ours: &usize| {
            let is_other = |other: &usize| {
                !self.theirs[*other].action.is_empty() && self.theirs[*other].action != self.ours[*ours].action
            };
            holds(*ours, at) && neighbours.into_iter().flatten().filter(is_other).any(|other| holds(*ours, other))
        };
        near.find(is_joined).map(|found| (Fidelity::Merged, found..found + 1))
    }

    fn by_likeness(&self, at: usize) -> Option<(Fidelity, Range<usize>)> {
        let free = self.gap(at).filter(|ours| self.is_free(*ours)).map(|ours| (ours, self.ours[ours].action.as_str()));
        most_alike(&self.theirs[at].action, free).map(|found| (Fidelity::Changed, found..found + 1))
    }

    /// Our steps from the one that stands for theirs up to the next that stands for another.
    fn reach(&self, at: usize) -> Range<usize> {
        let steps = &self.fates[at].1;
        if self.fates[at].0 == Fidelity::Dropped {
            return self.gap(at);
        }
        let start = if steps.is_empty() { steps.start.saturating_sub(1) } else { steps.start };
        start..(steps.end..self.ours.len()).find(|ours| !self.is_free(*ours)).unwrap_or(self.ours.len())
    }

    pub fn tally(&self, tally: &mut Tally) {
        let place = |section, at: usize| (section, format!("step {}", at + 1));
        for (at, (theirs, (kind, steps))) in
            self.theirs.iter().zip(&self.fates).enumerate().filter(|(_, (it, _))| !it.action.is_empty())
        {
            let ours = self.ours[steps.clone()].first().map(|ours| ours.action.as_str());
            tally.add(place("Steps", at), ACTION, *kind, Some(&theirs.action), ours);
        }
        for at in (0..self.ours.len()).filter(|at| self.is_free(*at) && !self.ours[*at].action.is_empty()) {
            if !self.ours[at].is_check() {
                tally.add_own(("Steps", format!("the case's step {}", at + 1)), ACTION, &self.ours[at].action);
            }
        }
        // Each of our lines stands for one of theirs at most.
        let mut left: Vec<(usize, &str)> = self
            .ours
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.expected.iter().map(move |line| (at, line.as_str())))
            .collect();
        let mut missing = Vec::new();
        for (at, line) in
            self.theirs.iter().enumerate().flat_map(|(at, it)| it.expected.iter().map(move |line| (at, line)))
        {
            let reach = self.reach(at);
            let same = left.iter().position(|(ours, text)| reach.contains(ours) && folded(text) == folded(line));
            let is_checked = || {
                let (meant, ours) =
                    (checks_of(line, self.theirs[at].library), self.ours[reach].iter().flat_map(Said::checks));
                let ours: Vec<String> = ours.collect();
                !meant.is_empty() && meant.iter().all(|check| ours.contains(check))
            };
            match same.map(|same| left.remove(same)).is_some() || is_checked() {
                true => tally.add(place("Expectations", at), EXPECTATION, Fidelity::Kept, None, None),
                false => missing.push((at, line)),
            }
        }
        for (at, line) in missing {
            let reach = self.reach(at);
            let near = left
                .iter()
                .enumerate()
                .filter(|(_, (ours, _))| reach.contains(ours))
                .map(|(at, (_, text))| (at, *text));
            let moved =
                left.iter().position(|(_, text)| folded(text) == folded(line)).map(|found| (Fidelity::Moved, found));
            let found = moved.or_else(|| Some((Fidelity::Changed, most_alike(line, near)?)));
            let (kind, ours) = found.map_or((Fidelity::Lost, None), |(kind, found)| (kind, Some(left.remove(found).1)));
            tally.add(place("Expectations", at), EXPECTATION, kind, Some(line), ours);
        }
        for (at, line) in left {
            tally.add_own(("Expectations", format!("the case's step {}", at + 1)), EXPECTATION, line);
        }
    }

    pub fn pairs(&self) -> Vec<Pair> {
        let shown = |at: usize| {
            let ours = &self.ours[at];
            let line =
                ours.step.as_ref().filter(|_| !ours.action.is_empty()).map_or(ours.action.clone(), Step::summary);
            Converted { number: at + 1, action: line, expected: ours.expected.join("\n") }
        };
        let pair = |(at, theirs): (usize, &Said)| Pair {
            action: theirs.step.as_ref().and_then(|step| step.action.clone()).unwrap_or_default(),
            expected: theirs.expected.join("\n"),
            kind: self.fates[at].0,
            converted: if self.fates[at].0 == Fidelity::Dropped {
                Vec::new()
            } else {
                self.reach(at).map(shown).collect()
            },
        };
        self.theirs.iter().enumerate().map(pair).collect()
    }
}

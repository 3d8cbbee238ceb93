//! Which of a document's segments are cases, and what they get from the others.

use std::collections::HashSet;

use super::outline::Segment;
use crate::case::{Node, Problem};
use crate::formats::draft::{self, Draft};
use crate::formats::refuse_many_copies;
use crate::formats::role::Role;

/// The keys that a case does not get from what stands above it.
const UNSHARED: [&str; 5] = ["id", "title", "description", "steps", draft::FIELDS];

pub(super) fn cases(segments: Vec<Segment>, is_frame: bool, notes: &mut Vec<Problem>) -> Result<Vec<Draft>, Problem> {
    let is_sure =
        |it: &Segment| is_frame || it.is_explicit || it.body.is_a_test || it.has_id && it.body.has_numbered_list();
    let is_likely = |it: &Segment| !is_sure(it) && it.body.has_loose_instructions();
    // A plan or a manual has lists of instructions too, but only under a few of its headings.
    let sure_levels: HashSet<u8> = segments.iter().filter(|it| is_sure(it)).map(|it| it.level).collect();
    let parents: HashSet<usize> = segments.iter().filter_map(|it| it.parent).collect();
    let are_most = 2 * segments.iter().filter(|it| is_likely(it)).count() >= segments.len() - parents.len();
    let mut parts = Vec::with_capacity(segments.len());
    for segment in segments {
        let is_a_case = is_sure(&segment) || is_likely(&segment) && (are_most || sure_levels.contains(&segment.level));
        if !is_a_case && is_likely(&segment) {
            let fault = format!("the list under “{}” was not taken for a case", segment.heading);
            notes.push(Problem::new(segment.body.draft.keys.line, fault, "if it is one, put `Steps:` above it"));
        }
        parts.push(Part::of(segment, is_a_case));
    }
    let written = parts.iter().filter(|part| part.is_case || !part.tabled.is_empty()).count();
    let has_steps = written > 0 && 3 * written >= parts.iter().filter(|part| part.is_named_as_case).count();
    for at in (1..parts.len()).rev() {
        // A case that nobody has written yet is blocked, and not left out.
        let part = &mut parts[at];
        part.is_case |= has_steps && part.is_named_as_case && !part.holds_cases && part.tabled.is_empty();
        let (parent, holds_cases) = (part.parent, part.is_case || part.holds_cases || !part.tabled.is_empty());
        parts[parent].holds_cases |= holds_cases;
    }
    let count: usize = parts.iter().map(|part| usize::from(part.is_case) + part.tabled.len()).sum();
    if is_frame || count == 1 && parts.iter().all(|part| part.tabled.is_empty()) {
        return Ok(vec![as_one_case(parts)]);
    }
    let is_shared = |(key, _): &&(String, Node)| !UNSHARED.contains(&key.as_str());
    let size = |part: &Part| {
        part.draft.keys.entries().iter().filter(is_shared).map(|(key, it)| key.len() + it.inline().len()).sum::<usize>()
    };
    let above_cases = parts.iter().filter(|part| part.holds_cases || !part.tabled.is_empty());
    refuse_many_copies(above_cases.map(size).max().unwrap_or(0), count)?;
    let (mut cases, mut about_all) = (Vec::with_capacity(count), Vec::new());
    for at in 0..parts.len() {
        let (tabled, parent) = (std::mem::take(&mut parts[at].tabled), parts[at].parent);
        if parts[at].is_case {
            let own = Draft { keys: parts[at].draft.keys.clone(), ..std::mem::take(&mut parts[at].draft) };
            cases.push(inherit(own, &parts, parent));
        } else if let Some(owner) = cases.last_mut().filter(|_| parts[parent].is_case && !parts[at].holds_cases) {
            add_as_field(owner, std::mem::take(&mut parts[at].draft), &parts[at].heading);
        } else {
            let Part { draft: Draft { keys, .. }, heading, .. } = &mut parts[at];
            let said = ["description", draft::FIELDS].into_iter().filter_map(|key| keys.remove(key));
            about_all.extend(
                said.map(|text| (if heading.is_empty() { "Document" } else { heading.as_str() }.to_owned(), text)),
            );
        }
        cases.extend(tabled.into_iter().map(|case| inherit(case, &parts, at)));
    }
    // So that a conversion keeps it.
    if let Some(first) = cases.first_mut() {
        about_all.iter().for_each(|(heading, text)| first.put(Role::Other, heading, &text.inline(), text.line));
    }
    Ok(cases)
}

/// A segment that has been read to its end.
struct Part {
    parent: usize,
    level: u8,
    heading: String,
    draft: Draft,
    tabled: Vec<Draft>,
    is_named_as_case: bool,
    is_case: bool,
    holds_cases: bool,
}

impl Part {
    fn of(Segment { level, parent, heading, has_id, is_explicit, body, tabled }: Segment, is_a_case: bool) -> Self {
        let is_labelled = body.is_a_test;
        let draft = body.finish(is_a_case);
        let is_case = !draft.steps.is_empty() || is_labelled && tabled.is_empty();
        let (parent, is_named_as_case) = (parent.unwrap_or(0), is_explicit || has_id);
        Self { parent, level, heading, draft, tabled, is_named_as_case, is_case, holds_cases: false }
    }
}

/// Everything in a document with one case is that case's. The front matter has the last word.
fn as_one_case(parts: Vec<Part>) -> Draft {
    let mut parts = parts.into_iter();
    let mut case = parts.next().map(|document| document.draft).unwrap_or_default();
    let (own, others): (Vec<Part>, Vec<Part>) = parts.partition(|part| part.is_case);
    own.into_iter().for_each(|part| case.absorb(part.draft));
    for mut part in others {
        if part.holds_cases || part.level == 1 {
            let title = part.draft.keys.remove("title").map(|title| title.inline()).unwrap_or_default();
            let role = if case.get(Role::Title).is_none_or(|own| own == title) { Role::Title } else { Role::Section };
            case.put(role, "Heading", &title, part.draft.keys.line);
            case.absorb(part.draft);
        } else {
            add_as_field(&mut case, part.draft, &part.heading);
        }
    }
    case
}

fn add_as_field(case: &mut Draft, mut part: Draft, heading: &str) {
    part.keys.remove("title");
    if let Some(text) = part.keys.remove("description") {
        case.put(Role::Other, heading, &text.inline(), text.line);
    }
    case.absorb(part);
}

/// Gives one of several cases its section, and what the headings above it and the front matter say of them all.
fn inherit(mut case: Draft, parts: &[Part], parent: usize) -> Draft {
    let above = std::iter::successors(Some(parent), |at| (*at > 0).then(|| parts[*at].parent));
    let mut headings = Vec::new();
    for part in above.map(|at| &parts[at]).filter(|part| !part.is_case || part.level == 0) {
        headings.extend(part.draft.get(Role::Title).filter(|_| !part.is_case));
        for (key, shared) in part.draft.keys.entries() {
            match (key.as_str(), case.keys.get(key)) {
                (key, _) if UNSHARED.contains(&key) => {}
                (_, None) => case.keys.set(key, shared.clone()),
                (_, Some(own)) if own.is_list() && own != shared => {
                    let both = Node::list(shared.items().iter().chain(own.items()).cloned());
                    case.keys.set(key, Node { line: own.line, ..both });
                }
                _ => {}
            }
        }
    }
    if case.get(Role::Section).is_none() {
        headings.reverse();
        headings.dedup();
        case.put(Role::Section, "", &headings.join(" > "), case.keys.line);
    }
    case
}

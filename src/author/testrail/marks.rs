//! What Casebook notes in a case about its standing in TestRail.

use crate::case::Node;

pub const DELETED_TAG: &str = "deleted-in-testrail";
/// Maps each TestRail run that covers the case to the tag that shows it.
const RUNS: &str = "testrail_runs";
const BEFORE_TAGS: [&str; 6] = ["id", "title", "section", "project", "priority", "type"];

pub fn tags(case: &Node) -> Vec<String> {
    case.names_at("tags")
}

pub fn set_tag(case: &mut Node, tag: &str, is_on: bool) {
    let mut tags = tags(case);
    match (tags.iter().any(|known| known == tag), is_on) {
        (false, true) => tags.push(tag.to_owned()),
        (true, false) => tags.retain(|known| known != tag),
        _ => return,
    }
    match tags.is_empty() {
        true => drop(case.remove("tags")),
        false => case.set_after(&BEFORE_TAGS, "tags", Node::list(tags.into_iter().map(Node::text))),
    }
}

/// The runs that a case is marked with, and their labels.
pub fn runs(case: &Node) -> Vec<(u64, String)> {
    let marked = case.get(RUNS).map_or(&[][..], Node::entries).iter();
    marked.filter_map(|(run, label)| Some((run.strip_prefix('R')?.parse().ok()?, label.inline()))).collect()
}

/// `None` takes the case out of the run.
pub fn set_run(case: &mut Node, run: u64, label: Option<&str>) {
    // The form divides tags at commas.
    let label = label.map(|label| label.replace(',', " ").split_whitespace().collect::<Vec<_>>().join(" "));
    let (key, mut marked) = (format!("R{run}"), case.get(RUNS).cloned().unwrap_or_default());
    let former = marked.text_at(&key).map(str::to_owned);
    if former == label {
        return;
    }
    match &label {
        Some(label) => marked.set(&key, Node::text(label)),
        None => drop(marked.remove(&key)),
    }
    let is_shared = |former: &String| marked.entries().iter().any(|(_, label)| label.inline() == *former);
    former.filter(|former| !is_shared(former)).iter().for_each(|former| set_tag(case, former, false));
    label.iter().for_each(|label| set_tag(case, label, true));
    if marked.entries().is_empty() { drop(case.remove(RUNS)) } else { case.set_after(&["tags"], RUNS, marked) }
}

/// For a copy, which no run of TestRail's covers.
pub fn drop_runs(case: &mut Node) {
    runs(case).into_iter().for_each(|(run, _)| set_run(case, run, None));
    set_tag(case, DELETED_TAG, false);
}

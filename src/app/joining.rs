//! Joins a save with what someone else has written since the page was opened.

use super::Result;
use crate::case::{Conflict, Node, Side, merge, merge_sequences};
use crate::formats::{retype, yaml};

/// The bytes to write, and where they hold the winner's word over the other's.
pub(super) type Joined = (Vec<u8>, Vec<Conflict>);

/// `mine` is what a form made of the document of `base`.
pub(super) fn join_document(base: &[u8], mine: &Node, theirs: &[u8], winner: Side) -> Result<Joined> {
    match yaml::read_case(theirs) {
        _ if theirs == base => Ok((yaml::edit(theirs, mine)?, Vec::new())),
        Ok(their_document) => {
            let (merged, conflicts) = merge(&yaml::read_case(base)?, mine, &their_document, winner);
            Ok((yaml::edit(theirs, &merged)?, conflicts))
        }
        Err(_) => Ok(join_lines(base, &yaml::edit(base, mine)?, theirs, winner)),
    }
}

/// Lines carry both sides' comments, but joined alone they could put a key under the wrong step. So the content is
/// joined as a case too, and that decides.
pub(super) fn join_text(base: &[u8], mine: &[u8], theirs: &[u8], winner: Side) -> Result<Joined> {
    if base == theirs {
        return Ok((mine.to_vec(), Vec::new()));
    }
    let (text, line_conflicts) = join_lines(base, mine, theirs, winner);
    let read = |bytes| yaml::read_case(bytes).ok().filter(Node::is_map);
    let [Some(base), Some(mut ours), Some(other)] = [base, mine, theirs].map(read) else {
        return Ok((text, line_conflicts));
    };
    ours.forget_lines();
    let (mut merged, conflicts) = merge(&base, &ours, &other, winner);
    merged.forget_lines();
    let winners = if winner == Side::Mine { mine } else { theirs };
    let bytes = yaml::edit(&text, &merged).or_else(|_| yaml::edit(winners, &merged))?;
    Ok((bytes, if conflicts.is_empty() { line_conflicts } else { conflicts }))
}

/// For a format that only lines can be joined in.
pub(super) fn join_other_text(base: &[u8], mine: &[u8], theirs: &[u8], winner: Side) -> Joined {
    if base == theirs { (mine.to_vec(), Vec::new()) } else { join_lines(base, mine, theirs, winner) }
}

fn join_lines(base: &[u8], mine: &[u8], theirs: &[u8], winner: Side) -> Joined {
    let texts = [base, mine, theirs].map(retype::shown);
    let [old, ours, other] = texts.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (merged, overlaps) = merge_sequences(&old, &ours, &other, winner);
    let text = |lines: &[&str]| (!lines.is_empty()).then(|| lines.concat());
    let conflicts = overlaps.into_iter().map(|at| Conflict {
        field: format!("line {}", at.mine.start + 1),
        mine: text(&ours[at.mine]),
        theirs: text(&other[at.theirs]),
    });
    (retype::apply(theirs, &merged.concat()), conflicts.collect())
}

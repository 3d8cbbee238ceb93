//! Keeps a password that was written into a file from the eyes of viewers.

use std::borrow::Cow;

use super::{Role, User};
use crate::case::Node;
use crate::case::credentials::{MASK, MOST_PASSWORDS, mask, masked, names_credential, passwords};
use crate::formats::{Format, retype, yaml};
use crate::project::{ProjectPath, ReadFile, read_bytes};

/// Nothing tells where a password begins or ends in a file that cannot be read.
const WITHHELD: &[u8] = b"# This file is not valid YAML and may hold a password, so only editors see it.\n";
const UNMASKABLE: &[u8] = b"This file may hold a password that cannot be hidden in it, so only editors see it.\n";

/// A file's bytes as this user may see them. Every way of reading a case goes through here or [`visible_cases`].
pub(super) fn visible<'a>(user: &User, path: &ProjectPath, bytes: &'a [u8]) -> Cow<'a, [u8]> {
    match path.format() {
        _ if user.can(Role::Editor) => Cow::Borrowed(bytes),
        _ if path.is_tree() => Cow::Borrowed(UNMASKABLE),
        Some(format) if format != Format::Yaml && !path.is_convention() || path.is_frame() && !path.is_yaml() => {
            masked_text(path, format, bytes)
        }
        _ => masked_yaml(bytes),
    }
}

pub(super) fn visible_cases(user: &User, path: &ProjectPath, bytes: &[u8]) -> ReadFile {
    let mut read = read_bytes(path, bytes);
    let labelled = labelled_in(user, path, bytes);
    read.cases.iter_mut().for_each(|case| hide_from(user, &mut case.document, &labelled));
    // They quote the rows that were left out.
    read.notes.retain(|_| user.can(Role::Editor));
    read
}

/// The passwords to hide from this user that the file marks as such anywhere. A step may repeat one bare.
pub(super) fn labelled_in(user: &User, path: &ProjectPath, bytes: &[u8]) -> Vec<String> {
    if user.can(Role::Editor) {
        return Vec::new();
    }
    let mut found = path.format().unwrap_or(Format::Yaml).labelled_passwords(bytes);
    found.truncate(MOST_PASSWORDS);
    found
}

/// `labelled` is what [`labelled_in`] gives for the case's file.
pub(super) fn hide_from(user: &User, document: &mut Node, labelled: &[String]) {
    if !user.can(Role::Editor) {
        mask(document, &passwords(document));
        mask(document, labelled);
    }
}

fn masked_yaml(bytes: &[u8]) -> Cow<'_, [u8]> {
    let Ok(mut document) = yaml::read_case(bytes) else {
        return Cow::Borrowed(if names_credential(&retype::shown(bytes)) { WITHHELD } else { bytes });
    };
    let (passwords, in_comments) = (passwords(&document), Format::Yaml.labelled_passwords(bytes));
    if passwords.is_empty() && in_comments.is_empty() {
        return Cow::Borrowed(bytes);
    }
    mask(&mut document, &passwords);
    mask(&mut document, &in_comments[..in_comments.len().min(MOST_PASSWORDS)]);
    // The layout is kept only if no comment has a password.
    let shows_one = |bytes: &Vec<u8>| passwords.iter().chain(&in_comments).any(|it| retype::shown(bytes).contains(it));
    let edited = yaml::edit(bytes, &document).ok().filter(|edited| !shows_one(edited));
    Cow::Owned(edited.unwrap_or_else(|| yaml::write(&document).into_bytes()))
}

/// The file may spell a password otherwise than its case holds it, so the result is read again to be sure.
fn masked_text<'a>(path: &ProjectPath, format: Format, bytes: &'a [u8]) -> Cow<'a, [u8]> {
    let found_in = |read: &ReadFile| {
        let all = read.cases.iter().flat_map(|case| passwords(&case.document)).filter(|password| password != MASK);
        all.collect::<std::collections::BTreeSet<_>>()
    };
    let read = read_bytes(path, bytes);
    let found = found_in(&read);
    if read.unread.is_some() && (format.is_binary() || names_credential(&retype::shown(bytes))) {
        return Cow::Borrowed(UNMASKABLE);
    }
    // Without its header, nothing tells which cell of a sheet or a row that was left out is a password.
    if read.notes.iter().any(|note| format.is_binary() || names_credential(&note.fault)) {
        return Cow::Borrowed(UNMASKABLE);
    }
    // A heading, a comment or a row above the header is no part of any case.
    let around = |bytes: &[u8]| format.labelled_passwords(bytes);
    if found.is_empty() && around(bytes).is_empty() {
        return Cow::Borrowed(bytes);
    }
    if format.is_binary() || found.len() > MOST_PASSWORDS || found.iter().any(|password| password.len() <= 3) {
        return Cow::Borrowed(UNMASKABLE);
    }
    let text = found.iter().rev().fold(retype::shown(bytes), |text, password| text.replace(password, MASK));
    let others = around(text.as_bytes());
    if others.len() > MOST_PASSWORDS {
        return Cow::Borrowed(UNMASKABLE);
    }
    let text: String = text.split_inclusive('\n').map(|line| masked(line, &others)).collect();
    let again = read_bytes(path, text.as_bytes());
    if again.unread.is_none() && found_in(&again).is_empty() && around(text.as_bytes()).is_empty() {
        Cow::Owned(text.into_bytes())
    } else {
        Cow::Borrowed(UNMASKABLE)
    }
}

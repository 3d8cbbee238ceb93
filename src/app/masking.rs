//! Keeps a password that was written into a file from the eyes of viewers.

use std::borrow::Cow;

use super::{Role, User};
use crate::case::credentials::{mask, names_credential, passwords};
use crate::formats::{retype, yaml};

/// Nothing tells where a password begins or ends in a file that cannot be read.
const WITHHELD: &[u8] = b"# This file is not valid YAML and may hold a password, so only editors see it.\n";

/// A file's bytes as this user may see them. Every way of reading a case goes through here.
pub(super) fn visible<'a>(user: &User, bytes: &'a [u8]) -> Cow<'a, [u8]> {
    if user.can(Role::Editor) {
        return Cow::Borrowed(bytes);
    }
    let Ok(mut document) = yaml::read_case(bytes) else {
        return Cow::Borrowed(if names_credential(&retype::shown(bytes)) { WITHHELD } else { bytes });
    };
    let passwords = passwords(&document);
    if passwords.is_empty() {
        return Cow::Borrowed(bytes);
    }
    mask(&mut document, &passwords);
    // A comment may repeat the password, so the layout is kept only if none does.
    let shows_one = |bytes: &Vec<u8>| passwords.iter().any(|password| retype::shown(bytes).contains(password));
    let edited = yaml::edit(bytes, &document).ok().filter(|edited| !shows_one(edited));
    Cow::Owned(edited.unwrap_or_else(|| yaml::write(&document).into_bytes()))
}

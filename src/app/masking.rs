//! Keeps a password that was written into a file from the eyes of viewers.

use std::borrow::Cow;

use super::{Role, User};
use crate::case::{Node, credential_keys, first_credential_word};
use crate::formats::yaml;

const MASK: &str = "********";

/// A file's bytes as this user may see them. Every way of reading a case goes through here.
pub(super) fn visible<'a>(user: &User, bytes: &'a [u8]) -> Cow<'a, [u8]> {
    if user.can(Role::Editor) {
        return Cow::Borrowed(bytes);
    }
    let Ok(mut document) = yaml::read_case(bytes) else { return without_password_lines(bytes) };
    let mut passwords = Vec::new();
    find_passwords(&document, &mut passwords);
    if passwords.is_empty() {
        return Cow::Borrowed(bytes);
    }
    mask(&mut document, &passwords);
    // A comment may repeat the password, so the layout is kept only if none does.
    let shows_one =
        |bytes: &Vec<u8>| crate::formats::text(bytes).map_or(true, |text| passwords.iter().any(|it| text.contains(it)));
    let edited = yaml::edit(bytes, &document).ok().filter(|edited| !shows_one(edited));
    Cow::Owned(edited.unwrap_or_else(|| yaml::write(&document).into_bytes()))
}

fn find_passwords(node: &Node, found: &mut Vec<String>) {
    let is_credential = credential_keys(node);
    let values = node.entries().iter().filter(|(key, _)| is_credential(key)).filter_map(|(key, _)| node.text_at(key));
    found.extend(values.filter(|password| !is_reference(password)).map(str::to_owned));
    node.items()
        .iter()
        .chain(node.entries().iter().map(|(_, node)| node))
        .for_each(|inner| find_passwords(inner, found));
}

fn is_reference(text: &str) -> bool {
    text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).is_some_and(|name| !name.contains('}'))
}

fn mask(node: &mut Node, passwords: &[String]) {
    // A very short password is hidden only where it stands alone, or it would garble every word.
    let holds = |text: &str, password: &str| text == password || password.len() > 3 && text.contains(password);
    for password in passwords {
        if let Some(text) = node.as_text().filter(|text| holds(text, password)) {
            node.value = Node::text(text.replace(password, MASK)).value;
        }
    }
    node.children_mut().for_each(|inner| mask(inner, passwords));
}

/// Nothing tells where a password ends in a broken file, so all from the first mention of one is withheld.
fn without_password_lines(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    match first_credential_word(&text) {
        Some(at) => Cow::Owned(format!("{}{MASK}\n# The rest is shown to editors only.\n", &text[..at]).into_bytes()),
        None => Cow::Borrowed(bytes),
    }
}

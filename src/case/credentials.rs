//! Telling which values of a case are passwords and the like, which searches and viewers must not see.

use super::Node;

/// Gives a test for the keys of `map`: a credential by its own name, or as the `value` for a field named like one.
pub fn credential_keys(map: &Node) -> impl Fn(&str) -> bool + use<> {
    let is_target = |key: &str| matches!(key, "fill" | "expect_value" | "target" | "nav_target");
    let types_one = map.entries().iter().any(|(key, it)| is_target(key) && it.as_text().is_some_and(names_credential));
    move |key| names_credential(key) || types_one && key == "value"
}

fn names_credential(name: &str) -> bool {
    first_credential_word(name).is_some()
}

/// Where a text first speaks of a credential.
pub fn first_credential_word(text: &str) -> Option<usize> {
    let find =
        |word: &str| text.as_bytes().windows(word.len()).position(|part| part.eq_ignore_ascii_case(word.as_bytes()));
    ["passw", "passphrase", "secret", "token", "credential", "authorization", "api_key"]
        .into_iter()
        .filter_map(find)
        .min()
}

//! Finding the passwords and the like in a case, which searches and viewers must not see.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::Node;
use crate::patterns::pattern;

pub const MASK: &str = "********";
/// How many of a file's passwords are looked for all through it.
pub const MOST_PASSWORDS: usize = 100;
const NAMES: &str = r"(?i-u:password|passwd|pwd|passphrase|passcode|secret|token|authorization|cookie|api[ _-]?key|presharedkey|wepkey[0-9]?)";

/// True for a key, a label or a sentence that speaks of a credential.
pub fn names_credential(text: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"passw|passphrase|passcode|secret|token|credential|authorization|api[ _-]?key|\b(pwd|pin)\b";
        pattern(&format!("(?i-u){words}|(presharedkey|wepkey[0-9]?)$"))
    });
    WORDS.is_match(text)
}

/// The credentials that are written out: under a key that names one, filled into a field that does, or in an address.
pub fn passwords(document: &Node) -> Vec<String> {
    let mut found = Vec::new();
    collect(document, &mut found);
    let is_reference =
        |text: &str| text.strip_prefix("${").is_some_and(|rest| rest.find('}') == Some(rest.len().saturating_sub(1)));
    found.into_iter().filter(|text| !is_reference(text)).map(str::to_owned).collect()
}

fn collect<'a>(node: &'a Node, found: &mut Vec<&'a str>) {
    if let Some(text) = node.as_text() {
        return collect_in_text(text, found);
    }
    let is_target =
        |key: &str| matches!(key, "fill" | "type_keys" | "expect_value" | "target" | "nav_target" | "action");
    let types_one = node.entries().iter().any(|(key, it)| is_target(key) && it.as_text().is_some_and(names_credential));
    found.extend(of_parameter(node));
    for (key, inner) in node.entries() {
        found.extend(inner.as_text().filter(|_| {
            !inner.is_absent() && (names_credential(key) || types_one && matches!(key.as_str(), "value" | "data"))
        }));
        let may_list_some = matches!(key.as_str(), "data" | "description") || key.eq_ignore_ascii_case("test data");
        found.extend(inner.as_text().filter(|_| may_list_some).map(named_in).unwrap_or_default());
        collect(inner, found);
    }
    node.items().iter().for_each(|item| collect(item, found));
}

/// The value beside the path of a device's password, as in `{param_gpv: Users.User.1.Password, value: abc}`.
pub(super) fn of_parameter(node: &Node) -> Option<&str> {
    let mut paths = ["param_gpv", "path", "parameter", "name"].iter().filter_map(|key| node.text_at(key));
    let value = node.text_at("value").or(node.text_at("task_value"))?;
    paths.any(|path| path.rsplit_once('.').is_some_and(|(_, name)| names_credential(name))).then_some(value)
}

/// What is sent under a key or a label that can only mean a credential itself, unlike `Token name`.
pub fn collect_sent<'a>(name: &str, node: &'a Node, found: &mut Vec<&'a str>) {
    static ENDINGS: LazyLock<Regex> = LazyLock::new(|| {
        let anywhere =
            r"password[ _]?(\(|again|confirm|repeat|retype|\d)|passwort|kennwort|mot de passe|contraseña|пароль";
        pattern(&format!(r#"(?i:{anywhere})|({NAMES}|(?i-u:\b(pin|pw)))[ :*"'\]}}]*$"#))
    });
    match node.as_text() {
        Some(text) if ENDINGS.is_match(name) => found.push(text),
        Some(text) => found.extend(in_address(text)),
        None => {
            found.extend(of_parameter(node));
            node.entries().iter().for_each(|(key, inner)| collect_sent(key, inner, found));
            node.items().iter().for_each(|item| collect_sent(name, item, found));
        }
    }
}

/// Each value that follows such a name in a text, as in `token=abc`, `"password": "abc"` or a `Cookie:` line.
pub fn named_in(text: &str) -> Vec<&str> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        let value = r#"\\*"((?:[^"\\\n]|\\.)+)|['“]([^'”\n]+)|(?:(?i-u:bearer|basic) )?([^\s"'&,;]{4,})"#;
        pattern(&format!(r#"(?i-u:cookie): ([^"\n]+)|{NAMES}["'\\\]]* ?[:=] ?(?:{value})"#))
    });
    NAMED.captures_iter(text).filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str())).collect()
}

/// The password of each `https://user:password@host` in a text.
pub fn in_address(text: &str) -> Vec<&str> {
    static IN_ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^/@:\s]*:([^/@\s]+)@"));
    if !text.contains('@') {
        return Vec::new();
    }
    IN_ADDRESS.captures_iter(text).filter_map(|it| Some(it.get(1)?.as_str())).collect()
}

pub fn collect_in_text<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    static TYPING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)^\s*(type|enter|fill|set|input)\b"));
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"["“]([^"“”]+)["”]"#));
    // `with password 'x'` and `password: x`, and `Type x into the Password field`.
    static AFTER_NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?i)password(?:\s*[:=(]?\s*["“'`]|\s*[:=(]\s*)([^\s"“”'`)]+)"#));
    static BEFORE_FIELD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?i)\b(?:type|enter|input)s?\s+["“'`]?([^\s"“”'`]+)["”'`]?\s+(?:in|into|as)\s+(?:the\s+)?\W*(?:\w+ )?password"#,
        )
    });
    static IN_TABLE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^\| (?:[A-Za-z]+ )?(?i-u:password) \| `?([^|`\n]+)`? \|$"));
    // In `the password is hunter2`, only a digit tells it from `the password is required`.
    static STATED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?i-u:password) is ["“'`]?([^\s"“”'`]{5,}[^\s"“”'`.,;)])"#));
    let groups = |pattern: &'static Regex| pattern.captures_iter(text).filter_map(|it| Some(it.get(1)?.as_str()));
    found.extend(in_address(text));
    if !text.contains(' ') || !names_credential(text) {
        return;
    }
    let mut typed: Vec<_> = groups(&AFTER_NAME).chain(groups(&BEFORE_FIELD)).chain(groups(&IN_TABLE)).collect();
    typed.extend(groups(&STATED).filter(|value| value.contains(|c: char| c.is_ascii_digit())));
    if TYPING.is_match(text) {
        typed.extend(groups(&QUOTED));
    }
    typed.dedup();
    found.extend(typed.into_iter().filter(|value| !names_credential(value)));
}

/// The credentials in a file's own lines, which may have markup and need not be part of any case. The longest come first.
pub fn in_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let is_written_out = |it: &&str| !it.contains("${") && it.contains(char::is_alphanumeric) && *it != "null";
    let mut all = Vec::new();
    for line in lines.filter(|line| line.contains('@') || names_credential(line)) {
        let line = line.replace(MASK, "${masked}").replace("**", "").replace('`', "");
        let mut found = named_in(&line);
        collect_in_text(&line, &mut found);
        all.extend(found.into_iter().filter(is_written_out).map(str::to_owned));
    }
    all.sort_unstable_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
    all.dedup();
    all
}

/// Hides these passwords wherever the case repeats them.
pub fn mask(node: &mut Node, passwords: &[String]) {
    if let Some(Cow::Owned(text)) = node.as_text().map(|text| masked(text, passwords)) {
        node.value = Node::text(text).value;
    }
    node.children_mut().for_each(|inner| mask(inner, passwords));
}

/// A very short password would garble every word. It is hidden only where it stands alone, or is a word beside a
/// credential's name.
pub fn masked<'a>(text: &'a str, passwords: &[String]) -> Cow<'a, str> {
    let mut masked = Cow::Borrowed(text);
    for password in passwords.iter().map(String::as_str).filter(|it| !it.is_empty() && text.contains(it)) {
        if password.len() > 3 || text == password {
            masked = masked.replace(password, MASK).into();
        } else if names_credential(text) {
            let is_it = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()) == password;
            let hide = |word: &str| if is_it(word) { word.replace(password, MASK) } else { word.to_owned() };
            masked = masked.split_inclusive(char::is_whitespace).map(hide).collect::<String>().into();
        }
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_are_found_however_they_are_written() {
        let case = serde_json::json!({"base_url": "https://qa:one@example.com", "credentials": {"password": "two"}, "steps": [
            {"fill": "PIN", "value": "three"}, {"fill": "Shipping", "value": "no"}, {"fill": "API key", "value": "${secrets.KEY}"},
            "Type \"four\" into \"Password\"", "Click \"Forgot\" under the password",
            "Log in as ana with password 'five'", "The user types six6 in the new password field"]});
        assert_eq!(passwords(&Node::from_json(&case)), ["one", "two", "three", "four", "five", "six6"]);
    }
}

//! Lists of recipients, as people type and paste them.

use std::collections::HashSet;

use lettre::message::Mailboxes;

const MOST_RECIPIENTS: usize = 100;

/// The bare addresses in `lists`, each once. Commas, semicolons and line ends part them, and `Ana <a@b.c>` is read.
pub fn recipients(lists: &[impl AsRef<str>]) -> Result<Vec<String>, String> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let parts = lists.iter().flat_map(|list| list.as_ref().split([';', '\n', '\r']));
    for part in parts.map(|part| part.trim_matches(|c: char| c == ',' || c.is_whitespace())) {
        if part.is_empty() {
            continue;
        }
        let mailboxes: Mailboxes = part.parse().map_err(|_| {
            let shown: String = part.chars().take(200).collect();
            format!("`{}` is not a mail address, or a list of them with commas", shown.escape_debug())
        })?;
        let addresses = mailboxes.into_iter().map(|mailbox| mailbox.email.to_string());
        found.extend(addresses.filter(|address| seen.insert(address.to_lowercase())));
        if found.len() > MOST_RECIPIENTS {
            return Err(format!("a mail can have at most {MOST_RECIPIENTS} recipients"));
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::recipients;

    #[test]
    fn pasted_lists_give_each_address_once() {
        let pasted = ["\"Lee, Ana\" <ana@example.com>; ben@example.com,\r\n", " ANA@example.com , qa@example.com"];
        assert_eq!(recipients(&pasted).unwrap(), ["ana@example.com", "ben@example.com", "qa@example.com"]);
        for wrong in ["ana", "a@example.com b@example.com", "a@example.com\nBcc: b@example.com"] {
            assert!(recipients(&[wrong]).unwrap_err().contains("not a mail address"), "{wrong}");
        }
    }
}

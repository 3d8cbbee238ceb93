//! The limits of a file that is attached to a case.

pub const LARGEST_ATTACHMENT: usize = 20 << 20;
const LONGEST_NAME: usize = 120;

/// The last part of a path, in characters that are harmless in any file system, header and URL.
pub fn safe_name(name: &str) -> String {
    let base = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let safe = base.replace(|c: char| !c.is_alphanumeric() && !" .-_()+,@".contains(c), "_");
    let safe = safe.trim_matches([' ', '.']);
    // The end has the extension.
    let kept: String = safe.chars().skip(safe.chars().count().saturating_sub(LONGEST_NAME)).collect();
    if kept.is_empty() { "attachment".to_owned() } else { kept }
}

#[cfg(test)]
mod tests {
    use super::safe_name;

    #[test]
    fn names_are_made_safe() {
        for (name, safe) in [
            ("../../etc/passwd", "passwd"),
            ("C:\\x\\Größe 1.png", "Größe 1.png"),
            ("a\"\r\n<b>.html", "a____b_.html"),
            ("..", "attachment"),
        ] {
            assert_eq!(safe_name(name), safe);
        }
    }
}

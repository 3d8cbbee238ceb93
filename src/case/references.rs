//! The tickets that a case's `reference` names.

/// Commas and semicolons divide references, and so do spaces between Jira keys.
pub fn split(references: &str) -> impl Iterator<Item = &str> {
    references.split([',', ';']).map(str::trim).filter(|part| !part.is_empty()).flat_map(|part| {
        let are_keys = part.split_whitespace().all(is_key);
        part.split(move |c: char| are_keys && c.is_whitespace()).filter(|reference| !reference.is_empty())
    })
}

/// Such as `DEV-12`.
pub fn is_key(text: &str) -> bool {
    text.split_once('-').is_some_and(|(project, number)| {
        project.starts_with(|c: char| c.is_ascii_alphabetic())
            && project.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && number.parse::<u32>().is_ok()
    })
}

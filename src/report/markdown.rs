//! A run as Markdown, for a ticket, a chat or a CI job's summary.

use super::html::Report;
use super::{duration, explanation, sign, tally};
use crate::run::Outcome;

pub fn document(report: &Report<'_>) -> String {
    let counts: Vec<String> = tally(report.cases).iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    let place = report.environment.map(|name| format!(" on {}", plain(name))).unwrap_or_default();
    let started = report.started.format("%Y-%m-%d %H:%M UTC");
    let mut lines = vec![
        format!("# Casebook: {}\n", counts.join(", ")),
        format!("Started {started}{place}, and took {}.\n", duration(report.duration_ms)),
        "| Verdict | Id | Title | Time |\n|---|---|---|---|".to_owned(),
    ];
    for case in report.cases {
        let (verdict, took) = (case.verdict, duration(case.duration_ms));
        lines.push(format!("| {} {verdict} | {} | {} | {took} |", sign(verdict), plain(&case.id), plain(&case.title)));
    }
    for case in report.cases.iter().filter(|case| case.verdict != Outcome::Passed) {
        lines.push(format!(
            "\n## {} {}\n\n{} in {}\n",
            plain(&case.id),
            plain(&case.title),
            case.verdict,
            plain(&case.file)
        ));
        // Indented code has no fence that a page's text could close.
        let told = explanation(case).join("\n");
        lines.extend(told.split(['\n', '\r']).map(|line| format!("    {}", line.replace(char::is_control, " "))));
    }
    lines.join("\n") + "\n"
}

/// Text that stays text, on one line.
fn plain(text: &str) -> String {
    let escaped = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '&' | '~' | '!' | '@' | '$' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_or_a_message_cannot_become_markup() {
        let case = serde_json::json!({"id": "C1", "title": "a|b <img src=x>\n# c", "file": "c.yaml", "verdict": "blocked",
            "duration_ms": 5, "message": "one\n```\n<b>", "steps": []});
        let cases = [serde_json::from_value(case).unwrap()];
        let text = document(&Report { cases: &cases, environment: None, started: Default::default(), duration_ms: 5 });
        assert!(text.contains("| ■ blocked | C1 | a\\|b \\<img src=x\\> \\# c | 5 ms |\n"), "{text}");
        assert!(text.ends_with("\n\n    one\n    ```\n    <b>\n"), "{text}");
    }
}

//! A run as Markdown, for a ticket, a chat or a CI job's summary.

use super::html::Report;
use super::{decisions, duration, evidence, sign, tally};
use crate::run::{CaseResult, Outcome, Runner};

pub fn document(report: &Report<'_>) -> String {
    let counts: Vec<String> = tally(report.cases).iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    let place = report.environment.map(|name| format!(" on {}", plain(name))).unwrap_or_default();
    let started = report.started.format("%Y-%m-%d %H:%M UTC");
    let mut blocks = vec![
        format!("# Casebook: {}", counts.join(", ")),
        format!("Started {started}{place}, and took {}.", duration(report.duration_ms)),
    ];
    blocks.extend(super::model::usage(report.cases).map(|usage| format!("It used {usage}.")));
    let rows = report.cases.iter().map(|case| {
        let runner = if case.runner == Some(Runner::Server) { " (server)" } else { "" };
        [signed(case.verdict), case.id.clone(), case.title.clone(), format!("{}{runner}", duration(case.duration_ms))]
    });
    blocks.push(table(["Verdict", "Id", "Title", "Time"], rows));
    let has_evidence = |case: &CaseResult| case.steps.iter().any(|step| !evidence(step).is_empty());
    for case in report.cases.iter().filter(|case| case.verdict != Outcome::Passed || has_evidence(case)) {
        blocks.push(of_case(case));
    }
    blocks.join("\n\n") + "\n"
}

pub fn of_case(case: &CaseResult) -> String {
    let mut blocks = vec![
        format!("## {} {}", plain(&case.id), plain(&case.title)),
        format!("{} in {}", case.verdict, plain(&case.file)),
    ];
    let mut chats: Vec<&str> = Vec::new();
    for url in case.steps.iter().flat_map(|step| &step.model).flat_map(|work| &work.chat_urls) {
        if !chats.contains(&url.as_str()) {
            chats.push(url);
        }
    }
    blocks.extend((!chats.is_empty()).then(|| format!("Chat URLs, in order:\n\n{}", code(&chats.join("\n")))));
    let (steps, issues): (Vec<_>, _) = (case.steps.iter().collect(), decisions::of_case(case));
    if issues.is_empty() && !case.message.is_empty() {
        blocks.push(code(&case.message));
    }
    let rows = steps.iter().enumerate().map(|(at, step)| {
        let issue = issues.iter().find(|issue| issue.at == Some(at));
        let held = step.expected.as_ref().map(|it| format!("As expected: {it} ")).unwrap_or_default();
        let details = issue.map_or_else(
            || format!("{held}{}", step.message).trim().to_owned(),
            |issue| format!("See issue {}", issue.number),
        );
        [format!("{}: {}", decisions::place(&steps, at), step.summary), signed(step.outcome), details]
    });
    blocks.extend((!steps.is_empty()).then(|| table(["Step", "Outcome", "Details"], rows)));
    if !issues.is_empty() {
        let rows = issues.into_iter().map(|it| {
            let (number, kind, outcome) = (it.number.to_string(), it.classification.to_string(), signed(it.outcome));
            [number, it.step, it.issue, kind, it.action_taken.into(), outcome, it.evidence, it.rationale.into()]
        });
        let headings = ["#", "Step", "Issue", "Classification", "Action taken", "Outcome", "Evidence", "Rationale"];
        blocks.extend(["### Issues".to_owned(), table(headings, rows)]);
    }
    for (at, step) in steps.iter().enumerate() {
        for (heading, text) in evidence(step) {
            blocks.extend([format!("### {}: {heading}", decisions::place(&steps, at)), code(&text)]);
        }
    }
    blocks.join("\n\n")
}

fn signed(outcome: Outcome) -> String {
    format!("{} {outcome}", sign(outcome))
}

fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let head = format!("| {} |\n{}|", headings.join(" | "), "|---".repeat(N));
    rows.fold(head, |table, row| table + &format!("\n| {} |", row.map(|cell| plain(&cell)).join(" | ")))
}

/// Indented code has no fence that a page's text could close.
fn code(text: &str) -> String {
    let lines = text.split(['\n', '\r']).map(|line| format!("    {}", line.replace(char::is_control, " ")));
    lines.collect::<Vec<_>>().join("\n")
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

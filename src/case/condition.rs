//! What a step's `if` or `unless` asks.

use super::{Node, Problem, Step, scalars};

#[derive(Debug, Clone)]
pub enum Condition {
    /// `${plan} == pro`, or with `!=`.
    Comparison { left: String, right: String, is_equal: bool },
    /// A variable that has a value other than empty, `false`, `no`, `off` or `0`.
    Value(String),
    /// A check step, or a sentence that says what is shown.
    Check(Box<Step>),
}

impl Condition {
    /// A list stands for all of its conditions together.
    pub(super) fn read_all(step: &Node, key: &str) -> Result<Vec<Self>, Problem> {
        let Some(node) = step.get(key).filter(|node| !node.is_absent()) else { return Ok(Vec::new()) };
        let nodes = if node.is_list() { node.items() } else { std::slice::from_ref(node) };
        let in_key = |problem: Problem| Problem { fault: format!("in `{key}`, {}", problem.fault), ..problem };
        nodes.iter().map(|node| Self::read(node).map_err(|problem| in_key(problem).at_key(key))).collect()
    }

    fn read(node: &Node) -> Result<Self, Problem> {
        let Some(text) = node.as_text().map(str::trim) else {
            let step = Step::read(node)?;
            if !step.command.is_check() {
                let fault = format!("`{}` is not a check", step.command.verb.name);
                return Err(Problem::new(node.line, fault, "use a verb such as `expect_text`"));
            }
            return Ok(Self::Check(step.into()));
        };
        for (sign, is_equal) in [("==", true), ("!=", false)] {
            if let Some((left, right)) = text.split_once(sign).filter(|(left, _)| left.contains('}')) {
                let unreadable = || {
                    let fix =
                        "write one comparison, or a list of those that must all hold; put a text like this in quotes";
                    Problem::new(node.line, format!("`{text}` is more than `A == B` or `A != B`"), fix)
                };
                let (left, right) = operand(left).zip(operand(right)).ok_or_else(unreadable)?;
                return Ok(Self::Comparison { left, right, is_equal });
            }
        }
        let is_reference = text.trim_start_matches('$').starts_with('{') && text.find('}') == Some(text.len() - 1);
        Ok(match is_reference || scalars::flag(text).is_some() {
            true => Self::Value(operand(text).unwrap_or_default()),
            false => Self::Check(Step::expecting(text, node.line).into()),
        })
    }
}

/// `None` if it holds an operator. A lone `{name}` can only mean a variable, declared or not.
fn operand(text: &str) -> Option<String> {
    let text = text.trim();
    let quoted = |&quote: &char| text.strip_prefix(quote)?.strip_suffix(quote).filter(|it| !it.contains(quote));
    let has_operator =
        text.starts_with('=') || ["==", "!=", "&&", "||", " and ", " or "].iter().any(|it| text.contains(it));
    let text = ['"', '\''].iter().find_map(quoted).or((!has_operator).then_some(text))?;
    let is_lone = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).is_some_and(scalars::is_name);
    Some(if is_lone { format!("${text}") } else { text.to_owned() })
}

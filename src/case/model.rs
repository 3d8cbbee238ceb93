//! A valid case.

use super::step::scalar;
use super::{EmulatorSetup, Header, Node, Problem, Step, nearest};

#[derive(Debug, Clone)]
pub struct Case {
    pub header: Header,
    pub base_url: Option<String>,
    pub username: Option<String>,
    pub password: Option<String>,
    pub preconditions: Vec<String>,
    pub postconditions: Vec<String>,
    /// `None` leaves the project's list in force; an empty list means no steps.
    pub before: Option<Vec<Step>>,
    pub steps: Vec<Step>,
    pub after: Option<Vec<Step>>,
    /// From `lock` or `locks`.
    pub locks: Vec<String>,
    pub emulator: Option<EmulatorSetup>,
}

impl Case {
    /// Validates a document, and gives every problem at once. `stem` is as for [`Header::read`].
    pub fn read(document: &Node, stem: &str) -> Result<Self, Vec<Problem>> {
        if !document.is_map() && !document.is_absent() {
            let fix = "start the file with keys such as `title:` and `steps:`";
            return Err(vec![Problem::new(document.line, "a case is a map of keys, and this is not", fix)]);
        }
        let mut problems = key_problems(document);
        let credential = |key: &str| document.get("credentials")?.text_at(key).map(str::to_owned);
        let steps = Step::read_list(document, "steps", &mut problems).unwrap_or_default();
        let case = Self {
            emulator: EmulatorSetup::of_case(document, &steps, &mut problems),
            header: Header::read(document, stem),
            base_url: document.text_at("base_url").map(|url| url.trim().to_owned()),
            username: credential("username"),
            password: credential("password"),
            preconditions: document.lines_at("preconditions"),
            postconditions: [document.lines_at("expected"), document.lines_at("postconditions")].concat(),
            before: Step::read_list(document, "before", &mut problems),
            steps,
            after: Step::read_list(document, "after", &mut problems),
            locks: [document.names_at("lock"), document.names_at("locks")].concat(),
        };
        problems.sort_by_key(|problem| problem.line);
        if problems.is_empty() { Ok(case) } else { Err(problems) }
    }

    /// For a procedure or a setup, whose postconditions are judged right after its steps.
    pub fn steps_and_postconditions(&self) -> Vec<Step> {
        self.steps.iter().cloned().chain(self.postconditions.iter().map(|it| Step::expecting(it, 0))).collect()
    }
}

fn key_problems(document: &Node) -> Vec<Problem> {
    // Several references may be a list.
    let text_keys = Header::TEXT_KEYS.into_iter().filter(|key| *key != "reference");
    let mut problems: Vec<Problem> = text_keys.filter_map(|key| scalar(document, key).err()).collect();
    if let Some(credentials) = document.get("credentials").filter(|node| !node.is_map() && !node.is_absent()) {
        let fix = "put `username:` and `password:` under it";
        problems.push(Problem::new(credentials.line, "`credentials` must be a map", fix).at_key("credentials"));
    }
    for (key, node) in document.entries() {
        if let Some(meant) = nearest(key, ["steps", "postconditions"]).filter(|meant| meant != key) {
            let fault = format!("`{key}` is not a key, so its checks would be dropped");
            problems.push(Problem::new(node.line, fault, format!("write `{meant}`")).at_key(key));
        }
    }
    problems
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn id_and_title_default_to_the_stem_and_empty_means_absent() {
        let document = json!({"base_url": "", "credentials": {"username": null}, "tags": "smoke, login"});
        let case = Case::read(&Node::from_json(&document), "C7").unwrap();
        assert_eq!((case.header.id.as_str(), case.header.title.as_str()), ("C7", "C7"));
        assert_eq!((case.base_url, case.username), (None, None));
        assert_eq!(case.header.tags, ["smoke", "login"]);
    }

    #[test]
    fn every_problem_is_given_with_its_step() {
        let document =
            json!({"postcondition": "x", "steps": [{"open": "/"}, {"clik": "Save"}], "after": [{"fill": "A"}]});
        let problems = Case::read(&Node::from_json(&document), "C7").unwrap_err();
        let told: Vec<String> = problems.iter().map(Problem::to_string).collect();
        assert_eq!(
            told,
            [
                "`postcondition` is not a key, so its checks would be dropped",
                "step 2: there is no verb `clik`",
                "`after` step 1: `fill` needs `value`"
            ]
        );
    }
}

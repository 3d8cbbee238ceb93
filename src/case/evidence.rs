//! An `ai_step`'s `evidence_spec`, as the ordinary checks that it stands for.

use super::{Command, Node, Problem, Step, nearest};
use crate::words::words;

const KEY: &str = "evidence_spec";
/// Keys that say something to a reader, and nothing to the check.
const REMARKS: [&str; 3] = ["kind", "note", "description"];

words! {
    Kind {
        UiText = "ui_text",
        UiAbsent = "ui_absent",
        UiState = "ui_state",
        RestApi = "rest_api",
        ParamGpv = "param_gpv",
        FileDownload = "file_download",
        UiLlmJudge = "ui_llm_judge",
    }
}

#[derive(Debug, Clone)]
pub enum Evidence {
    /// A check in the short form.
    Measured(Node),
    /// A `download` step that is about the file which the action itself brings.
    File(Node),
    /// A sentence for a model to judge.
    Judged(String),
}

impl Evidence {
    /// Empty for any other verb.
    pub fn of(command: &Command) -> Result<Vec<Self>, Problem> {
        let spec = command.data(KEY);
        if !spec.is_list() && !spec.is_absent() {
            return Err(Problem::new(0, format!("`{KEY}` must be a list"), "write `- {kind: ui_text, text: Saved}`")
                .at_key(KEY));
        }
        let numbered = |(node, number): (&Node, usize)| {
            Self::read(node)
                .map_err(|it| Problem::new(0, format!("evidence {number}: {}", it.fault), it.fix).at_key(KEY))
        };
        let all = spec.items().iter().zip(1..).map(numbered).collect::<Result<Vec<_>, _>>()?;
        match all.iter().filter(|it| matches!(it, Self::File(_))).count() {
            0 | 1 => Ok(all),
            _ => Err(Problem::new(0, "a step brings one file", "join its `file_download` checks into one").at_key(KEY)),
        }
    }

    fn read(node: &Node) -> Result<Self, Problem> {
        let kinds = Kind::ALL.iter().map(|kind| kind.as_str());
        let written = node.text_at("kind").unwrap_or_default().trim();
        let kind: Kind = written.parse().map_err(|_| {
            let meant = nearest(written, kinds.clone()).map(|meant| format!("write `{meant}`"));
            let fix = meant.unwrap_or_else(|| format!("use one of {}", kinds.collect::<Vec<_>>().join(", ")));
            Problem::new(0, format!("there is no `kind` `{written}`"), fix)
        })?;
        let mut rest = node.clone();
        REMARKS.iter().for_each(|key| drop(rest.remove(key)));
        let mut take = |keys: &[&str]| keys.iter().find_map(|key| rest.remove(key)).filter(|it| !it.is_absent());
        let needs = |key: &str| Problem::new(0, format!("`{kind}` needs `{key}`"), format!("add `{key}:` to it"));
        let mut own = Node::empty_map();
        match kind {
            Kind::UiText => own.set("expect_text", take(&["text"]).ok_or_else(|| needs("text"))?),
            Kind::UiAbsent => own.set("expect_no_text", take(&["text"]).ok_or_else(|| needs("text"))?),
            Kind::UiState => {
                let (label, state) = (take(&["target", "label"]).ok_or_else(|| needs("target"))?, take(&["state"]));
                own.set(if state.is_some() { "expect_state" } else { "expect_value" }, label);
                match (state, rest.remove("value")) {
                    (Some(value), None) | (None, Some(value)) => own.set("value", value),
                    _ => {
                        return Err(Problem::new(
                            0,
                            "`ui_state` needs either `state` or `value`",
                            "give it one of them",
                        ));
                    }
                }
            }
            Kind::RestApi => {
                let path = take(&["path", "url"]).ok_or_else(|| needs("path"))?.inline();
                let method = take(&["method"]).map_or("GET".to_owned(), |method| method.inline());
                let mut expect = take(&["expect"]).unwrap_or_else(Node::empty_map);
                let status = take(&["status"]).or_else(|| expect.entries().is_empty().then(|| Node::unquoted("200")));
                status.into_iter().for_each(|status| expect.set("status", status));
                own.set("http", Node::text(format!("{method} {path}")));
                own.set("expect", expect);
            }
            Kind::ParamGpv => own.set("param_gpv", take(&["path"]).ok_or_else(|| needs("path"))?),
            Kind::FileDownload => own.set("download", Node::text("the file")),
            Kind::UiLlmJudge => {
                own.set("expected", take(&["text", "expected", "prompt"]).ok_or_else(|| needs("text"))?)
            }
        }
        let mut step = own.clone();
        rest.entries().iter().for_each(|(key, value)| step.set(key, value.clone()));
        let Step { command, expected, .. } = Step::read(&step)?;
        let is_taken = |key: &str| {
            command.verb.fields.iter().any(|field| field.key == key)
                || ["in", "nth", "timeout", "poll"].contains(&key)
                    && !matches!(kind, Kind::UiLlmJudge | Kind::FileDownload)
        };
        if let Some((key, _)) = rest.entries().iter().find(|(key, _)| !is_taken(key)) {
            let fault = format!("`{kind}` takes no `{key}`, so its check would be dropped");
            return Err(Problem::new(0, fault, "remove it, or put it under `note`"));
        }
        Ok(match kind {
            Kind::FileDownload => Self::File(step),
            Kind::UiLlmJudge => Self::Judged(expected.unwrap_or_default()),
            _ => Self::Measured(step),
        })
    }

    /// Makes the last click or download among `steps` the one that `file` checks. False if there is none.
    pub fn check_download(file: &Node, steps: &mut [Node]) -> bool {
        let last = |steps: &[Node], verb| steps.iter().rposition(|step| step.get(verb).is_some());
        let Some(at) = last(steps, "download").or(last(steps, "click")) else { return false };
        steps[at].rename("click", "download");
        let checks = file.entries().iter().filter(|(key, _)| key != "download");
        checks.for_each(|(key, value)| steps[at].set(key, value.clone()));
        true
    }
}

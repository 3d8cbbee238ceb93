//! `explore`: the model looks over a screen and drafts cases. It is given nothing that changes the application.

use serde_json::{Value, json};

use super::operate::line_of;
use super::{Question, text_in};
use crate::browser::Snapshot;
use crate::case::{Case, Node};
use crate::formats::yaml;
use crate::model::{Call, Tool};
use crate::run::agent::{Draft, move_of, move_tools, tool};
use crate::run::steps::{Context, Judged, Judgement, Performer};
use crate::run::task::Task;
use crate::run::{Classification, Outcome};

const LOOKING: [&str; 3] = ["click", "hover", "scroll"];
const DRAFT_VERBS: [&str; 10] = [
    "click",
    "fill",
    "select",
    "check",
    "uncheck",
    "press",
    "expect_text",
    "expect_no_text",
    "expect_value",
    "expect_url",
];
const MOST_DRAFTS: usize = 10;
const MOST_DRAFT_STEPS: usize = 25;

impl<'a> Performer<'a> {
    pub(super) async fn explore(&mut self, task: &'a Task, context: &Context<'a>) -> Judged {
        let why_not = self.why_no_model();
        let model = self.model().ok_or_else(|| Judgement::blocked(format!("`explore` needs a model. {why_not}")))?;
        let start = self.instruction(&task.step.command, context)?.command.target;
        match start.trim() {
            "" | "true" => {}
            path if path.starts_with('/') || path.contains("://") => {
                drop(self.act(&[("open", path)], task, context).await?)
            }
            label => drop(self.act(&[("click", label)], task, context).await?),
        }
        let brief = self.brief(task.step.action.as_deref().unwrap_or("Survey this screen."))?;
        let mut walk = self.begin_walk(task, context, brief).await?;
        let mut page = self.snapshot().await?;
        let _leash = self.open_page().await?.leash(walk.hosts.clone(), true).await?;
        let mut tools = move_tools(|verb| LOOKING.contains(&verb));
        tools.push(report_tool());
        let (address, mut notes) = (page.address.clone(), String::new());
        let report = loop {
            let asked = format!("{}\n{notes}", walk.brief.spelled_out());
            let question = Question {
                instructions: include_str!("prompts/explore.txt"),
                task: &asked,
                page: &page,
                tools: tools.clone(),
            };
            let call = self.consult(model, question).await.map_err(Judgement::blocked)?.swap_remove(0);
            if call.tool == "report" && !text_in(&call, "summary").is_empty() {
                break call;
            }
            let written = move_of(&call, &walk.brief);
            if !only_looks(&call, &page) {
                notes += &format!("\n{}: refused. Only look, and then report.", line_of(&written));
                continue;
            }
            let taken = self.take_move(&mut walk, std::slice::from_ref(&written)).await?;
            let now = self.snapshot().await?;
            self.heed_leash()?;
            // Each question stands alone, so what this action hides has to be carried along.
            let gone = super::fresh_lines(&now.lines, &page.lines).into_iter().take(60).collect::<Vec<_>>().join(" / ");
            notes += &format!(
                "\n{}: {} Before it, the page also showed: {gone}",
                line_of(&written),
                if taken.is_ok() { "done." } else { "failed." }
            );
            page = now;
        };
        let path = url::Url::parse(&address).map_or(address.clone(), |url| url[url::Position::BeforePath..].to_owned());
        let offered = report.arguments["cases"].as_array().into_iter().flatten();
        let work = &mut self.agent.work;
        work.way.extend(walk.way.iter().map(line_of));
        work.drafts.extend(offered.filter_map(|case| draft_of(case, &path)).take(MOST_DRAFTS));
        self.agent.has_decided = true;
        let message = format!("A survey gives no verdict. Draft cases: {}.", work.drafts.len());
        let judgement = Judgement::new(Outcome::Inconclusive, message).classified(Classification::Survey);
        Ok(Judgement { answer: Some(text_in(&report, "summary").to_owned()), ..judgement })
    }
}

/// A click may only unfold something: any other button or link could change data, even by a request that seems to read.
fn only_looks(call: &Call, page: &Snapshot) -> bool {
    let named = format!(" “{}”", text_in(call, "target"));
    // A table's cell may hold several controls, so only what stands right beside the label is about it.
    let places = page.lines.iter().flat_map(|line| line.match_indices(&named).map(move |(at, _)| line.split_at(at)));
    let mut bearers = places.peekable();
    let unfolds = |(before, rest): (&str, &str)| {
        before.rsplit(' ').next() == Some("tab") || rest[named.len()..].starts_with(" [collapsed]")
    };
    LOOKING.contains(&call.tool.as_str()) && (call.tool != "click" || bearers.peek().is_some() && bearers.all(unfolds))
}

fn report_tool() -> Tool {
    let text = json!({"type": "string"});
    let keys = json!({"verb": {"type": "string", "enum": DRAFT_VERBS}, "target": text, "value": text, "in": text});
    let steps =
        json!({"type": "array", "items": {"type": "object", "properties": keys, "required": ["verb", "target"]}});
    let case = json!({"type": "object", "properties": {"title": text, "steps": steps}, "required": ["title", "steps"]});
    tool("report", "Ends the survey.", json!({"summary": text, "cases": {"type": "array", "items": case}}))
}

/// `None` unless it is a valid case that checks something, and names no variable or secret.
fn draft_of(offered: &Value, path: &str) -> Option<Draft> {
    let step = |step: &Value| {
        let verb = step["verb"].as_str().filter(|verb| DRAFT_VERBS.contains(verb))?;
        let mut node = Node::empty_map();
        node.set(verb, Node::text(step["target"].as_str()?));
        let takes_value = crate::case::catalogue::verb(verb)?.field("value").is_some();
        step["value"]
            .as_str()
            .filter(|_| takes_value)
            .into_iter()
            .for_each(|value| node.set("value", Node::text(value)));
        step["in"]
            .as_str()
            .filter(|it| !it.is_empty())
            .into_iter()
            .for_each(|within| node.set("in", Node::text(within)));
        Some(node)
    };
    let title = offered["title"].as_str().map(str::trim).filter(|title| !title.is_empty())?;
    let own = offered["steps"].as_array().filter(|steps| steps.len() <= MOST_DRAFT_STEPS)?;
    let mut document = Node::from_json(&json!({"title": title, "tags": ["draft"]}));
    let opening = Some(Node::from_json(&json!({"open": path})));
    document
        .set("steps", Node::list(std::iter::once(opening).chain(own.iter().map(step)).collect::<Option<Vec<_>>>()?));
    let checks = Case::read(&document, "draft").ok()?.steps.iter().any(|step| step.command.is_check());
    let yaml = yaml::write(&document);
    (checks && !yaml.contains('{')).then(|| Draft { title: title.to_owned(), yaml })
}

//! Every tool, with the least role that may use it. Its input's schema comes from its handler's signature.

use std::sync::LazyLock;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{ContentBlock, JsonObject, ToolAnnotations};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{cases, runs};
use crate::app::{AppError, Result, Role};
use crate::web::visit::Visit;

pub type Answer = Result<ContentBlock>;

pub struct Tool {
    pub about: rmcp::model::Tool,
    pub role: Role,
    handler: Box<dyn Fn(Visit, JsonObject) -> BoxFuture<'static, Answer> + Send + Sync>,
}

pub static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let (viewer, editor) = (Role::Viewer, Role::Editor);
    vec![
        tool("read_manual", viewer, read_manual, "Read a page of Casebook's manual."),
        tool("describe_project", viewer, cases::describe_project, "List the environments, plans and procedures."),
        tool("list_cases", viewer, cases::list, "List and search the cases."),
        tool("read_case", viewer, cases::read, "Read a case, procedure or setup: its text, revision and faults."),
        tool("check_case", viewer, cases::check, "Find a text's faults and unread sentences, without saving it."),
        tool("write_case", editor, cases::write, "Create a file, or save it as a new version. Keep its comments."),
        tool("delete_case", editor, cases::delete, "Move a file to the trash."),
        tool("run_cases", editor, runs::start, "Start a run, wait up to 45 seconds, and give its report so far."),
        tool("cancel_run", editor, runs::cancel, "Cancel a run. Its cleanup still runs."),
        tool("list_runs", viewer, runs::list, "List the latest runs."),
        tool("read_run", viewer, runs::read, "Read a run's report, waiting up to 45 seconds for its end."),
        tool("read_picture", viewer, runs::picture, "See the picture that a step of a report names."),
    ]
});

fn tool<Input, Work>(name: &'static str, role: Role, handler: fn(Visit, Input) -> Work, about: &'static str) -> Tool
where
    Input: DeserializeOwned + ToSchema + 'static,
    Work: Future<Output = Answer> + Send + 'static,
{
    let schema = json!(Input::schema()).as_object().cloned().unwrap_or_default();
    let hints = ToolAnnotations::new().read_only(role == Role::Viewer);
    let handler = move |visit, input: JsonObject| match serde_json::from_value(input.into()) {
        Ok(input) => handler(visit, input).boxed(),
        Err(error) => std::future::ready(Err(AppError::BadInput(format!("The arguments are wrong: {error}.")))).boxed(),
    };
    Tool { about: rmcp::model::Tool::new(name, about, schema).annotate(hints), role, handler: Box::new(handler) }
}

impl Tool {
    pub async fn call(&self, visit: Visit, input: JsonObject) -> Answer {
        visit.user().require(self.role)?;
        (self.handler)(visit, input).await
    }
}

pub fn as_json(value: &impl Serialize) -> Answer {
    Ok(ContentBlock::text(serde_json::to_string(value)?))
}

#[derive(Deserialize, ToSchema)]
pub struct Nothing {}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
enum Topic {
    CaseFiles,
    Verbs,
    Running,
    Procedures,
    PlainEnglish,
    BrowserSteps,
    ServerSteps,
}

#[derive(Deserialize, ToSchema)]
struct Page {
    #[schema(inline)]
    topic: Topic,
}

async fn read_manual(_: Visit, Page { topic }: Page) -> Answer {
    Ok(ContentBlock::text(match topic {
        Topic::CaseFiles => include_str!("../../../docs/case-files.md"),
        Topic::Verbs => include_str!("../../../docs/verbs.md"),
        Topic::Running => include_str!("../../../docs/running.md"),
        Topic::Procedures => include_str!("../../../docs/procedures.md"),
        Topic::PlainEnglish => include_str!("../../../docs/plain-english.md"),
        Topic::BrowserSteps => include_str!("../../../docs/browser-steps.md"),
        Topic::ServerSteps => include_str!("../../../docs/server-steps.md"),
    }))
}

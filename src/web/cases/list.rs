//! The list of cases and its filters.

use actix_htmx::Htmx;
use actix_web::{HttpRequest, HttpResponse, web};
use askama::Template;
use serde::Deserialize;
use serde_json::json;

use super::Address;
use crate::app::{App, ListFilter, ListPage, Result};
use crate::project::{ProjectPath, Revision};
use crate::web::inputs::query;
use crate::web::reply::{Reply, html};
use crate::web::show::{Jira, ShowNumber, priority_class};
use crate::web::visit::Visit;

const PAGE: usize = 50;
/// A refresh brings back what had been scrolled in, up to this.
const MOST_ROWS: usize = 2000;
const MOST_OPTIONS: usize = 1000;

#[derive(Template)]
#[template(path = "cases/rows.html")]
pub struct Rows {
    visit: Visit,
    page: ListPage,
    jira: Jira,
    /// The list's side of the address.
    query: String,
    offset: usize,
}

#[derive(Template)]
#[template(path = "cases/filters.html")]
pub struct Filters {
    pub filter: ListFilter,
    selects: Vec<Select>,
}

struct Select {
    name: &'static str,
    /// What the empty choice says.
    any: &'static str,
    chosen: String,
    /// Values and their labels.
    options: Vec<(String, String)>,
}

/// What a change of filter or a refresh replaces.
#[derive(Template)]
#[template(path = "cases/list_update.html")]
struct ListUpdate {
    rows: Rows,
    filters: Option<Filters>,
}

impl Rows {
    pub fn load(app: &App, visit: Visit, query: String, offset: usize, limit: Option<usize>) -> Result<Self> {
        let page =
            app.list(&crate::web::inputs::query(&query)?, offset, limit.unwrap_or(PAGE).clamp(PAGE, MOST_ROWS))?;
        Ok(Self { visit, page, jira: Jira(app.config().ok().and_then(|config| config.jira_url)), query, offset })
    }

    pub fn total(&self) -> usize {
        self.page.total
    }

    fn link(&self, path: &ProjectPath) -> String {
        Address { path: self.visit.urls().case(path), list: self.query.clone(), pane: String::new() }.link()
    }

    fn next_page(&self) -> Option<String> {
        let next = self.offset + self.page.rows.len();
        (next < self.page.total).then(|| self.visit.urls().to(&format!("/list?{}&offset={next}", self.query)))
    }
}

impl Filters {
    pub fn load(app: &App, filter: ListFilter) -> Result<Self> {
        let choices = app.choices()?;
        let select = |name, any, chosen: &str, mut options: Vec<(String, String)>| {
            options.truncate(MOST_OPTIONS);
            if !chosen.is_empty() && options.iter().all(|(value, _)| value != chosen) {
                options.push((chosen.to_owned(), chosen.to_owned()));
            }
            Select { name, any, chosen: chosen.to_owned(), options }
        };
        let values = |facet: &[(std::sync::Arc<str>, usize)]| {
            facet.iter().map(|(value, _)| (value.to_string(), value.to_string())).collect()
        };
        let runs = choices.runs.iter().map(|(id, title)| (id.to_string(), format!("#{id} {title}"))).collect();
        let facets = &choices.facets;
        let selects = vec![
            select("portal", "All portals", &filter.portal, values(&facets.portals)),
            select("project", "All projects", &filter.project, values(&facets.projects)),
            select("run", "Any run", &filter.run.map(|run| run.to_string()).unwrap_or_default(), runs),
            select("section", "All sections", &filter.section, values(&facets.sections)),
            select("priority", "Any priority", &filter.priority, values(&facets.priorities)),
            select("tag", "Any tag", &filter.tag, values(&facets.tags)),
        ];
        Ok(Self { filter, selects })
    }
}

#[derive(Deserialize)]
pub struct Window {
    offset: Option<usize>,
    limit: Option<usize>,
    /// Send the filters too, whose choices may have changed.
    #[serde(default)]
    with_filters: bool,
}

pub async fn rows(visit: Visit, request: HttpRequest, htmx: Htmx, window: web::Query<Window>) -> Reply {
    let is_window = |pair: &&str| matches!(pair.split('=').next(), Some("offset" | "limit" | "with_filters"));
    let filter = request.query_string().split('&').filter(|pair| !is_window(pair)).collect::<Vec<_>>().join("&");
    let list = Address::of("", &filter).list;
    let current = Address::current(&htmx);
    if window.offset.is_none() && !current.path.is_empty() && current.list != list {
        htmx.replace_url(Address { list: list.clone(), ..current }.link());
    }
    let for_rows = visit.clone();
    let update = visit.call(move |app, _| {
        let filters = window.with_filters.then(|| Filters::load(app, query(&list)?)).transpose()?;
        Ok(ListUpdate { rows: Rows::load(app, for_rows, list, window.offset.unwrap_or(0), window.limit)?, filters })
    });
    html(&update.await?)
}

/// Every matching path, one a line, for Select all and for dropping what a filter hides.
pub async fn matches(visit: Visit, request: HttpRequest) -> Reply {
    let filter: ListFilter = query(request.query_string())?;
    let paths = visit.call(move |app, _| app.matching(&filter)).await?;
    let lines: String = paths.iter().flat_map(|path| [path.as_str(), "\n"]).collect();
    Ok(HttpResponse::Ok().content_type(actix_web::mime::TEXT_PLAIN_UTF_8).body(lines))
}

#[derive(Deserialize)]
pub struct Watching {
    file: ProjectPath,
    revision: Option<Revision>,
}

/// Lets an open page see that the list has changed, or that its case has changed or moved.
pub async fn pulse(visit: Visit, request: HttpRequest) -> Reply {
    let Watching { file, revision: shown } = query(request.query_string())?;
    let (generation, revision) = (visit.app().generation().to_string(), visit.app().indexed_revision(&file));
    let moved = match shown.filter(|_| revision.is_none()) {
        Some(shown) => visit.call(move |app, _| app.moved_to(&file, shown)).await?,
        None => None,
    };
    let moved = moved.map(|path| visit.urls().case(&path));
    Ok(HttpResponse::Ok().json(json!({"generation": generation, "revision": revision, "moved": moved})))
}

//! The part of a run's page that tells of its results in TestRail.

use actix_web::web;
use askama::Template;

use super::number;
use crate::app::{Posting, Status};
use crate::testrail::Connection;
use crate::web::inputs::Inputs;
use crate::web::reply::{Done, Reply, html};
use crate::web::show::ShowNumber;
use crate::web::visit::Visit;

const MOST_OMITTED: usize = 100;

#[derive(Template)]
#[template(path = "testrail/postings.html")]
struct State {
    visit: Visit,
    run: i64,
    postings: Vec<Posting>,
    site: Option<Connection>,
}

#[derive(Template)]
#[template(path = "testrail/post.html")]
struct Dialog {
    visit: Visit,
    run: i64,
}

impl State {
    fn is_waiting(&self) -> bool {
        self.postings.iter().any(|posting| posting.status != Status::Done)
    }

    fn link(&self, run: &u64) -> Option<String> {
        self.site.as_ref().map(|site| site.link("runs", *run))
    }
}

pub async fn state(visit: Visit, id: web::Path<i64>) -> Reply {
    let run = *id;
    let (postings, site) = visit.call(move |app, _| Ok((app.run_postings(run)?, app.testrail_connection()?))).await?;
    html(&State { visit, run, postings, site })
}

pub async fn dialog(visit: Visit, id: web::Path<i64>) -> Reply {
    html(&Dialog { visit, run: *id })
}

pub async fn post(visit: Visit, id: web::Path<i64>, inputs: Inputs) -> Reply {
    visit.call(move |app, user| app.post_results(user, *id, number(inputs.get("run"))?, inputs.get("name"))).await?;
    Done::saying("The results are on their way.").reply()
}

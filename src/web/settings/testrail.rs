//! The TestRail tab: the connection, a test of it, and the automatic sync.

use askama::Template;

use super::mail::tell;
use crate::app::{AppError, Result, TestRailSettings};
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, html};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "settings/testrail.html")]
struct TestRailPage {
    visit: Visit,
    stored: TestRailSettings,
    is_fixed: bool,
}

impl TestRailPage {
    const TAB: &str = "TestRail";
}

pub async fn show(visit: Visit) -> Reply {
    let (stored, is_fixed) = visit.call(|app, user| app.testrail_settings(user)).await?;
    html(&TestRailPage { visit, stored, is_fixed })
}

pub async fn save(visit: Visit, inputs: Inputs) -> Reply {
    tell(visit.call(move |app, user| app.set_testrail(user, typed(&inputs)?)).await.map(|()| "Saved.".to_owned()))
}

pub async fn test(visit: Visit, inputs: Inputs) -> Reply {
    let status = visit.call(move |app, user| app.testrail_status(user, Some(typed(&inputs)?))).await;
    tell(status.and_then(|status| status.error.map_or(Ok("Connected.".to_owned()), |why| Err(AppError::Conflict(why)))))
}

fn typed(inputs: &Inputs) -> Result<TestRailSettings> {
    let [url, user, key] = ["url", "user", "key"].map(|name| inputs.get(name).to_owned());
    let minutes = Some(inputs.get("sync_minutes").trim()).filter(|text| !text.is_empty()).map_or(Ok(0), str::parse);
    let sync_minutes =
        minutes.map_err(|_| AppError::BadInput("The interval is a whole number of minutes.".to_owned()))?;
    Ok(TestRailSettings { url, user, key, sync_minutes })
}

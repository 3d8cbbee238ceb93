//! What page rules need to know of a page.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::browser::frames::Visit;
use crate::browser::locate::{Purpose, Query};
use crate::browser::page::returned;
use crate::browser::target::Clock;
use crate::browser::{Done, Page, Result, Target};

const AXE: &str = include_str!("../inject/vendor/axe-core.min.js");

/// An element, with an attribute or its address.
#[derive(Debug, Deserialize)]
pub struct Sighting {
    pub name: String,
    pub value: Option<String>,
    /// An image that has neither arrived nor failed.
    #[serde(default)]
    pub is_awaited: bool,
}

#[derive(Deserialize)]
struct Listed<T> {
    found: Vec<T>,
    scoped: bool,
}

#[derive(Deserialize)]
struct Document {
    origin: String,
    has_axe: bool,
}

/// A page whose rules are about to be checked.
pub struct Rest {
    pub address: String,
    pub is_blank: bool,
    pub status: u64,
    /// The addresses of the last action's requests that are still open.
    pub awaited: Vec<String>,
    /// What a request that is still open means for the step.
    pub settled: Result<Done>,
}

impl Page {
    /// Waits for what the last action started.
    pub async fn at_rest(&self, timeout: Duration) -> Result<Rest> {
        let clock = Clock::start(timeout / 2);
        self.let_start(clock, true).await?;
        self.let_settle(clock).await?;
        let settled = self.claim_despite_open_requests("The rules were checked", timeout / 2);
        let awaited = self.look(|state| state.traffic.all_awaited().map(|request| request.url.clone()).collect());
        let (address, is_blank) = (self.location(timeout).await?, self.is_blank(clock).await?);
        Ok(Rest { address, is_blank, status: self.look(|state| state.status), awaited, settled })
    }

    pub async fn location(&self, timeout: Duration) -> Result<String> {
        self.ask_the_page("address", json!([]), Clock::start(timeout)).await
    }

    /// The whole text around each place where the target's text is shown. `None` if the page lacks its region.
    pub async fn texts_shown(&self, target: &Target) -> Result<Option<Vec<String>>> {
        self.listed("textsShown", target, Value::Null).await
    }

    /// `None` if the page lacks the target's region.
    pub async fn elements_called(
        &self,
        target: &Target,
        with_hidden: bool,
        attribute: Option<&str>,
    ) -> Result<Option<Vec<Sighting>>> {
        self.listed("elementsCalled", target, json!({"with_hidden": with_hidden, "attribute": attribute})).await
    }

    pub async fn links(&self) -> Result<Vec<Sighting>> {
        self.listed("linksShown", &"".into(), Value::Null).await.map(Option::unwrap_or_default)
    }

    pub async fn images_not_shown(&self, timeout: Duration) -> Result<Vec<Sighting>> {
        let (anywhere, patience) = (Target::from("").timeout(timeout), json!((timeout / 2).as_millis()));
        self.listed("imagesNotShown", &anywhere, patience).await.map(Option::unwrap_or_default)
    }

    /// What axe-core finds in the page, and in the frames whose origins are `own`.
    pub async fn accessibility_violations(
        &self,
        standards: &[String],
        ignored: &[String],
        own: &[url::Origin],
        timeout: Duration,
    ) -> Result<Vec<String>> {
        let (clock, query) = (Clock::start(timeout), Query::new(&"".into(), Purpose::Point, 0));
        let top: Visit<Document> = self.visit("originAndAxe", &query, Value::Null, clock).await?;
        // A frame with no origin even in its address holds what its parent gave it.
        let is_own = |visit: &&Visit<Document>| {
            visit.answer.origin == "null" || own.iter().any(|it| it.ascii_serialization() == visit.answer.origin)
        };
        let (mut waiting, mut violations) = (vec![&top], Vec::new());
        while let Some(visit) = waiting.pop() {
            if !visit.answer.has_axe {
                let world = self.world_of(&visit.frame)?;
                let load = json!({"expression": AXE, "uniqueContextId": world.unique_id});
                returned(self.connection.call(&world.session, "Runtime.evaluate", load, clock.answer_by()).await?)?;
            }
            let asking =
                self.ask::<Vec<String>>(&visit.frame, "violations", json!([standards, ignored]), clock.answer_by());
            violations.extend(asking.await?);
            waiting.extend(visit.children.iter().map(|(_, child)| child).filter(is_own));
        }
        Ok(violations)
    }

    async fn listed<T: DeserializeOwned + Send>(
        &self,
        function: &str,
        target: &Target,
        extra: Value,
    ) -> Result<Option<Vec<T>>> {
        let query = Query::new(target, Purpose::Point, 0);
        let visit: Visit<Listed<T>> = self.visit(function, &query, extra, Clock::start(target.timeout)).await?;
        let frames = visit.answers();
        let is_scoped = frames.iter().any(|frame| frame.scoped);
        Ok(is_scoped.then(|| frames.into_iter().flat_map(|frame| frame.found).collect()))
    }
}

//! Calling the in-page code, in one frame or in all that are visible.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::error::unless_replaced;
use super::locate::{Found, Query};
use super::page::{TICK, returned};
use super::scripts::needs_rare_code;
use super::state::World;
use super::target::Clock;
use super::{Error, Page, Result};

/// A visible frame, as its parent's in-page code lists it.
#[derive(Debug, Deserialize)]
pub struct Child {
    pub id: String,
    in_scope: bool,
    pub behind: bool,
    named: bool,
    /// How many of the parent's matches come before it.
    pub after: usize,
}

#[derive(Deserialize)]
struct WithChildren<T> {
    #[serde(flatten)]
    own: T,
    frames: Vec<Child>,
}

/// One frame's answer, and those of the frames in it.
pub struct Visit<T> {
    pub frame: String,
    /// The query as it applies to this frame.
    pub query: Query,
    pub answer: T,
    pub children: Vec<(Child, Visit<T>)>,
}

impl<T> Visit<T> {
    pub fn answers(self) -> Vec<T> {
        let below = self.children.into_iter().flat_map(|(_, visit)| visit.answers());
        std::iter::once(self.answer).chain(below).collect()
    }
}

impl Page {
    pub(super) fn main_frame(&self) -> String {
        self.look(|state| state.main_frame.clone())
    }

    pub(super) fn has_frames(&self) -> bool {
        self.look(|state| state.frames.values().any(|frame| frame.parent.is_some()))
    }

    pub(super) fn world_of(&self, frame: &str) -> Result<World> {
        self.look(|state| match state.gone {
            Some(reason) => Err(Error::Gone(reason)),
            None => (state.frames.get(frame).and_then(|frame| frame.world.clone()))
                .ok_or_else(|| Error::Refused("the frame has no document".into())),
        })
    }

    /// Calls a function of `inject/api.js` or `inject/rare/api.js` with a list of arguments.
    pub(super) async fn ask<T: DeserializeOwned>(
        &self,
        frame: &str,
        name: &str,
        arguments: Value,
        by: Instant,
    ) -> Result<T> {
        let world = self.world_of(frame)?;
        let call = || {
            let parameters = json!({
                "functionDeclaration": format!("(list) => casebook.{name}(...list)"),
                "arguments": [{"value": arguments}],
                "uniqueContextId": world.unique_id,
                "returnByValue": true,
                "awaitPromise": true,
            });
            self.connection.call(&world.session, "Runtime.callFunctionOn", parameters, by)
        };
        let mut answer = call().await?;
        if needs_rare_code(&answer) {
            self.load_rare_code(&world, by).await?;
            answer = call().await?;
        }
        serde_json::from_value(returned(answer)?).map_err(|error| Error::Refused(error.to_string()))
    }

    /// Calls a function in the frame of a target. `None` if its document has been replaced.
    pub(super) async fn ask_if_there<T: DeserializeOwned>(
        &self,
        found: &Found,
        name: &str,
        arguments: Value,
        clock: Clock,
    ) -> Result<Option<T>> {
        unless_replaced(self.ask(&found.frame, name, arguments, clock.answer_by()).await)
    }

    /// Calls a function with an element that the browser has named, and a further argument.
    pub(super) async fn hand_element(
        &self,
        frame: &str,
        node: &Value,
        name: &str,
        extra: Value,
        by: Instant,
    ) -> Result<()> {
        let world = self.world_of(frame)?;
        let call = |method, parameters| self.connection.call(&world.session, method, parameters, by);
        let element = call("DOM.resolveNode", json!({"backendNodeId": node, "executionContextId": world.id})).await?;
        let handing = json!({
            "functionDeclaration": format!("function (extra) {{ casebook.{name}(this, extra); }}"),
            "objectId": element["object"]["objectId"],
            "arguments": [{"value": extra}],
        });
        call("Runtime.callFunctionOn", handing).await.map(drop)
    }

    /// Calls a function in the main frame, and again if its document is replaced meanwhile.
    pub(super) async fn ask_the_page<T: DeserializeOwned>(
        &self,
        name: &str,
        arguments: Value,
        clock: Clock,
    ) -> Result<T> {
        loop {
            self.let_start(clock, true).await?;
            match self.ask(&self.main_frame(), name, arguments.clone(), clock.answer_by()).await {
                Err(Error::Refused(_)) if !clock.is_over() => {}
                answer => return answer,
            }
            sleep(TICK).await;
        }
    }

    /// Tells a frame's in-page code which element holds each of its children. Scripts cannot learn that across sites.
    async fn introduce_children(&self, parent: &str, by: Instant) -> Result<()> {
        let world = self.world_of(parent)?;
        let strangers: Vec<String> = self.look(|state| {
            let children = state.frames.iter().filter(|(_, frame)| frame.parent.as_deref() == Some(parent));
            children.filter(|(_, frame)| frame.known_to.as_ref() != Some(&world)).map(|(id, _)| id.clone()).collect()
        });
        for id in strangers {
            let owner = self.connection.call(&world.session, "DOM.getFrameOwner", json!({"frameId": id}), by);
            let Some(owner) = unless_replaced(owner.await)? else { continue };
            self.hand_element(parent, &owner["backendNodeId"], "adopt", id.as_str().into(), by).await?;
            self.change(|state| state.frames.get_mut(&id).into_iter().for_each(|it| it.known_to = Some(world.clone())));
        }
        Ok(())
    }

    /// Calls a function that takes a query and `extra` in the main frame and in every visible frame below it.
    pub(super) async fn visit<T>(&self, name: &str, query: &Query, extra: Value, clock: Clock) -> Result<Visit<T>>
    where
        T: DeserializeOwned + Send,
    {
        self.visit_from(self.main_frame(), name, query.clone(), &extra, clock).await
    }

    async fn visit_from<T>(
        &self,
        frame: String,
        name: &str,
        query: Query,
        extra: &Value,
        clock: Clock,
    ) -> Result<Visit<T>>
    where
        T: DeserializeOwned + Send,
    {
        self.introduce_children(&frame, clock.answer_by()).await?;
        let WithChildren { own, frames } = self.ask(&frame, name, json!([query, extra]), clock.answer_by()).await?;
        let mut children = Vec::new();
        for child in frames {
            let within = query.within.clone().filter(|_| !child.in_scope);
            let query = Query { within, is_frame_named: child.named, ..query.clone() };
            let visit = Box::pin(self.visit_from(child.id.clone(), name, query, extra, clock));
            children.extend(unless_replaced(visit.await)?.map(|visit| (child, visit)));
        }
        Ok(Visit { frame, query, answer: own, children })
    }
}

//! The in-page code. Every document gets the core; the code of the rarer verbs follows when one is first used there.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::connection::text_at;
use super::page::returned;
use super::state::World;
use super::{Page, Result};

/// The isolated world that holds the in-page code.
pub const WORLD: &str = "casebook";

pub const CORE: &str = concat!(
    "(() => {\n",
    include_str!("inject/vendor/dom-accessibility-api.min.js"),
    include_str!("inject/dom.js"),
    include_str!("inject/sight.js"),
    include_str!("inject/text.js"),
    include_str!("inject/names.js"),
    include_str!("inject/scope.js"),
    include_str!("inject/labels.js"),
    include_str!("inject/fields.js"),
    include_str!("inject/aim.js"),
    include_str!("inject/obscured.js"),
    include_str!("inject/capture.js"),
    include_str!("inject/stilling.js"),
    include_str!("inject/unfolding.js"),
    include_str!("inject/covers.js"),
    include_str!("inject/api.js"),
    "})();"
);

const RARE: &str = concat!(
    "'use strict';\n",
    include_str!("inject/rare/glance.js"),
    include_str!("inject/rare/snapshot.js"),
    include_str!("inject/rare/lists.js"),
    include_str!("inject/rare/moves.js"),
    include_str!("inject/rare/files.js"),
    include_str!("inject/rare/states.js"),
    include_str!("inject/rare/tables.js"),
    include_str!("inject/rare/order.js"),
    include_str!("inject/rare/facts.js"),
    include_str!("inject/rare/layout.js"),
    include_str!("inject/rare/rules.js"),
    include_str!("inject/rare/api.js"),
);

const RECORDING: &str = concat!(
    include_str!("inject/record/ways.js"),
    include_str!("inject/record/hovers.js"),
    include_str!("inject/record/drags.js"),
    include_str!("inject/record/notes.js"),
    include_str!("inject/record/picks.js"),
    include_str!("inject/record/surfaces.js"),
    include_str!("inject/record/pointer.js"),
    include_str!("inject/record/richtext.js"),
    include_str!("inject/record/strokes.js"),
    include_str!("inject/record/typing.js"),
    include_str!("inject/record/remote.js"),
    include_str!("inject/record/api.js"),
);

/// All the code in one scope, which takes the core's place. A new document's policy may forbid adding to the core.
pub fn recording_script(is_remote: bool) -> String {
    let core = CORE.trim_end_matches("})();");
    format!("globalThis.casebook?.dropGuard();\n{core}{RARE}{RECORDING}record({is_remote});\n}})();")
}

/// True if a call reached for a function of `casebook` that the core does not have.
pub fn needs_rare_code(answer: &Value) -> bool {
    text_at(answer, "/exceptionDetails/exception/description").starts_with("TypeError: casebook.")
}

impl Page {
    /// `Runtime.evaluate` may use `eval` whatever the page's security policy says.
    pub(super) async fn load_rare_code(&self, world: &World, by: Instant) -> Result<()> {
        let load =
            json!({"expression": format!("casebook.extend({})", json!(RARE)), "uniqueContextId": world.unique_id});
        returned(self.connection.call(&world.session, "Runtime.evaluate", load, by).await?).map(drop)
    }
}

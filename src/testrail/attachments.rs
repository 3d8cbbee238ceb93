//! The files that are attached to a case. TestRail lists them only case by case.

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::suite::text;
use super::{Client, Error, Patience, Result, unless_refused};

const AT_ONCE: usize = 4;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Attached {
    /// A number or a UUID, by TestRail's version.
    pub id: String,
    pub name: String,
}

impl Attached {
    pub fn is_xml(&self) -> bool {
        self.name.to_lowercase().ends_with(".xml")
    }

    fn of(record: &Value) -> Option<Self> {
        let id = Some(text(&record["id"])).filter(|id| id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))?;
        let mut names = ["name", "filename"].into_iter().map(|key| text(&record[key]));
        Some(Self { name: names.find(|name| !name.is_empty()).unwrap_or_else(|| format!("attachment-{id}")), id })
    }
}

impl Client {
    /// For each case its attachments, or why TestRail does not list them.
    pub fn attachments(&self, cases: &[u64]) -> Result<Vec<Result<Vec<Attached>, String>>> {
        let of_case = async |id: &u64| {
            let listed = match self.whole_list(&format!("get_attachments_for_case/{id}"), "attachments").await {
                Ok(records) => Ok(records.iter().filter_map(Attached::of).collect()),
                // An old server lacks the method.
                Err(Error::Refused { status: 404, .. }) => Ok(Vec::new()),
                Err(error) => Err(error),
            };
            self.isolate(listed).await
        };
        self.runtime.block_on(stream::iter(cases).map(of_case).buffered(AT_ONCE).try_collect())
    }

    /// The file, or why TestRail does not give this one.
    pub fn download(&self, attached: &Attached, largest: usize) -> Result<Result<Vec<u8>, String>> {
        let call = format!("get_attachment/{}", attached.id);
        let bytes = self.runtime.block_on(self.ask(&call, None, largest, |bytes| Some(bytes.to_vec())));
        self.runtime.block_on(self.isolate(bytes))
    }

    /// A failure is one request's own, and becomes the inner error, if TestRail still answers another.
    async fn isolate<T>(&self, outcome: Result<T>) -> Result<Result<T, String>> {
        match outcome {
            Err(error @ Error::Refused { .. }) => Ok(Err(error.to_string())),
            Err(Error::Failed(why)) if matches!(self.patience, Patience::Job) => {
                unless_refused(self.whole_list::<Value>("get_priorities", "priorities").await)?;
                Ok(Err(why))
            }
            outcome => outcome.map(Ok),
        }
    }
}

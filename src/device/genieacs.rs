//! GenieACS's northbound interface.

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::{Client, Method, StatusCode};
use serde_json::{Value as Json, json};
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use super::{Error, Result, web};
use crate::case::Node;

const PAUSE: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct GenieAcs {
    client: Client,
    url: Url,
    key: Option<String>,
}

/// One device, as the ACS knows it.
#[derive(Clone)]
pub struct AcsDevice {
    acs: GenieAcs,
    id: String,
    /// The tasks and presets that were made here and may still be there, as their paths.
    made: Vec<[String; 2]>,
    /// When the last task was made, by the ACS's clock.
    last_task: String,
}

impl GenieAcs {
    /// `key` is sent as a bearer token, for a proxy in front of the interface.
    pub fn new(url: Url, key: Option<String>) -> Result<Self> {
        let client = crate::outbound::client_for(&url).no_proxy().read_timeout(Duration::from_secs(300));
        Ok(Self { client: client.build().map_err(|error| web::unreachable(&url, &error))?, url, key })
    }

    /// `model` is its OUI and product class, if they are known.
    pub async fn device(&self, serial: &str, model: Option<[&str; 2]>) -> Result<AcsDevice> {
        let mut query = json!({"_deviceId._SerialNumber": serial});
        if let Some([oui, class]) = model {
            query["_deviceId._OUI"] = oui.into();
            if !class.is_empty() {
                query["_deviceId._ProductClass"] = class.into();
            }
        }
        // GenieACS stores a new device only after its first session has ended.
        let (mut found, start) = (self.find("devices", &query, Some("_id")).await?, Instant::now());
        while found.is_empty() && model.is_some() && start.elapsed() < PATIENCE {
            sleep(PAUSE).await;
            found = self.find("devices", &query, Some("_id")).await?;
        }
        match &found[..] {
            [device] => Ok(AcsDevice {
                acs: self.clone(),
                id: text(&device["_id"]),
                made: Vec::new(),
                last_task: String::new(),
            }),
            [] => Err(Error::Failed(format!("The ACS has no device with the serial {serial}."))),
            several => Err(Error::Failed(format!("The ACS has {} devices with the serial {serial}.", several.len()))),
        }
    }

    async fn find(&self, collection: &str, query: &Json, projection: Option<&str>) -> Result<Vec<Json>> {
        let query = query.to_string();
        let pairs: Vec<_> =
            [("query", query.as_str())].into_iter().chain(projection.map(|it| ("projection", it))).collect();
        let (_, answer) = self.call(Method::GET, &[collection, ""], &pairs, None).await?;
        serde_json::from_str(&answer).map_err(|_| not_genieacs(&answer))
    }

    async fn call(
        &self,
        method: Method,
        path: &[&str],
        query: &[(&str, &str)],
        body: Option<&Json>,
    ) -> Result<(StatusCode, String)> {
        let mut url = self.url.clone();
        // GenieACS's routes take only letters, digits, `-`, `_` and escapes.
        let escaped =
            |part: &&str| url::form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>().replace('+', "%20");
        let path: Vec<String> = path.iter().map(escaped).collect();
        url.set_path(&format!("{}/{}", self.url.path().trim_end_matches('/'), path.join("/")));
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let mut request = self.client.request(method, url);
        request = self.key.iter().fold(request, |request, key| request.bearer_auth(key));
        request = body.iter().fold(request, |request, body| request.json(body));
        let response = request.send().await.map_err(|error| web::unreachable(&self.url, &error))?;
        let (status, answer) = (response.status(), web::text_of(&self.url, reqwest::Body::from(response)).await?);
        let refusal = || format!("The ACS's API answered {status}. {}", web::excerpt(&answer)).trim().to_owned();
        match status.as_u16() {
            200..=299 => Ok((status, answer)),
            503 => Err(Error::Busy(refusal())),
            401 | 403 => Err(Error::Unreachable(refusal())),
            _ => Err(Error::Failed(refusal())),
        }
    }
}

impl AcsDevice {
    /// Leaves a task for the device's next session, and gives its id.
    pub async fn queue(&mut self, task: &Json) -> Result<String> {
        Ok(self.post(task, &[]).await?.1)
    }

    /// Has the ACS call the device, and waits until these tasks are done. None is left behind to be tried again.
    pub async fn run(&mut self, tasks: &[Json], limit: Duration) -> Result<()> {
        let before = self.made.len();
        let running = async {
            let mut ids = Vec::new();
            for (task, number) in tasks.iter().zip(1..) {
                let (status, id) =
                    self.post(task, if number == tasks.len() { &[("connection_request", "")] } else { &[] }).await?;
                ids.extend((status != StatusCode::OK).then_some(id));
            }
            self.await_tasks(&ids).await
        };
        let late = || {
            let limit = humantime::format_duration(limit);
            Error::Failed(format!("The task was still queued after {limit}: the ACS did not reach the device."))
        };
        let result = timeout(limit, running).await.unwrap_or_else(|_| Err(late()));
        if result.is_err() {
            self.tidy_from(before).await;
        }
        self.made.truncate(before);
        result
    }

    /// GenieACS answers 202 both for a task that is queued and for one that has faulted.
    pub async fn await_tasks(&self, ids: &[String]) -> Result<()> {
        for id in ids {
            while self.is_queued(id).await? {
                let faults = self.acs.find("faults", &json!({"_id": format!("{}:task_{id}", self.id)}), None).await?;
                if let Some(fault) = faults.first() {
                    return Err(Error::Failed(format!("The task faulted: {}.", describe(fault))));
                }
                sleep(PAUSE).await;
            }
        }
        // A task may leave the queue before what its session read is stored.
        let is_behind = |device: &Json| device["_lastInform"].as_str().is_some_and(|time| *time < *self.last_task);
        while self.acs.find("devices", &json!({"_id": self.id}), Some("_lastInform")).await?.iter().any(is_behind) {
            sleep(PAUSE).await;
        }
        Ok(())
    }

    async fn is_queued(&self, id: &str) -> Result<bool> {
        let tasks = self.acs.find("tasks", &json!({"device": self.id}), None).await?;
        Ok(tasks.iter().any(|task| task["_id"] == id))
    }

    async fn post(&mut self, task: &Json, query: &[(&str, &str)]) -> Result<(StatusCode, String)> {
        let (status, answer) = self.acs.call(Method::POST, &["devices", &self.id, "tasks"], query, Some(task)).await?;
        let task: Json = answer.parse().map_err(|_| not_genieacs(&answer))?;
        let id = text(&task["_id"]);
        self.last_task = text(&task["timestamp"]);
        self.made.push(["tasks".into(), id.clone()]);
        Ok((status, id))
    }

    /// What the ACS holds at and below these paths. An object is there with its dot, and without a value.
    pub async fn stored(&self, paths: &[String]) -> Result<BTreeMap<String, String>> {
        let bare: Vec<&str> = paths.iter().map(|path| path.trim_end_matches('.')).collect();
        let found = self.acs.find("devices", &json!({"_id": self.id}), Some(&bare.join(","))).await?;
        let mut values = BTreeMap::new();
        found.iter().for_each(|device| flatten("", device, &mut values));
        values.retain(|path, _| {
            bare.iter().any(|it| path.strip_prefix(it).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
        });
        Ok(values)
    }

    /// Has the ACS set these values again whenever the device bootstraps.
    pub async fn provision(&mut self, values: &[(String, String)]) -> Result<()> {
        let name = format!("casebook-{}", hex::encode(rand::random::<[u8; 6]>()));
        let set = |(path, value): &(String, String)| json!({"type": "value", "name": path, "value": value});
        let preset = json!({
            "weight": 1000 + self.made.len(),
            "channel": name,
            "events": {"0 BOOTSTRAP": true},
            "precondition": format!("DeviceID.ID = {}", json!(self.id)),
            "configurations": values.iter().map(set).collect::<Vec<_>>(),
        });
        self.made.push(["presets".into(), name.clone()]);
        self.acs.call(Method::PUT, &["presets", &name], &[], Some(&preset)).await.map(drop)
    }

    /// Takes back the tasks that are still queued, and the presets, so that the next case does not meet them.
    pub async fn tidy(&mut self) {
        self.tidy_from(0).await;
    }

    async fn tidy_from(&mut self, first: usize) {
        let deleting = async {
            for [collection, id] in &self.made[first..] {
                while let Err(Error::Busy(_)) = self.acs.call(Method::DELETE, &[collection, id], &[], None).await {
                    sleep(PAUSE).await;
                }
            }
        };
        let _ = timeout(PATIENCE, deleting).await;
    }
}

fn not_genieacs(answer: &str) -> Error {
    Error::Unreachable(format!("`acs.nbi_url` is not GenieACS's API. It answered “{}”.", web::excerpt(answer)))
}

fn text(json: &Json) -> String {
    if json.is_null() { String::new() } else { Node::from_json(json).inline() }
}

fn flatten(object: &str, json: &Json, values: &mut BTreeMap<String, String>) {
    for (name, inner) in json.as_object().into_iter().flatten().filter(|(name, _)| !name.starts_with('_')) {
        if let Some(value) = inner.get("_value") {
            values.insert(format!("{object}{name}"), value.as_str().map_or_else(|| text(value), str::to_owned));
        } else if inner["_object"] != false {
            values.insert(format!("{object}{name}."), String::new());
            flatten(&format!("{object}{name}."), inner, values);
        }
    }
}

fn describe(fault: &Json) -> String {
    let of_one = |it: &Json| {
        format!("; {} {} ({})", text(&it["parameterName"]), text(&it["faultCode"]), text(&it["faultString"]))
    };
    let each: String =
        fault["detail"]["setParameterValuesFault"].as_array().into_iter().flatten().map(of_one).collect();
    format!("{} ({}){each}", text(&fault["code"]), text(&fault["message"]))
}

//! The stand-in ACS of `acs.mjs`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::site::Api;

pub struct Acs {
    pub cwmp: String,
    pub nbi: String,
    pub ui: String,
    child: Child,
}

impl Acs {
    pub fn start() -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/support/acs.mjs");
        let mut child = Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let addresses: Value = line.parse().unwrap();
        let [cwmp, nbi, ui] = ["cwmp", "nbi", "ui"].map(|name| addresses[name].as_str().unwrap().to_owned());
        Self { cwmp, nbi, ui, child }
    }

    /// `log` has each Inform, TransferComplete and upload. The others are `devices`, `tasks`, `faults` and `presets`.
    pub async fn list(&self, collection: &str) -> Vec<Value> {
        Api::new(&self.nbi, None).get(&format!("/{collection}")).await.json().as_array().unwrap().clone()
    }

    /// Calls the device, and gives the task as it ended.
    pub async fn task(&self, serial: &str, task: Value) -> Value {
        Api::new(&self.nbi, None).post(&format!("/devices/{serial}/tasks?connection_request"), task).await.json()
    }

    /// The device's answer to any request.
    pub async fn ask(&self, serial: &str, method: &str, xml: &str) -> String {
        let task = self.task(serial, json!({"name": "rpc", "method": method, "xml": xml})).await;
        task["answer"].as_str().expect("the device answered").to_owned()
    }
}

impl Drop for Acs {
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

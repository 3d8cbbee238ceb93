//! The `--json` document.

use serde_json::{Value, json};

use crate::run::CaseResult;

pub fn document(cases: &[CaseResult]) -> Value {
    json!({ "cases": cases })
}

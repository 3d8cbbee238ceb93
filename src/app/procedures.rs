//! The procedures that cases may call, and the cases that call one.

use std::sync::Arc;

use super::App;
use crate::project::Procedures;

impl App {
    pub fn procedures(&self) -> Arc<Procedures> {
        self.project.procedures()
    }
}

//! What follows from the end of a run.

use crate::app::{App, Result};
use crate::db::Conn;

impl App {
    /// Called once for each run, in the transaction that ends it, when all its results are stored.
    pub(super) fn run_finished(&self, _conn: &mut Conn, id: i64) -> Result<()> {
        tracing::info!("run {id} has ended");
        Ok(())
    }
}

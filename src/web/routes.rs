//! Every route, with the least role that may use it.

use std::sync::LazyLock;

use actix_web::http::Method;
use actix_web::{FromRequest, Handler, HttpResponse, Responder, Scope, web};

use super::openapi::{self, Described, Operation};
use super::reply::{Reply, see_other};
use super::visit::blocking;
use super::{
    Site, api, assets, bulk, cases, guard, login, overview, password, plans, run_mail, runs, settings, trash, tree,
};
use crate::app::{AppError, Role};
use crate::formats::EXTENSIONS;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Anyone,
    Role(Role),
}

const ANYONE: Access = Access::Anyone;
const VIEWER: Access = Access::Role(Role::Viewer);
const EDITOR: Access = Access::Role(Role::Editor);
const ADMIN: Access = Access::Role(Role::Admin);

/// A path's slashes may be encoded or not. Its extension tells where it ends, unless a member's key follows.
static FILE: LazyLock<String> = LazyLock::new(|| {
    format!(r"{{file:.+?\.(?i:{})(?:#[^/]+)?}}", EXTENSIONS.map(|(extension, _)| extension).join("|"))
});

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub access: Access,
    handler: actix_web::Route,
    /// For a route of the API: what it does, and what its handler takes and gives.
    about: Option<(&'static str, Describe)>,
}

type Describe = fn(&mut Operation);

impl Route {
    pub(super) fn operation(&self) -> Option<Operation> {
        let (summary, describe) = self.about?;
        let mut operation = Operation::default();
        operation.summary = summary;
        describe(&mut operation);
        Some(operation)
    }

    pub(super) fn mount(scope: Scope, route: Self) -> Scope {
        scope.route(
            &route.path.replace("{file}", &FILE),
            guard::guarded(route.handler, route.access).method(route.method),
        )
    }
}

fn route<H, Args>(method: Method, path: &'static str, access: Access, handler: H) -> Route
where
    H: Handler<Args, Output: Responder + 'static>,
    Args: FromRequest + 'static,
{
    Route { method, path, access, handler: web::to(handler), about: None }
}

/// A route of the API, which the OpenAPI document describes.
fn api<H, Args>(method: Method, path: &'static str, access: Access, handler: H, summary: &'static str) -> Route
where
    H: Handler<Args, Output: Responder + Described + 'static>,
    Args: FromRequest + Described + 'static,
{
    Route { about: Some((summary, <(Args, H::Output)>::describe)), ..route(method, path, access, handler) }
}

/// The first that fits a request takes it, so longer paths under a `{file}` come before the file itself.
#[rustfmt::skip]
pub fn routes() -> Vec<Route> {
    let (get, post, put, delete) = (|| Method::GET, || Method::POST, || Method::PUT, || Method::DELETE);
    vec![
        route(get(), "/healthz", ANYONE, health),
        route(get(), "/static/{edition}/{name:.+}", ANYONE, assets::asset),
        route(get(), "", ANYONE, home),
        route(get(), "/", ANYONE, home),
        route(get(), "/login", ANYONE, login::show),
        route(post(), "/login", ANYONE, login::sign_in),
        route(post(), "/logout", VIEWER, login::sign_out),
        route(get(), "/forgot", ANYONE, password::show_forgot),
        route(post(), "/forgot", ANYONE, password::forgot),
        route(get(), "/password", ANYONE, password::show),
        route(post(), "/password", ANYONE, password::choose),
        route(get(), "/setup", ANYONE, login::show_setup),
        route(post(), "/setup", ANYONE, login::finish_setup),
        route(get(), "/cases", VIEWER, cases::page::none_open),
        route(get(), "/cases/new", EDITOR, cases::page::new_case),
        route(post(), "/cases/new", EDITOR, cases::save::create),
        route(post(), "/cases/readings", EDITOR, cases::readings::typed),
        route(post(), "/cases/step", EDITOR, cases::step::row),
        route(post(), "/cases/emulator", EDITOR, cases::emulator::section),
        route(post(), "/cases/generate", EDITOR, cases::trees::generate),
        route(get(), "/trees/{name}", VIEWER, cases::trees::browse),
        route(post(), "/cases/upload", EDITOR, cases::actions::upload),
        route(get(), "/cases/{file}/attachments/{name}", VIEWER, api::attachments::download),
        route(delete(), "/cases/{file}/attachments/{name}", EDITOR, cases::panels::detach),
        route(post(), "/cases/{file}/attachments", EDITOR, cases::panels::attach),
        route(get(), "/cases/{file}/history", VIEWER, cases::panels::history),
        route(get(), "/cases/{file}/history/{version}", VIEWER, cases::panels::diff),
        route(post(), "/cases/{file}/history/{version}/restore", EDITOR, cases::actions::restore),
        route(get(), "/cases/{file}/runs", VIEWER, cases::panels::runs),
        route(get(), "/cases/{file}/quarantine", EDITOR, runs::triage::quarantine_dialog),
        route(post(), "/cases/{file}/quarantine", EDITOR, runs::triage::quarantine),
        route(delete(), "/cases/{file}/quarantine", EDITOR, runs::triage::release),
        route(get(), "/cases/{file}/source", EDITOR, super::testrail::reports::source),
        route(get(), "/cases/{file}/validation", EDITOR, super::testrail::reports::last),
        route(post(), "/cases/{file}/validation", EDITOR, super::testrail::reports::validate),
        route(post(), "/cases/{file}/reimport", EDITOR, super::testrail::jobs::reimport),
        route(get(), "/cases/{file}/promote", EDITOR, super::rewriting::promote_dialog),
        route(post(), "/cases/{file}/promote", EDITOR, super::rewriting::promote),
        route(get(), "/cases/{file}/yaml", VIEWER, api::tests::export),
        route(post(), "/cases/{file}/duplicate", EDITOR, cases::actions::duplicate),
        route(post(), "/cases/{file}/convert", EDITOR, cases::actions::convert),
        route(post(), "/cases/{file}/preview", EDITOR, cases::preview::typed),
        route(get(), "/cases/{file}", VIEWER, cases::page::open),
        route(post(), "/cases/{file}", EDITOR, cases::save::save),
        route(delete(), "/cases/{file}", EDITOR, cases::actions::delete),
        route(get(), "/list", VIEWER, cases::list::rows),
        route(get(), "/list/matches", VIEWER, cases::list::matches),
        route(get(), "/list/pulse", VIEWER, cases::list::pulse),
        route(post(), "/list/export", VIEWER, bulk::export),
        route(get(), "/dialogs/{name}", EDITOR, bulk::dialog),
        route(get(), "/procedures", VIEWER, super::procedures::list),
        route(post(), "/procedures", EDITOR, super::procedures::create),
        route(get(), "/procedures/{name}/callers", VIEWER, super::procedures::callers),
        route(post(), "/procedures/{name}/approve", EDITOR, super::procedures::approve),
        route(get(), "/recordings/new", EDITOR, super::recordings::dialog),
        route(post(), "/recordings", EDITOR, super::recordings::start),
        route(get(), "/recordings/{id}", EDITOR, super::recordings::show),
        route(delete(), "/recordings/{id}", EDITOR, super::recordings::discard),
        route(get(), "/recordings/{id}/state", EDITOR, super::recordings::state),
        route(get(), "/recordings/{id}/picture", EDITOR, super::recordings::picture),
        route(post(), "/recordings/{id}/input", EDITOR, super::recordings::input),
        route(post(), "/recordings/{id}/remove", EDITOR, super::recordings::remove_step),
        route(post(), "/recordings/{id}/save", EDITOR, super::recordings::save),
        route(get(), "/sentences", EDITOR, super::sentences::page),
        route(get(), "/sentences/list", EDITOR, super::sentences::list),
        route(post(), "/sentences", EDITOR, super::sentences::teach),
        route(get(), "/explore", EDITOR, super::rewriting::explore_dialog),
        route(post(), "/explore", EDITOR, super::rewriting::explore),
        route(get(), "/tree", VIEWER, tree::show),
        route(post(), "/tree/new", EDITOR, tree::create),
        route(post(), "/tree/rename", EDITOR, tree::rename),
        route(post(), "/tree/paste", EDITOR, tree::paste),
        route(get(), "/bulk", EDITOR, bulk::recent),
        route(post(), "/bulk", EDITOR, bulk::start),
        route(post(), "/bulk/preview", EDITOR, bulk::preview),
        route(get(), "/bulk/{id}", EDITOR, bulk::progress),
        route(post(), "/bulk/{id}/cancel", EDITOR, bulk::cancel),
        route(post(), "/bulk/{id}/undo", EDITOR, bulk::undo),
        route(get(), "/import", EDITOR, super::import::show),
        route(post(), "/import", EDITOR, super::import::start),
        route(post(), "/import/preview", EDITOR, super::import::preview),
        route(get(), "/import/testrail", EDITOR, super::testrail::import::show),
        route(get(), "/import/converter", EDITOR, super::testrail::converter::show),
        route(get(), "/testrail/connection", EDITOR, super::testrail::import::connection),
        route(get(), "/testrail/pickers", EDITOR, super::testrail::import::pickers),
        route(post(), "/testrail/preview", EDITOR, super::testrail::import::preview),
        route(get(), "/testrail/dialogs/{name}", EDITOR, super::testrail::import::dialog),
        route(get(), "/testrail/stale", EDITOR, super::testrail::converter::stale),
        route(post(), "/testrail/jobs", EDITOR, super::testrail::jobs::start),
        route(post(), "/testrail/xml", EDITOR, super::testrail::jobs::start_xml),
        route(get(), "/testrail/jobs/{id}", EDITOR, super::testrail::jobs::progress),
        route(post(), "/testrail/jobs/{id}/cancel", EDITOR, super::testrail::jobs::cancel),
        route(get(), "/runs/{id}/testrail", VIEWER, super::testrail::results::state),
        route(get(), "/runs/{id}/testrail/new", EDITOR, super::testrail::results::dialog),
        route(post(), "/runs/{id}/testrail", EDITOR, super::testrail::results::post),
        route(get(), "/settings/testrail", ADMIN, settings::testrail::show),
        route(post(), "/settings/testrail", ADMIN, settings::testrail::save),
        route(post(), "/settings/testrail/test", ADMIN, settings::testrail::test),
        route(get(), "/trash", VIEWER, trash::show),
        route(delete(), "/trash", ADMIN, trash::empty),
        route(post(), "/trash/{id}/restore", EDITOR, trash::restore),
        route(get(), "/settings", VIEWER, settings::first_tab),
        route(get(), "/settings/project", ADMIN, settings::project::show),
        route(post(), "/settings/project", ADMIN, settings::project::save),
        route(post(), "/settings/project/test", ADMIN, settings::project::test_jira),
        route(post(), "/settings/project/retention", ADMIN, settings::project::save_retention),
        route(get(), "/settings/environments", ADMIN, settings::environments::show),
        route(post(), "/settings/environments", ADMIN, settings::environments::save),
        route(post(), "/settings/environments/delete", ADMIN, settings::environments::delete),
        route(post(), "/settings/environments/test", ADMIN, settings::environments::test),
        route(post(), "/settings/environments/text", ADMIN, settings::environments::save_text),
        route(get(), "/settings/secrets", ADMIN, settings::secrets::show),
        route(post(), "/settings/secrets", ADMIN, settings::secrets::set),
        route(post(), "/settings/secrets/delete", ADMIN, settings::secrets::delete),
        route(get(), "/settings/account", VIEWER, settings::account::show),
        route(post(), "/settings/account/email", VIEWER, settings::account::change_email),
        route(post(), "/settings/account/password", VIEWER, settings::account::change_password),
        route(post(), "/settings/account/keys", VIEWER, settings::account::create_key),
        route(delete(), "/settings/account/keys/{id}", VIEWER, settings::account::revoke_key),
        route(get(), "/settings/users", ADMIN, settings::users::show),
        route(post(), "/settings/users", ADMIN, settings::users::invite),
        route(get(), "/settings/users/new", ADMIN, settings::users::ask_whom),
        route(get(), "/settings/users/{id}", ADMIN, settings::users::edit),
        route(post(), "/settings/users/{id}", ADMIN, settings::users::change),
        route(post(), "/settings/users/{id}/link", ADMIN, settings::users::send_link),
        route(delete(), "/settings/users/{id}/keys/{key_id}", ADMIN, settings::users::revoke_key),
        route(get(), "/settings/audit", ADMIN, settings::audit::show),
        route(get(), "/plans", VIEWER, plans::list),
        route(post(), "/plans", EDITOR, plans::editor::save),
        route(get(), "/new-plan", EDITOR, plans::editor::blank),
        route(post(), "/plan-preview", EDITOR, plans::editor::preview_typed),
        route(get(), "/plans/{name}", VIEWER, plans::editor::open),
        route(delete(), "/plans/{name}", EDITOR, plans::delete),
        route(get(), "/plans/{name}/preview", VIEWER, plans::editor::preview_saved),
        route(post(), "/plans/{name}/run", EDITOR, plans::run),
        route(post(), "/plans/{name}/history/{version}/restore", EDITOR, plans::restore),
        route(get(), "/runs/{id}/mail", VIEWER, run_mail::state),
        route(get(), "/runs/{id}/mail/new", EDITOR, run_mail::dialog),
        route(post(), "/runs/{id}/mail", EDITOR, run_mail::send),
        route(get(), "/settings/mail", ADMIN, settings::mail::show),
        route(post(), "/settings/mail", ADMIN, settings::mail::save),
        route(post(), "/settings/mail/test", ADMIN, settings::mail::test),
        route(get(), "/settings/models", ADMIN, settings::models::show),
        route(post(), "/settings/models", ADMIN, settings::models::save),
        route(post(), "/settings/models/test", ADMIN, settings::models::test),
        route(get(), "/settings/git", ADMIN, settings::git::show),
        route(post(), "/settings/git/commits", ADMIN, settings::git::set_committing),
        route(post(), "/settings/git/sync", ADMIN, settings::git::sync),
        route(get(), "/overview", VIEWER, overview::show),
        route(get(), "/rules", VIEWER, super::rules::list),
        route(post(), "/rules", EDITOR, super::rules::create),
        route(post(), "/rules/{name}/try", EDITOR, super::rules::try_out),
        route(get(), "/findings", VIEWER, super::findings::list),
        route(get(), "/findings/{id}", VIEWER, super::findings::show),
        route(post(), "/findings/{id}/mute", EDITOR, super::findings::mute),
        route(delete(), "/findings/{id}/mute", EDITOR, super::findings::unmute),
        route(get(), "/builds", VIEWER, runs::build::list),
        route(get(), "/runs/{id}/build", VIEWER, runs::build::show),
        route(post(), "/runs/{id}/build", EDITOR, runs::build::review_all),
        route(post(), "/runs/{id}/build/{capture_id}", EDITOR, runs::build::review),
        route(get(), "/baselines", VIEWER, super::baselines::list),
        route(get(), "/baselines/history", VIEWER, super::baselines::history),
        route(post(), "/baselines/restore", EDITOR, super::baselines::restore),
        route(get(), "/quarantine", VIEWER, runs::triage::quarantined),
        route(get(), "/runs", VIEWER, runs::list::show),
        route(post(), "/runs", EDITOR, runs::actions::start),
        route(get(), "/runs/junit", EDITOR, runs::actions::upload_dialog),
        route(post(), "/runs/junit", EDITOR, runs::actions::upload),
        route(get(), "/runs/{id}", VIEWER, runs::report::show),
        route(post(), "/runs/{id}/cancel", EDITOR, runs::actions::cancel),
        route(post(), "/runs/{id}/again", EDITOR, runs::actions::again),
        route(get(), "/runs/{id}/pictures/{name}", VIEWER, runs::report::picture),
        route(get(), "/runs/{id}/report.{format}", VIEWER, api::runs::download),
        route(get(), "/runs/{id}/compare", VIEWER, runs::compare::show),
        route(get(), "/runs/{id}/triage", VIEWER, runs::triage::show),
        route(get(), "/runs/{id}/triage/{group}", EDITOR, runs::triage::mark_dialog),
        route(post(), "/runs/{id}/triage/{group}", EDITOR, runs::triage::mark),
        route(delete(), "/runs/{id}/triage/{group}", EDITOR, runs::triage::unmark),
        route(get(), "/runs/{id}/assignee", EDITOR, runs::manual::assign_dialog),
        route(post(), "/runs/{id}/assignee", EDITOR, runs::manual::assign),
        route(post(), "/runs/{id}/finish", EDITOR, runs::manual::finish),
        route(get(), "/runs/{id}/cases/{position}/next", VIEWER, runs::manual::next_case),
        route(get(), "/runs/{id}/cases/{position}/steps/{step}", EDITOR, runs::manual::settle_dialog),
        route(post(), "/runs/{id}/cases/{position}/steps/{step}", EDITOR, runs::manual::judge),
        route(post(), "/runs/{id}/cases/{position}/steps/{step}/proposal", EDITOR, super::rewriting::propose_fix),
        route(post(), "/runs/{id}/cases/{position}/steps/{step}/fix", EDITOR, super::rewriting::fix),
        route(post(), "/runs/{id}/cases/{position}/steps/{step}/drafts", EDITOR, super::rewriting::keep_draft),
        route(post(), "/runs/{id}/cases/{position}/steps/{step}/picture", EDITOR, api::manual::add_picture),
        route(post(), "/mcp", VIEWER, super::mcp::serve),
        route(get(), "/mcp", VIEWER, super::mcp::serve),
        api(get(), "/api/openapi.json", ANYONE, openapi::document, "This document"),
        api(get(), "/api/account", VIEWER, api::accounts::own, "Read your account"),
        api(put(), "/api/account/email", VIEWER, api::accounts::change_email, "Change your email address"),
        api(put(), "/api/account/password", VIEWER, api::accounts::change_password, "Change your password, and end your logins"),
        api(get(), "/api/account/keys", VIEWER, api::accounts::own_keys, "List your access keys"),
        api(post(), "/api/account/keys", VIEWER, api::accounts::create_key, "Create an access key"),
        api(delete(), "/api/account/keys/{id}", VIEWER, api::accounts::revoke_own_key, "Revoke one of your keys"),
        api(post(), "/api/password/forgot", ANYONE, api::accounts::forgot_password, "Mail a reset link, if the account exists"),
        api(post(), "/api/password", ANYONE, api::accounts::choose_password, "Choose a password with a link's token"),
        api(get(), "/api/users", ADMIN, api::accounts::list, "List the users"),
        api(post(), "/api/users", ADMIN, api::accounts::invite, "Invite a user"),
        api(Method::PATCH, "/api/users/{id}", ADMIN, api::accounts::change, "Change a user's role or address, or disable them"),
        api(post(), "/api/users/{id}/link", ADMIN, api::accounts::send_link, "Send a user a link to choose a password"),
        api(get(), "/api/users/{id}/keys", ADMIN, api::accounts::keys, "List a user's access keys"),
        api(delete(), "/api/users/{id}/keys/{key_id}", ADMIN, api::accounts::revoke_key, "Revoke a user's key"),
        api(get(), "/api/audit", ADMIN, api::accounts::audit, "Read the audit log, newest first"),
        api(get(), "/api/tests", VIEWER, api::tests::list, "List and search cases"),
        api(post(), "/api/tests", EDITOR, api::tests::create, "Create a case"),
        api(delete(), "/api/tests", EDITOR, api::bulk::delete_all, "Move every case, or one section, to the trash"),
        api(post(), "/api/tests/upload-yaml", EDITOR, api::tests::upload, "Upload a case file, byte for byte"),
        api(get(), "/api/tests/{file}/attachments/{name}", VIEWER, api::attachments::download, "Download an attachment"),
        api(delete(), "/api/tests/{file}/attachments/{name}", EDITOR, api::attachments::delete, "Delete an attachment"),
        api(post(), "/api/tests/{file}/attachments/{name}/tree", EDITOR, api::trees::use_attachment, "Store an attachment as a device tree"),
        api(post(), "/api/tests/{file}/regenerate", EDITOR, api::trees::regenerate, "Propose an emulator setup from a case's text"),
        api(get(), "/api/tests/{file}/attachments", VIEWER, api::attachments::list, "List a case's attachments"),
        api(post(), "/api/tests/{file}/attachments", EDITOR, api::attachments::upload, "Attach files"),
        api(get(), "/api/tests/{file}/history", VIEWER, api::history::list, "List a case's versions, newest first"),
        api(get(), "/api/tests/{file}/history/{version}", VIEWER, api::history::diff, "Compare a version with the file"),
        api(post(), "/api/tests/{file}/history/{version}/restore", EDITOR, api::history::restore, "Restore a version"),
        api(get(), "/api/tests/{file}/runs", VIEWER, api::runs::of_case, "List a case's latest runs"),
        api(put(), "/api/tests/{file}/quarantine", EDITOR, api::triage::quarantine, "Put a case in quarantine"),
        api(delete(), "/api/tests/{file}/quarantine", EDITOR, api::triage::release, "End a case's quarantine"),
        api(get(), "/api/tests/{file}/source", EDITOR, api::testrail_cases::source, "Read TestRail's steps beside the converted ones"),
        api(get(), "/api/tests/{file}/validation", EDITOR, api::testrail_cases::last_validation, "Read a case's last validation"),
        api(post(), "/api/tests/{file}/validation", EDITOR, api::testrail_cases::validate, "Score a case against TestRail"),
        api(get(), "/api/tests/{file}/promotable", EDITOR, api::models::promotable, "List the steps whose traces are stable"),
        api(post(), "/api/tests/{file}/promote", EDITOR, api::models::promote, "Rewrite a step from its trace"),
        api(get(), "/api/tests/{file}/yaml", VIEWER, api::tests::export, "Download a case's file"),
        api(post(), "/api/tests/{file}/duplicate", EDITOR, api::tests::duplicate, "Copy a case"),
        api(post(), "/api/tests/{file}/move", EDITOR, api::tests::rename, "Move a case"),
        api(post(), "/api/tests/{file}/convert", EDITOR, api::transfer::convert, "Convert a file to YAML"),
        api(get(), "/api/tests/{file}", VIEWER, api::tests::read, "Read a case, with its ETag"),
        api(put(), "/api/tests/{file}", EDITOR, api::tests::replace, "Save a case"),
        api(delete(), "/api/tests/{file}", EDITOR, api::tests::delete, "Move a case to the trash"),
        api(post(), "/api/import/preview", EDITOR, api::transfer::preview, "Show what importing files would create and change"),
        api(post(), "/api/import", EDITOR, api::transfer::import, "Import files as YAML cases"),
        api(post(), "/api/export", VIEWER, api::transfer::export, "Export cases as CSV, xlsx or TestRail XML"),
        api(get(), "/api/testrail/status", EDITOR, api::testrail::status, "Try the connection to TestRail"),
        api(get(), "/api/testrail/choices", EDITOR, api::testrail::choices, "List TestRail's projects, suites and sections"),
        api(post(), "/api/testrail/preview", EDITOR, api::testrail::preview, "List the cases that an import would bring"),
        api(post(), "/api/testrail/import", EDITOR, api::testrail::import, "Import a project, suite, section, run or cases"),
        api(post(), "/api/testrail/reimport", EDITOR, api::testrail::reimport, "Reimport, keeping edits"),
        api(post(), "/api/testrail/sync", EDITOR, api::testrail::sync, "Reimport every case that has changed in TestRail"),
        api(post(), "/api/testrail/sync-runs", EDITOR, api::testrail::sync_runs, "Mark cases with the TestRail runs that cover them"),
        api(get(), "/api/testrail/stale", EDITOR, api::testrail::stale, "List the stale cases"),
        api(get(), "/api/testrail/import/jobs", EDITOR, api::testrail::journal, "Read the journal of TestRail jobs"),
        api(get(), "/api/testrail/import/jobs/{id}", EDITOR, api::testrail::job, "Read a TestRail job, with its cases"),
        api(post(), "/api/testrail/import/jobs/{id}/cancel", EDITOR, api::testrail::cancel, "Cancel a TestRail job"),
        api(post(), "/api/parse-xml", EDITOR, api::testrail_cases::parse_xml, "Convert TestRail XML to YAML, and write nothing"),
        api(post(), "/api/import-xml-batch", EDITOR, api::testrail_cases::import_xml, "Import the cases of TestRail XML"),
        api(post(), "/api/run-xml", EDITOR, api::testrail_cases::run_xml, "Import the cases of TestRail XML, and run them"),
        api(post(), "/api/validate/scan", EDITOR, api::testrail_cases::scan, "Score many cases against TestRail"),
        api(get(), "/api/runs/{id}/testrail", VIEWER, api::testrail::postings, "Tell what became of a run's results in TestRail"),
        api(post(), "/api/runs/{id}/testrail", EDITOR, api::testrail::post, "Post a run's results to TestRail, now or when it ends"),
        api(get(), "/api/settings/testrail", ADMIN, api::testrail::settings, "Read the TestRail settings"),
        api(put(), "/api/settings/testrail", ADMIN, api::testrail::set, "Set the TestRail connection and the automatic sync"),
        api(post(), "/api/bulk", EDITOR, api::bulk::start, "Change many cases"),
        api(get(), "/api/bulk/{id}", EDITOR, api::bulk::read, "Read a bulk job"),
        api(post(), "/api/bulk/{id}/cancel", EDITOR, api::bulk::cancel, "Cancel a bulk job"),
        api(post(), "/api/bulk/{id}/undo", EDITOR, api::bulk::undo, "Undo a bulk job"),
        api(get(), "/api/settings", ADMIN, api::settings::read, "Read the settings and environments"),
        api(Method::PATCH, "/api/settings", ADMIN, api::settings::change, "Change settings"),
        api(put(), "/api/environments/{name}", ADMIN, api::settings::put_environment, "Add or replace an environment"),
        api(delete(), "/api/environments/{name}", ADMIN, api::settings::delete_environment, "Delete an environment"),
        api(post(), "/api/environments/{name}/test", ADMIN, api::settings::test_environment, "Try its addresses"),
        api(get(), "/api/secrets", ADMIN, api::settings::secrets, "List the stored secrets, without their values"),
        api(put(), "/api/environments/{environment}/secrets/{name}", ADMIN, api::settings::put_secret, "Store a secret"),
        api(delete(), "/api/environments/{environment}/secrets/{name}", ADMIN, api::settings::delete_secret, "Delete a secret"),
        api(get(), "/api/plans", VIEWER, api::plans::list, "List the plans, with their next times"),
        api(get(), "/api/plans/{name}", VIEWER, api::plans::read, "Read a plan's keys, with an ETag"),
        api(put(), "/api/plans/{name}", EDITOR, api::plans::write, "Create a plan, or with If-Match replace it"),
        api(delete(), "/api/plans/{name}", EDITOR, api::plans::delete, "Move a plan to the trash"),
        api(get(), "/api/plans/{name}/cases", VIEWER, api::plans::cases, "List what a plan picks, and what is manual"),
        api(get(), "/api/runs/{id}/mail", VIEWER, api::mail::of_run, "Tell what became of a run's mail"),
        api(post(), "/api/runs/{id}/mail", EDITOR, api::mail::send, "Mail a run's report, now or when it ends"),
        api(get(), "/api/settings/models", ADMIN, api::models::settings, "Read the language models and their limits"),
        api(put(), "/api/settings/models", ADMIN, api::models::set, "Set the language models and their limits"),
        api(get(), "/api/settings/mail", ADMIN, api::mail::settings, "Read the mail server's settings"),
        api(put(), "/api/settings/mail", ADMIN, api::mail::set, "Set the mail server"),
        api(post(), "/api/settings/mail/test", ADMIN, api::mail::test, "Send a test mail"),
        api(get(), "/api/trees", VIEWER, api::trees::list, "List the device trees"),
        api(post(), "/api/trees/upload", EDITOR, api::trees::upload, "Upload a device tree"),
        api(get(), "/api/trees/{name}", VIEWER, api::trees::read, "List or search a tree's paths"),
        api(delete(), "/api/trees/{name}", EDITOR, api::trees::delete, "Move a tree to the trash"),
        api(get(), "/api/trash", VIEWER, api::trash::list, "List the trash"),
        api(delete(), "/api/trash", ADMIN, api::trash::empty, "Empty the trash"),
        api(post(), "/api/trash/{id}/restore", EDITOR, api::trash::restore, "Bring a case back from the trash"),
        api(get(), "/api/overview", VIEWER, api::runs::overview, "Read pass rates, coverage and notable cases"),
        api(get(), "/api/rules", VIEWER, api::findings::rules, "List the page rules"),
        api(post(), "/api/rules", EDITOR, api::findings::create_rule, "Start a rule, or copy a built-in one"),
        api(post(), "/api/rules/{name}/try", EDITOR, api::findings::try_rule, "Try a rule on a page"),
        api(get(), "/api/findings", VIEWER, api::findings::list, "List findings, gravest first"),
        api(get(), "/api/findings/{id}", VIEWER, api::findings::read, "Read a finding with its history"),
        api(put(), "/api/findings/{id}/mute", EDITOR, api::findings::mute, "Mute a finding"),
        api(delete(), "/api/findings/{id}/mute", EDITOR, api::findings::unmute, "Unmute a finding"),
        api(get(), "/api/builds", VIEWER, api::builds::list, "List the runs that have captures, newest first"),
        api(get(), "/api/runs/{id}/build", VIEWER, api::builds::read, "List a run's captures"),
        api(post(), "/api/runs/{id}/build", EDITOR, api::builds::review_all, "Accept or reject all captures that wait"),
        api(post(), "/api/runs/{id}/build/{capture_id}", EDITOR, api::builds::review, "Accept or reject a capture"),
        api(get(), "/api/baselines", VIEWER, api::builds::baselines, "List the baselines"),
        api(get(), "/api/baselines/history", VIEWER, api::builds::history, "List a baseline's versions, newest first"),
        api(get(), "/api/baselines/picture", VIEWER, api::builds::picture, "Download a baseline, or a version of it"),
        api(post(), "/api/baselines/restore", EDITOR, api::builds::restore, "Restore a version of a baseline"),
        api(get(), "/api/quarantine", VIEWER, api::triage::quarantined, "List the cases in quarantine"),
        api(get(), "/api/runs", VIEWER, api::runs::list, "List runs, newest first"),
        api(post(), "/api/runs", EDITOR, api::runs::start, "Start a run"),
        api(post(), "/api/runs/junit", EDITOR, api::runs::upload, "Upload JUnit files as a run, with the inputs `title` and `env`"),
        api(get(), "/api/runs/{id}", VIEWER, api::runs::read, "Read a run with its results"),
        api(post(), "/api/runs/{id}/cancel", EDITOR, api::runs::cancel, "Cancel a run"),
        api(post(), "/api/runs/{id}/again", EDITOR, api::runs::again, "Run the same cases again"),
        api(get(), "/api/runs/{id}/report.{format}", VIEWER, api::runs::download, "Download a run as `html`, `md` or `xml`"),
        api(get(), "/api/runs/{id}/compare", VIEWER, api::triage::compare, "Compare a run with another"),
        api(get(), "/api/runs/{id}/triage", VIEWER, api::triage::groups, "List a run's failures in groups"),
        api(put(), "/api/runs/{id}/triage/{group}", EDITOR, api::triage::mark, "Mark a group of failures"),
        api(delete(), "/api/runs/{id}/triage/{group}", EDITOR, api::triage::unmark, "Remove a group's mark"),
        api(put(), "/api/runs/{id}/assignee", EDITOR, api::manual::assign, "Assign a manual run"),
        api(post(), "/api/runs/{id}/finish", EDITOR, api::manual::finish, "Finish a manual run"),
        api(get(), "/api/runs/{id}/cases", VIEWER, api::runs::cases, "List a run's cases"),
        api(get(), "/api/runs/{id}/cases/{position}", VIEWER, api::runs::case, "Read a case's steps in a run"),
        api(post(), "/api/runs/{id}/cases/{position}/steps/{step}", EDITOR, api::manual::judge, "Mark or settle a step"),
        api(post(), "/api/runs/{id}/cases/{position}/steps/{step}/picture", EDITOR, api::manual::add_picture, "Give a step a picture"),
    ]
}

pub(super) async fn health(site: web::Data<Site>) -> Reply {
    blocking(move || site.app.check_health()).await?;
    Ok(HttpResponse::Ok().body("ok\n"))
}

async fn home(site: web::Data<Site>) -> HttpResponse {
    see_other(&site.urls.to("/overview"))
}

pub(super) async fn not_found() -> Reply {
    Err(AppError::NotFound("There is nothing at this address.".to_owned()))
}

//! `cred_length_verify`. It judges what the ACS sends the device, and never shows a credential.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{done, failed};
use crate::case::Command;
use crate::device::{BOOTSTRAP, Cpe, Error, Login, Request};
use crate::run::Check;
use crate::run::lab::REST;
use crate::run::steps::{Judged, Judgement, Performer};

impl Performer<'_> {
    pub(super) async fn check_credentials(&mut self, command: &Command, limit: Duration) -> Judged {
        let (cpe, mode) = (self.lab.cpe()?, command.text("mode").trim().to_lowercase());
        if mode == "accepted" || mode == "refused" {
            let login = Login { username: command.text("login").into(), password: command.text("password").into() };
            return match (is_accepted(cpe, &login, self.session_limit()).await?, mode == "accepted") {
                (true, false) => Err(failed("The ACS let the device in with this login.")),
                (false, true) => Err(failed("The ACS refused this login.")),
                _ => done(""),
            };
        }
        // Credentials from before the lengths were set say nothing about them.
        let skipped = if command.flag(REST) { cpe.request_count() } else { 0 };
        cpe.inform(&[BOOTSTRAP.to_owned()]);
        cpe.settle(self.session_limit()).await?;
        let awaited =
            if mode == "individual" && command.optional("password").is_none() { "Username" } else { "Password" };
        if !cpe.wait_for(skipped, limit, |_, requests| given_in(requests).contains_key(awaited)).await {
            return Err(failed(
                "The ACS gave the device no credentials. Is SET_CPE_LOGIN_GENERATE among its preconditions?",
            ));
        }
        let (given, identity) = (given_in(&cpe.requests(skipped)), cpe.identity());
        given.iter().filter(|(name, _)| name.ends_with("Password")).for_each(|(_, it)| self.redactor.hide_typed(it));
        let check = |name: &str, passed: bool, expected: String, found: String| Check {
            name: name.to_owned(),
            passed,
            expected: Some(expected),
            found: (!passed).then_some(found),
        };
        if mode == "individual" {
            let compare = |(key, ending): (&str, &str)| {
                let (expected, own) = (command.optional(key)?, given.iter().find(|(name, _)| name.ends_with(ending)));
                let found = own.map_or("none", |_| "another").to_owned();
                Some(check(ending, own.is_some_and(|(_, it)| it == expected), format!("the step's `{key}`"), found))
            };
            return Ok(Judgement::of_checks(
                [("login", "Username"), ("password", "Password")].into_iter().filter_map(compare).collect(),
            ));
        }
        let bound = |keys: [&str; 2]| keys.iter().find_map(|key| command.text(key).trim().parse::<usize>().ok());
        let (least, most) = (bound(["min_len", "set_min"]).unwrap_or(1), bound(["max_len", "set_max"]));
        let expected =
            most.map_or(format!("at least {least} characters"), |most| format!("{least} to {most} characters"));
        let prefixes: Vec<&str> =
            command.optional("oui").into_iter().chain(identity.iter().map(String::as_str)).collect();
        let measure = |(name, value): (&String, &String)| {
            let length = random_part(value, &prefixes).chars().count();
            check(
                name,
                (least..=most.unwrap_or(usize::MAX)).contains(&length),
                expected.clone(),
                format!("{length} characters"),
            )
        };
        Ok(Judgement::of_checks(given.iter().map(measure).collect()))
    }
}

async fn is_accepted(cpe: &Cpe, login: &Login, limit: Duration) -> Judged<bool> {
    cpe.settle(limit).await?;
    let own = cpe.replace_login(login);
    cpe.inform(&[]);
    let result = cpe.settle(limit).await;
    let since = cpe.replace_login(&own);
    if since != *login {
        cpe.replace_login(&since);
    }
    match result {
        Err(Error::LoginRefused) => Ok(false),
        result => Ok(result.map(|()| true)?),
    }
}

/// The latest login that the ACS has set for itself. It sets one for connection requests even with generation off.
fn given_in(requests: &[Request]) -> BTreeMap<String, String> {
    let accepted = requests.iter().filter(|it| it.method == "SetParameterValues" && it.fault.is_none());
    let named = accepted.flat_map(|it| &it.arguments).filter_map(|(path, value)| {
        let name = path.split_once(".ManagementServer.")?.1;
        ["Username", "Password"].contains(&name).then(|| (name.to_owned(), value.clone()))
    });
    named.collect()
}

/// Without the device's OUI, product class and serial before it.
fn random_part<'a>(credential: &'a str, prefixes: &[&str]) -> &'a str {
    let without = |rest: &'a str, prefix: &&str| match rest.strip_prefix(prefix.trim()).filter(|_| !prefix.is_empty()) {
        Some(rest) => rest.strip_prefix(['-', '_', '.', ':']).unwrap_or(rest),
        None => rest,
    };
    prefixes.iter().fold(credential, without)
}

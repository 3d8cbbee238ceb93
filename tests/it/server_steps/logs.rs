use casebook::run::Outcome::{Inconclusive, Passed, Warning};

use super::{project_in, tell};
use crate::support::daemons::{Daemon, user_name};
use crate::support::nginx::free_port;

/// `more` holds the settings that say where the log is.
fn only_new_lines_count(more: &str, broken: &str) {
    let project = project_in("");
    let file = project.dir().join("_it's app.log").display().to_string();
    let logs = format!("app: {{file: \"{file}\", {more}}}, broken: {{file: \"{file}.none\", {broken}}}");
    project.write("casebook.yaml", format!("environments: {{qa: {{logs: {{{logs}}}}}}}"));
    for (name, body) in [
        ("fail", "echo 'ERROR no stock' >>\"$log\""),
        ("work", "echo 'INFO order 17 sent, 0 errors_total' >>\"$log\""),
        ("rename", "[ ! -e \"$log.1\" ] || mv \"$log.1\" \"$log.2\"; mv \"$log\" \"$log.1\"; : >\"$log\""),
        ("truncate", "cp \"$log\" \"$log-old\"; seq 100 >\"$log\""),
        ("compress", "rm \"$log\"*; seq 5 200 >\"$log\""),
    ] {
        project.script(name, &format!("log=\"{file}\"\n{body}"));
    }
    tell(
        &project,
        &[
            ("script: fail, log_check: app, {compare: a, equals: a}", Warning, "ERROR no stock"),
            ("script: work, {log_check: app, contains: order 17}", Passed, ""),
            ("{log_check: app, contains: order 17, timeout: 3s}", Warning, "order 17"),
            ("script: fail, {type: log_check, target: app, ignore: [no st.ck]}", Passed, ""),
            ("script: work, {log_check: app, pattern: 'order \\d+'}", Warning, "order 17"),
            ("script: fail, script: rename, log_check: app", Warning, "ERROR no stock"),
            ("script: rename, script: fail, script: rename, log_check: app", Warning, "ERROR no stock"),
            ("script: work, script: fail, log_check: app", Warning, "1 new line"),
            ("script: fail, script: truncate, log_check: app", Warning, "1 new line"),
            ("script: compress, log_check: app", Warning, "rotated"),
            ("log_check: broken", Warning, "could not be read"),
            ("log_check: other", Inconclusive, "app, broken"),
        ],
    );
}

#[test]
fn a_file_is_searched_for_what_the_case_logged() {
    only_new_lines_count("", "");
}

#[test]
fn a_log_on_another_machine_is_searched_over_ssh() {
    let server = Daemon::sshd();
    let (folder, user) = (server.folder.path().display(), user_name());
    let at = |port| {
        format!("ssh: 'ssh://{user}@127.0.0.1:{port}', key_file: {folder}/key, known_hosts_file: {folder}/known_hosts")
    };
    only_new_lines_count(&at(server.port), &at(free_port()));
}

//! Git, against real repositories. The project is the sub-folder `qa` of two clones, `ours` and `theirs`.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use casebook::project::{Author, Conflict, Git, GitError, GitStatus, Project, Side, SyncOutcome};

use crate::support::{TempProject, path};

const CASE: &str = "id: A\ntitle: Old\nsection: One\nproject: Two\nportal: three\npriority: Low\n";

struct Team(TempProject);

impl Team {
    fn new() -> Self {
        let team = Self(TempProject::with(&[]));
        team.git(".", "init --bare -b main origin");
        team.git(".", "clone origin theirs");
        team.git("theirs", "symbolic-ref HEAD refs/heads/main");
        team.push(&[("qa/a.yaml", CASE), ("qa/b.yaml", "id: B\n"), ("app.txt", "1\n"), (".gitignore", "local*\n")]);
        team.git(".", "clone origin ours");
        team
    }

    fn git(&self, folder: &str, words: &str) -> String {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=Remote", "-c", "user.email=remote@example.com", "-c", "commit.gpgsign=false"]);
        let output = command.args(words.split(' ')).current_dir(self.0.dir().join(folder)).output().unwrap();
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn push(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(file, text)| self.0.write(&format!("theirs/{file}"), text));
        for words in ["add -A", "commit -m Theirs", "push origin main"] {
            self.git("theirs", words);
        }
    }

    fn ours(&self) -> Git {
        Git::of(&Project::open(self.0.dir().join("ours/qa")).unwrap()).unwrap()
    }

    fn conflicts(&self, choices: &[(&Conflict, Side)]) -> Vec<Conflict> {
        let choices: HashMap<_, _> = choices.iter().map(|(conflict, side)| (conflict.id, *side)).collect();
        match self.ours().sync_choosing(&editor(), &choices).unwrap() {
            SyncOutcome::Conflicts(conflicts) => conflicts,
            SyncOutcome::Synced { .. } => Vec::new(),
        }
    }
}

fn editor() -> Author {
    Author { name: "--Editor".into(), email: "editor@example.com".into() }
}

#[test]
fn a_commit_holds_only_the_named_files() {
    let team = Team::new();
    let mut files: Vec<String> = (0..1000).map(|number| format!("many/{number}.yaml")).collect();
    files.extend(["*.yaml", ":!x.yaml", "--all.yaml", "local.yaml"].map(String::from));
    files.iter().for_each(|file| team.0.write(&format!("ours/qa/{file}"), ""));
    team.0.write("ours/qa/a.yaml", "id: edited");
    team.0.write("ours/app.txt", "staged");
    team.git("ours", "add app.txt");
    fs::remove_file(team.0.dir().join("ours/qa/b.yaml")).unwrap();
    let files: Vec<_> = files.iter().map(String::as_str).chain(["b.yaml", "never.yaml"]).map(path).collect();

    let git = team.ours();
    assert_eq!(git.commit(&files, &editor(), "--amend").unwrap(), git.head().unwrap());
    assert_eq!(team.git("ours", "log --format=%an:%s"), "--Editor:--amend\nRemote:Theirs\n");
    assert_eq!(team.git("ours", "status --short --ignored"), "M  app.txt\n M qa/a.yaml\n!! qa/local.yaml\n");
    assert_eq!(git.commit(&files, &editor(), "Again").unwrap(), None);
    assert_eq!(git.authors(&files).unwrap().len(), 1003);
    let (branch, upstream) = (Some("main".into()), Some("origin/main".into()));
    assert_eq!(git.status().unwrap(), GitStatus { branch, upstream, ahead: 1, behind: 0, uncommitted: 1 });
}

#[test]
fn a_sync_merges_and_pushes_edits_but_no_stray_file() {
    let team = Team::new();
    assert_eq!(team.ours().sync(&editor()).unwrap(), SyncOutcome::Synced { pulled: 0, pushed: 0 });
    team.push(&[("qa/a.yaml", &CASE.replace("Low", "High")), ("qa/c.yaml", "id: C\n")]);
    team.0.write("ours/qa/a.yaml", CASE.replace("Old", "New"));
    team.0.write("ours/qa/new case.yaml", "");
    team.0.write("ours/qa/.env", "TOKEN=1");
    team.0.write("ours/app.txt", "unsaved work");
    assert_eq!(team.ours().sync(&editor()).unwrap(), SyncOutcome::Synced { pulled: 1, pushed: 2 });
    assert_eq!(team.git("origin", "show main:qa/a.yaml"), CASE.replace("Old", "New").replace("Low", "High"));
    assert_eq!(team.git("ours", "status --short"), " M app.txt\n?? qa/.env\n");

    team.0.write("ours/qa/b.yaml", "id: edited");
    let authors = team.ours().authors(&["a.yaml", "b.yaml", "c.yaml", "gone.yaml"].map(path)).unwrap();
    assert_eq!((authors.len(), &authors[&path("a.yaml")].author), (2, &editor()));
    assert_eq!(authors[&path("c.yaml")].hash, team.git("theirs", "rev-parse HEAD").trim());
}

#[test]
fn a_conflict_leaves_the_files_alone_until_each_has_a_choice() {
    let team = Team::new();
    let (ours, theirs) = (CASE.replace("Old", "Ours"), CASE.replace("Old", "Theirs"));
    team.git("theirs", "rm qa/b.yaml");
    team.push(&[("qa/a.yaml", &theirs)]);
    team.0.write("ours/qa/a.yaml", &ours);
    team.0.write("ours/qa/b.yaml", "id: B2\n");
    let [a, b] = team.conflicts(&[]).try_into().unwrap();
    assert_eq!((a.path.as_str(), &a.ours, &a.theirs), ("qa/a.yaml", &Some(ours.clone().into()), &Some(theirs.into())));
    assert_eq!(b.theirs, None);
    assert_eq!(team.conflicts(&[(&a, Side::Ours)]).len(), 2);
    assert_eq!((team.0.read("ours/qa/a.yaml"), team.git("ours", "status --short")), (ours.clone(), String::new()));

    team.push(&[("qa/a.yaml", &CASE.replace("Old", "Later"))]);
    let [later, _] = team.conflicts(&[(&a, Side::Ours), (&b, Side::Theirs)]).try_into().unwrap();
    assert_eq!(team.conflicts(&[(&later, Side::Ours), (&b, Side::Theirs)]), []);
    assert_eq!(team.git("origin", "show main:qa/a.yaml"), ours);
    assert!(!team.0.dir().join("ours/qa/b.yaml").exists());
    assert_eq!(team.ours().authors(&[path("a.yaml")]).unwrap()[&path("a.yaml")].author, editor());
}

#[test]
fn a_clean_merge_that_breaks_a_case_is_a_conflict() {
    let team = Team::new();
    team.push(&[("qa/a.yaml", &format!("tags: [x]\n{CASE}"))]);
    team.0.write("ours/qa/a.yaml", format!("{CASE}tags: [y]\n"));
    let [conflict] = team.conflicts(&[]).try_into().unwrap();
    assert_eq!(team.conflicts(&[(&conflict, Side::Theirs)]), []);
    assert_eq!(team.0.read("ours/qa/a.yaml"), format!("tags: [x]\n{CASE}"));
}

#[test]
fn two_renames_of_one_file_leave_no_markers() {
    let team = Team::new();
    team.git("theirs", "mv qa/a.yaml qa/t.yaml");
    team.push(&[("qa/t.yaml", &CASE.replace("Old", "T"))]);
    team.git("ours", "mv qa/a.yaml qa/o.yaml");
    team.0.write("ours/qa/o.yaml", CASE.replace("Old", "O"));
    let [ours, theirs] = team.conflicts(&[]).try_into().unwrap();
    assert_eq!(team.conflicts(&[(&ours, Side::Ours), (&theirs, Side::Ours)]), []);
    assert_eq!(team.git("ours", "ls-files qa"), "qa/b.yaml\nqa/o.yaml\n");
    assert_eq!(team.0.read("ours/qa/o.yaml"), CASE.replace("Old", "O"));
}

#[test]
fn an_edit_outside_the_project_is_never_overwritten() {
    let team = Team::new();
    team.push(&[("app.txt", "2\n"), ("qa/c.yaml", "")]);
    team.0.write("ours/app.txt", "mine\n");
    assert!(team.ours().sync(&editor()).unwrap_err().to_string().contains("app.txt"));
    assert_eq!(team.git("ours", "status --short"), " M app.txt\n");
    assert_eq!(team.0.read("ours/app.txt"), "mine\n");
}

#[test]
fn renames_cover_committed_and_staged_moves() {
    let team = Team::new();
    let since = team.ours().head().unwrap().unwrap();
    team.git("ours", "mv qa/a.yaml qa/é.yaml");
    team.git("ours", "commit -m Move");
    team.git("ours", "mv qa/b.yaml qa/y.yaml");
    let mut renames = team.ours().renames(&since).unwrap();
    renames.sort();
    assert_eq!(renames, [(path("a.yaml"), path("é.yaml")), (path("b.yaml"), path("y.yaml"))]);
    assert!(matches!(team.ours().renames("--cached"), Err(GitError::NotACommit(_))));
}

#[test]
fn a_checkout_that_is_not_ready_says_why() {
    let team = Team::new();
    team.0.write("ours/local/a.yaml", "");
    assert!(Git::of(&Project::open(team.0.dir().join("ours/local")).unwrap()).is_none());
    team.git("ours", "switch --detach");
    assert!(matches!(team.ours().commit(&[path("a.yaml")], &editor(), "x"), Err(GitError::NoBranch)));

    team.0.write("fresh/a.yaml", "");
    team.git("fresh", "init");
    let fresh = Git::of(&Project::open(team.0.dir().join("fresh")).unwrap()).unwrap();
    assert_eq!(fresh.head().unwrap(), None);
    assert!(fresh.commit(&[path("a.yaml")], &editor(), "First").unwrap().is_some());
    assert!(matches!(fresh.sync(&editor()), Err(GitError::NoUpstream(_))));
}

#[test]
fn conflicts_too_large_to_show_are_left_to_git() {
    let team = Team::new();
    let (names, large): (Vec<_>, _) = ((0..65).map(|at| format!("{at}.bin")).collect(), "\0".repeat(4 << 20));
    names.iter().for_each(|name| team.0.write(&format!("ours/qa/{name}"), "small"));
    team.git("ours", "add -A");
    team.git("ours", "commit -qm Small");
    team.0.write("large", large);
    let hash = team.git("theirs", "hash-object -w ../large");
    let entries: String = names.iter().map(|name| format!(" --cacheinfo 100644,{},qa/{name}", hash.trim())).collect();
    for words in [&format!("update-index --add{entries}"), "commit -qm Large", "push origin main"] {
        team.git("theirs", words);
    }
    let refusal = team.ours().sync_choosing(&editor(), &HashMap::new()).expect_err("it is refused").to_string();
    assert!(refusal.contains("larger than 512 MiB"), "{refusal}");
    assert_eq!(team.0.read("ours/qa/0.bin"), "small");
}

//! Reading and writing a project's files.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use casebook::project::{Config, Expect, Project, ProjectError, ProjectPath, Revision};

use crate::support::{TempProject, path};

fn holding(text: &str) -> Expect {
    Expect::Revision(Revision::of(text.as_bytes()))
}

#[test]
fn no_path_or_link_leads_out_of_the_project() {
    for text in ["../a", "/etc/a", "a/../../b", "a//b", "a/", "./a", "a\\b", "a\0", ".git/config", "a/.GIT/x"] {
        assert!(matches!(ProjectPath::parse(text), Err(ProjectError::BadPath { .. })), "{text}");
    }
    let folder = TempProject::with(&[("out/x.yaml", "id: x"), ("in/a.yaml", "id: a"), ("in/.git/config", "")]);
    for (target, link) in
        [("../out", "dir"), ("../out/x.yaml", "x.yaml"), (".git/config", "g.yaml"), ("a.yaml", "b.yaml")]
    {
        symlink(target, folder.dir().join("in").join(link)).unwrap();
    }
    let project = Project::open(folder.dir().join("in")).unwrap();
    for link in ["dir/x.yaml", "x.yaml", "g.yaml"] {
        assert!(matches!(project.read(&path(link)), Err(ProjectError::BadPath { .. })), "{link}");
    }
    assert_eq!(project.read(&path("b.yaml")).unwrap(), b"id: a");
    for (link, expect) in [("dir/new.yaml", Expect::New), ("x.yaml", holding("id: x")), ("b.yaml", holding("id: a"))] {
        assert!(matches!(project.write(&path(link), b"id: y", expect), Err(ProjectError::BadPath { .. })), "{link}");
    }
}

#[test]
fn frames_go_from_the_outside_in() {
    let folder =
        TempProject::with(&[("setup.yaml", ""), ("a/b/setup.md", ""), ("a/teardown.yml", ""), ("z/setup.yaml", "")]);
    let frames = folder.open().suite_frames(&path("a/b/case.yaml"));
    assert_eq!(frames.setups, [path("setup.yaml"), path("a/b/setup.md")]);
    assert_eq!(frames.teardowns, [path("a/teardown.yml")]);
}

#[test]
fn settings_scripts_and_sites_need_an_admin() {
    let project = TempProject::with(&[("casebook.yaml", "environments: {demo: {site: web/public}}")]);
    let needs_admin = |text: &&str| project.open().needs_admin(&path(text));
    assert!(
        ["casebook.yaml", "a/casebook.yaml", "_scripts/x", ".ci/run", "web/public/a.js", "web"].iter().all(needs_admin)
    );
    assert!(!["a.yaml", "web/a.yaml", "web/publications/a.yaml", "_files/x"].iter().any(needs_admin));
}

#[test]
fn settings_are_read_in_order_and_faults_name_their_line() {
    let config = Config::read(
        b"default_environment: b\nprojects: [Web]\nbefore: [{open: /}]\nenvironments:\n  z: {site: ./_demo/}\n  b:\n    \
          base_url: https://b.example.com\n    variables: {pin: 007, later: }\n    acs: {}\n    build: {url: /v, path: $.app.build}\n",
    )
    .unwrap();
    assert_eq!((config.environments[0].site.clone(), config.before.len()), (Some(path("_demo")), 1));
    let chosen = config.environment(None).unwrap().unwrap();
    assert_eq!([&chosen.variables["pin"], &chosen.variables["later"]], ["007", ""]);
    assert_eq!(chosen.build.as_ref().unwrap().extract(r#"{"app": {"build": "7.1"}}"#).unwrap(), "7.1");

    let bad = "default_environment: c\nenvironments:\n  a:\n    base_url: a.example.com\n  b: {site: ../x}\n";
    let told = TempProject::with(&[("casebook.yaml", bad)]).open().config().unwrap_err().to_string();
    for part in
        ["casebook.yaml:1: there is no environment `c`", "casebook.yaml:4: `base_url`", "casebook.yaml:5: `site`"]
    {
        assert!(told.contains(part), "{told}");
    }
}

#[test]
fn a_write_is_validated_compared_and_leaves_no_litter() {
    let folder = TempProject::with(&[]);
    let (project, file) = (folder.open(), path("a/b/c.yaml"));
    let about = || fs::metadata(folder.dir().join("a/b/c.yaml")).unwrap();
    assert!(matches!(project.write(&file, b"steps: [{clik: A}]", Expect::New), Err(ProjectError::Invalid(_))));
    assert!(matches!(project.write(&file, b"id: 1", holding("")), Err(ProjectError::NotFound(_))));
    assert!(project.write(&file, b"id: 1", Expect::New).unwrap().changed);
    assert!(matches!(project.write(&file, b"id: 2", Expect::New), Err(ProjectError::Exists(_))));
    assert!(
        matches!(project.write(&file, b"id: 2", holding("id: 0")), Err(ProjectError::Stale { current }) if current == b"id: 1")
    );

    fs::set_permissions(folder.dir().join("a/b/c.yaml"), fs::Permissions::from_mode(0o640)).unwrap();
    let inode = about().ino();
    assert!(!project.write(&file, b"id: 1", holding("id: 1")).unwrap().changed);
    assert_eq!(about().ino(), inode);
    let written = project.write_unchecked(&file, b"[", holding("id: 1")).unwrap();
    assert_eq!((folder.read("a/b/c.yaml").as_str(), about().mode() & 0o777), ("[", 0o640));

    assert!(matches!(project.remove(&file, Revision::of(b"")), Err(ProjectError::Stale { .. })));
    assert_eq!(project.remove(&file, written.revision.to_string().parse().unwrap()).unwrap(), b"[");
    assert_eq!(fs::read_dir(folder.dir().join("a/b")).unwrap().count(), 0);
    assert_eq!(fs::read_dir(folder.dir()).unwrap().count(), 1);
}

#[test]
fn of_simultaneous_saves_exactly_one_wins() {
    let folder = TempProject::with(&[("a.yaml", "id: start")]);
    let save = |n| folder.open().write(&path("a.yaml"), format!("id: {n}").as_bytes(), holding("id: start")).is_ok();
    let winners: Vec<usize> = std::thread::scope(|scope| {
        let saves: Vec<_> = (0..8).map(|n| scope.spawn(move || save(n).then_some(n))).collect();
        saves.into_iter().filter_map(|save| save.join().unwrap()).collect()
    });
    assert_eq!(winners.len(), 1);
    assert_eq!(folder.read("a.yaml"), format!("id: {}", winners[0]));
}

#[test]
fn a_project_folder_that_has_gone_is_not_made_again() {
    let folder = TempProject::with(&[]);
    let project = folder.open();
    fs::remove_dir(folder.dir()).unwrap();
    assert!(matches!(project.write(&path("a/b.yaml"), b"", Expect::New), Err(ProjectError::FolderGone(_))));
    assert!(matches!(project.read(&path("a.yaml")), Err(ProjectError::FolderGone(_))));
    assert!(!folder.dir().exists());
}

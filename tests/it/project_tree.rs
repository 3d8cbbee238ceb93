//! Making, moving and pasting folders and files.

use casebook::project::{ProjectError, ProjectPath};

use crate::support::{TempProject, path};

fn example() -> TempProject {
    let names = "a/login.yaml a/setup.yaml a/rules.md a/notes.txt a/.git/x a/in/deep.yaml b/setup.md b/login.yaml";
    TempProject::with(&names.split(' ').map(|name| (name, "")).collect::<Vec<_>>())
}

fn told(pairs: &[(ProjectPath, ProjectPath)]) -> Vec<String> {
    pairs.iter().map(|(from, to)| format!("{from} > {to}")).collect()
}

#[test]
fn only_a_folder_without_files_is_removed() {
    let folder = example();
    let project = folder.open();
    project.create_folder(&path("new/er")).unwrap();
    assert!(matches!(project.create_folder(&path("new")), Err(ProjectError::Exists(_))));
    assert!(matches!(project.create_folder(&path("_hidden")), Err(ProjectError::BadPath { .. })));
    assert!(matches!(project.remove_folder(&path("a")), Err(ProjectError::NotEmpty(_))));
    assert!(matches!(project.remove_folder(&path("")), Err(ProjectError::BadPath { .. })));
    project.remove_folder(&path("new")).unwrap();
    assert!(matches!(project.remove_folder(&path("new")), Err(ProjectError::NotFound(_))));
}

#[test]
fn a_move_never_overwrites_or_hides() {
    let folder = example();
    let rename = |from, to| folder.open().rename(&path(from), &path(to));
    for (from, to) in [("a/login.yaml", "b/login.yaml"), ("a", "b"), ("a/setup.yaml", "b/setup.yaml")] {
        assert!(matches!(rename(from, to), Err(ProjectError::Exists(_))), "{to}");
    }
    for (from, to) in [("a", "a/in/a"), ("a/login.yaml", "a/login"), ("a", "_a"), ("a/login.yaml", "casebook.yaml")] {
        assert!(matches!(rename(from, to), Err(ProjectError::BadPath { .. })), "{to}");
    }
    assert_eq!(told(&rename("a/login.yaml", "a/Login.yaml").unwrap()), ["a/login.yaml > a/Login.yaml"]);
    assert_eq!(told(&rename("a/in", "c/d").unwrap()), ["a/in/deep.yaml > c/d/deep.yaml"]);
    assert_eq!(rename("a", "z").unwrap().len(), 3);
    assert!(folder.dir().join("z/notes.txt").exists() && !folder.dir().join("a").exists());
}

#[test]
fn a_paste_numbers_copies_and_never_renames_a_convention_file() {
    let folder = example();
    let paste = |sources: &[&str], target| {
        folder.open().plan_paste(&sources.iter().map(|source| path(source)).collect::<Vec<_>>(), &path(target)).unwrap()
    };
    let files = paste(&["a/login.yaml", "b/login.yaml", "a/setup.yaml", "a/rules.md"], "b/login.yaml");
    assert_eq!(
        told(&files.copies),
        ["a/login.yaml > b/login copy.yaml", "a/rules.md > b/rules.md", "b/login.yaml > b/login copy 2.yaml"]
    );
    assert_eq!(files.skipped, [path("a/setup.yaml")]);

    let whole = paste(&["a", "a/login.yaml"], "");
    assert_eq!(whole.folders, [path("a copy"), path("a copy/in")]);
    let copies: Vec<&str> = whole.copies.iter().map(|(_, copy)| copy.as_str()).collect();
    assert_eq!(copies, ["a copy/in/deep.yaml", "a copy/login.yaml", "a copy/rules.md", "a copy/setup.yaml"]);
}

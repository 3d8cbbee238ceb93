//! The project as a tree of folders, and what its menu does.

use std::collections::HashSet;

use actix_web::HttpRequest;
use askama::Template;
use serde::Deserialize;

use super::bulk::follow;
use super::inputs::{Inputs, query};
use super::reply::{Done, Reply, html};
use super::show::ShowNumber;
use super::visit::Visit;
use crate::app::App;
use crate::project::ProjectPath;

/// A folder with more is easier to work through in the list.
const MOST_PER_FOLDER: usize = 300;

#[derive(Template)]
#[template(path = "cases/tree.html")]
struct Tree {
    visit: Visit,
    lines: Vec<Line>,
}

struct Line {
    path: ProjectPath,
    depth: usize,
    kind: LineKind,
}

enum LineKind {
    Folder {
        cases: usize,
        is_open: bool,
    },
    File {
        title: String,
        is_broken: bool,
    },
    /// Stands for the rest of the folder at `path`.
    More(usize),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Unfolded {
    open: HashSet<ProjectPath>,
}

pub async fn show(visit: Visit, request: HttpRequest) -> Reply {
    let unfolded: Unfolded = query(request.query_string())?;
    let lines = visit.call(move |app, _| Ok(lines_of(app, &ProjectPath::root(), 0, &unfolded.open))).await?;
    html(&Tree { visit, lines })
}

fn lines_of(app: &App, folder: &ProjectPath, depth: usize, open: &HashSet<ProjectPath>) -> Vec<Line> {
    let children = app.children(folder);
    let mut lines = Vec::new();
    for child in children.folders {
        let is_open = open.contains(&child.path);
        lines.push(Line { path: child.path.clone(), depth, kind: LineKind::Folder { cases: child.cases, is_open } });
        if is_open {
            lines.extend(lines_of(app, &child.path, depth + 1, open));
        }
    }
    for file in children.files.iter().take(MOST_PER_FOLDER) {
        let (title, is_broken) = match file.path.member() {
            Some(_) => {
                let cases = app.cases_of(&file.path.file());
                (cases.len().counted("case"), cases.iter().any(|case| case.problem.is_some()))
            }
            None => (file.title.to_string(), file.problem.is_some()),
        };
        lines.push(Line { path: file.path.file(), depth, kind: LineKind::File { title, is_broken } });
    }
    if children.files.len() > MOST_PER_FOLDER {
        lines.push(Line { path: folder.clone(), depth, kind: LineKind::More(children.files.len() - MOST_PER_FOLDER) });
    }
    lines
}

pub async fn create(visit: Visit, inputs: Inputs) -> Reply {
    let is_folder = inputs.get("kind") == "folder";
    let made = visit.call(move |app, user| {
        let folder = inputs.folder("folder")?;
        if !is_folder {
            let (name, ending) = (inputs.get("name").trim(), inputs.get("ending"));
            let ending = if name.is_empty() || name.ends_with(ending) { "" } else { ending };
            return app.create_file(user, &folder, &format!("{name}{ending}"));
        }
        let made = folder.join(inputs.get("name").trim())?;
        app.create_folder(user, &made).map(|()| made)
    });
    let made = made.await?;
    let open = (!is_folder).then(|| visit.urls().case(&made));
    Done { open, message: format!("Created {}.", made.name()), select: vec![made], undo: None }.reply()
}

pub async fn rename(visit: Visit, inputs: Inputs) -> Reply {
    let (from, open) = (ProjectPath::parse(inputs.get("path"))?, ProjectPath::parse(inputs.get("open"))?);
    let (source, to) = (from.clone(), from.parent().join(inputs.get("name").trim())?);
    let to = visit.call(move |app, user| app.rename(user, &source, &to)).await?;
    let followed =
        open.strip_prefix(&from).and_then(|rest| if rest.is_empty() { Some(to.clone()) } else { to.join(rest).ok() });
    let open = followed.map(|path| visit.urls().case(&path));
    Done { open, message: format!("Renamed to {}.", to.name()), select: vec![to], undo: None }.reply()
}

pub async fn paste(visit: Visit, inputs: Inputs) -> Reply {
    let pasted = visit.call(move |app, user| {
        let target = (inputs.get("beside") != "true").then(|| inputs.folder("folder")).transpose()?;
        app.paste(user, &inputs.paths("files")?, target.as_ref())
    });
    let pasted = pasted.await?;
    let skipped: Vec<&str> = pasted.skipped.iter().map(ProjectPath::name).collect();
    let message = if skipped.is_empty() {
        String::new()
    } else {
        format!("Skipped {}: a folder holds only one.", skipped.join(", "))
    };
    follow(&visit, pasted.job, Done { message, select: pasted.copies, ..Done::default() }).await
}

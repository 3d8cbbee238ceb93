//! The files that a case may upload.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::browser::Upload;
use crate::project::{Project, ProjectPath};

const FILES_FOLDER: &str = "_files";
const LARGEST_UPLOAD: u64 = 100 << 20;

/// Where the server keeps each attachment, by the case's file and the attachment's name.
pub type Attachments = HashMap<(ProjectPath, String), PathBuf>;

/// Looks under `_files/`, among the case's attachments, beside the case, and from the project's folder.
/// The error says why the step is blocked.
pub async fn read(
    name: &str,
    project: &Project,
    case: &ProjectPath,
    attachments: &Attachments,
) -> Result<Upload, String> {
    let outside =
        || format!("“{name}” is not a file that a case may use. Put it under {FILES_FOLDER}/, and give its name.");
    // Hidden files, such as `.env`, are where people keep secrets.
    let path = ProjectPath::parse(name)
        .ok()
        .filter(|_| !name.split('/').any(|part| part.starts_with('.')))
        .ok_or_else(outside)?;
    let under = |folder: &str| {
        project.resolve(&ProjectPath::parse(folder).ok()?.join(name).ok()?).ok().filter(|it| it.is_file())
    };
    let attached = || attachments.get(&(case.clone(), name.to_owned())).cloned();
    let found = under(FILES_FOLDER).or_else(attached).or_else(|| under(case.parent().as_str())).or_else(|| under(""));
    let found = found
        .ok_or_else(|| format!("There is no file “{name}”. Put it under {FILES_FOLDER}/, or attach it to the case."))?;
    let unreadable = |error| format!("“{name}” cannot be read: {error}.");
    if tokio::fs::metadata(&found).await.map_err(unreadable)?.len() > LARGEST_UPLOAD {
        return Err(format!("“{name}” is larger than {} MB, the most that a step uploads.", LARGEST_UPLOAD >> 20));
    }
    Ok(Upload { name: path.name().to_owned(), bytes: tokio::fs::read(&found).await.map_err(unreadable)? })
}

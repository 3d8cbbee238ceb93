//! Creating a case and saving edits to one, from the form, the source or the API.

use super::form::CaseForm;
use super::joining::{Joined, join_document, join_other_text, join_text};
use super::{Action, App, AppError, Result, Role, User};
use crate::author::Names;
use crate::case::{Case, Conflict, Header, Node, Problem, Side, settle_types};
use crate::db::versions;
use crate::formats::{self, Format, retype, yaml};
use crate::project::{Expect, ProjectPath, Revision, read_valid};

/// What a save from a page brings beside the content.
pub struct Edit<'a> {
    pub path: &'a ProjectPath,
    /// The revision that the page was made from.
    pub base: Revision,
    pub bug: Option<&'a str>,
    /// The environment that a typed password is for.
    pub environment: Option<&'a str>,
    /// Whose edit wins the conflicts that were shown against this revision.
    pub resolution: Option<(Side, Revision)>,
}

/// Where a new case goes, and why it is made.
pub struct NewCase<'a> {
    pub folder: &'a ProjectPath,
    /// By default one made from its id or title.
    pub name: Option<&'a str>,
    pub bug: Option<&'a str>,
    /// The environment that a typed password is for.
    pub environment: Option<&'a str>,
}

pub enum Saved {
    Unchanged,
    Written,
    /// Written together with someone else's edit of other fields.
    Merged,
    Refused(Clash),
}

/// Someone else changed the same things first.
pub struct Clash {
    pub author: Option<String>,
    pub revision: Revision,
    pub conflicts: Vec<Conflict>,
}

impl App {
    pub fn save_form(&self, user: &User, edit: &Edit<'_>, form: &CaseForm) -> Result<Saved> {
        require_yaml(edit.path)?;
        self.save_over(user, edit, |base_bytes, current, winner| {
            let base = yaml::read_case(base_bytes)?;
            let mut mine = form.apply(&base)?;
            // Checked before the merge, so that step numbers are those of the form.
            Case::read(&mine, edit.path.stem())?;
            self.keep_password_out(user, &base, &mut mine, edit.environment)?;
            join_document(base_bytes, &mine, current, winner)
        })
    }

    pub fn save_source(&self, user: &User, edit: &Edit<'_>, typed: &str) -> Result<Saved> {
        if edit.path.format().is_some_and(Format::is_binary) {
            return Err(AppError::BadInput(format!("`{}` is not text. Convert it to YAML to edit it.", edit.path)));
        }
        self.save_over(user, edit, |base, current, winner| {
            let mine = retype::apply(base, typed);
            if let (Err(undecodable), Some(line)) =
                (formats::text(base), typed.lines().position(|line| line.contains('\u{fffd}')))
            {
                let fix = "type each \u{fffd} again as the character that it stands for".to_owned();
                return Err(Problem { line: line as u32 + 1, fix, ..undecodable }.into());
            }
            let Some(document) = read_valid(edit.path, &mine)? else {
                return Ok(join_other_text(base, &mine, current, winner));
            };
            let old = yaml::read_case(base).unwrap_or_default();
            join_text(
                base,
                &self.without_new_password(user, &old, (mine, document), edit.environment)?,
                current,
                winner,
            )
        })
    }

    pub fn create_from_source(&self, user: &User, path: &ProjectPath, typed: &str, bug: Option<&str>) -> Result<()> {
        self.check_place(user, path)?;
        let mut bytes = typed.as_bytes().to_vec();
        if let Some(document) = read_valid(path, &bytes)? {
            bytes = self.without_new_password(user, &Node::default(), (bytes, document), None)?;
        }
        self.writer(user)?.for_bug(bug).put(path, &bytes, Expect::New, Action::Created).map(drop)
    }

    fn without_new_password(
        &self,
        user: &User,
        old: &Node,
        (bytes, typed): (Vec<u8>, Node),
        environment: Option<&str>,
    ) -> Result<Vec<u8>> {
        let mut document = typed.clone();
        self.keep_password_out(user, old, &mut document, environment)?;
        Ok(if document == typed { bytes } else { yaml::edit(&bytes, &document)? })
    }

    /// Where the case that was at `path` with this revision is now, if it has been moved.
    pub fn moved_to(&self, path: &ProjectPath, revision: Revision) -> Result<Option<ProjectPath>> {
        let path = &path.file();
        if self.project.exists(path) {
            return Ok(None);
        }
        Ok(versions::present_file(&mut *self.db.conn()?, path.as_str(), revision.as_bytes())?
            .and_then(|file| file.parse().ok()))
    }

    /// `combine` takes the bytes that the page was made from and those on disk, and gives the bytes to write.
    pub(super) fn save_over(
        &self,
        user: &User,
        edit: &Edit<'_>,
        combine: impl Fn(&[u8], &[u8], Side) -> Result<Joined>,
    ) -> Result<Saved> {
        user.require(Role::Editor)?;
        let (row, current) = self.read_recorded(edit.path)?;
        let revision = Revision::of(&current);
        let base = if revision == edit.base { current.clone() } else { self.bytes_of(edit.base)? };
        let winner = edit.resolution.filter(|(_, seen)| *seen == revision).map(|(winner, _)| winner);
        let (bytes, conflicts) = combine(&base, &current, winner.unwrap_or(Side::Mine))?;
        if winner.is_none() && !conflicts.is_empty() {
            let author =
                versions::numbered(&mut *self.db.conn()?, row.id, row.version)?.and_then(|latest| latest.author);
            return Ok(Saved::Refused(Clash { author, revision, conflicts }));
        }
        let written =
            self.writer(user)?.for_bug(edit.bug).put(edit.path, &bytes, Expect::Revision(revision), Action::Edited);
        match written {
            // A save slipped in between the reading and the writing.
            Err(AppError::Stale) => self.save_over(user, edit, combine),
            Err(error) => Err(error),
            Ok(written) if !written.changed => Ok(Saved::Unchanged),
            Ok(_) if revision != edit.base => Ok(Saved::Merged),
            Ok(_) => Ok(Saved::Written),
        }
    }

    pub(super) fn bytes_of(&self, revision: Revision) -> Result<Vec<u8>> {
        versions::content_of(&mut *self.db.conn()?, revision.as_bytes())?.ok_or(AppError::Stale)
    }

    /// Replaces a case's content, unless the file has changed since `expected`. With `None`, whatever it holds.
    pub fn save_document(
        &self,
        user: &User,
        path: &ProjectPath,
        mut document: Node,
        expected: Option<Revision>,
        bug: Option<&str>,
    ) -> Result<()> {
        user.require(Role::Editor)?;
        require_yaml(path)?;
        let (_, current) = self.read_recorded(path)?;
        let revision = Revision::of(&current);
        if expected.is_some_and(|expected| expected != revision) {
            return Err(AppError::Stale);
        }
        check_document(&mut document, path.stem())?;
        let old = yaml::read_case(&current);
        self.keep_password_out(user, old.as_ref().unwrap_or(&Node::default()), &mut document, None)?;
        let bytes = match old {
            Ok(_) => yaml::edit(&current, &document)?,
            Err(_) => yaml::write(&document).into_bytes(),
        };
        self.writer(user)?.for_bug(bug).put(path, &bytes, Expect::Revision(revision), Action::Edited).map(drop)
    }

    pub fn create_case(&self, user: &User, new: &NewCase<'_>, document: Node) -> Result<ProjectPath> {
        self.create_over(user, new, None, |_| Ok(document))
    }

    /// `base` is the revision that the form was made from, if its case has gone meanwhile.
    pub fn create_from_form(
        &self,
        user: &User,
        new: &NewCase<'_>,
        form: &CaseForm,
        base: Option<Revision>,
    ) -> Result<ProjectPath> {
        self.create_over(user, new, base, |base| Ok(form.apply(base)?))
    }

    fn create_over(
        &self,
        user: &User,
        new: &NewCase<'_>,
        base: Option<Revision>,
        content: impl FnOnce(&Node) -> Result<Node>,
    ) -> Result<ProjectPath> {
        user.require(Role::Editor)?;
        let former = base.map(|base| self.bytes_of(base)).transpose()?;
        let base = former.as_deref().map_or(Ok(Node::empty_map()), yaml::read_case)?;
        let mut document = content(&base)?;
        check_document(&mut document, "")?;
        let path = self.new_path(new.folder, new.name, &document)?;
        if path.is_convention() {
            return Err(AppError::BadInput(format!(
                "`{path}` would run around every case in its folder. Choose another file name."
            )));
        }
        self.keep_password_out(user, &base, &mut document, new.environment)?;
        let bytes =
            former.map_or_else(|| Ok(yaml::write(&document).into_bytes()), |former| yaml::edit(&former, &document))?;
        self.writer(user)?.for_bug(new.bug).put(&path, &bytes, Expect::New, Action::Created)?;
        Ok(path)
    }

    fn new_path(&self, folder: &ProjectPath, name: Option<&str>, document: &Node) -> Result<ProjectPath> {
        if let Some(name) = name.map(str::trim).filter(|name| !name.is_empty()) {
            let path = folder.join(name)?;
            return Ok(if path.is_yaml() { path } else { folder.join(&format!("{name}.yaml"))? });
        }
        let header = Header::read(document, "");
        if !header.id.is_empty() {
            return Ok(folder.join(&format!("{}.yaml", file_stem(&header.id)))?);
        }
        if header.title.is_empty() {
            let problem = Problem::new(0, "a new case needs a title or an id", "give it a title");
            return Err(problem.at_key("title").into());
        }
        Ok(Names::new(&self.project).free(folder, &header.title.to_lowercase())?)
    }

    /// Copies a case beside itself under a free id, with its attachments.
    pub fn duplicate(&self, user: &User, path: &ProjectPath) -> Result<ProjectPath> {
        user.require(Role::Editor)?;
        if !path.is_case() {
            return Err(AppError::BadInput(format!("A folder holds only one {}.", path.name())));
        }
        let (row, bytes) = self.read_recorded(path)?;
        let writer = self.writer(user)?;
        if !path.is_yaml() {
            let paste = self.project.plan_paste(std::slice::from_ref(path), &path.parent())?;
            writer.put_copy(row.id, &paste.copies[0].1, &bytes, Action::Duplicated)?;
            return Ok(paste.copies[0].1.clone());
        }
        let id = self.index.free_id(&Header::read(&yaml::read_case(&bytes)?, path.stem()).id);
        let copy = Names::new(&self.project).free(&path.parent(), &id)?;
        writer.put_copy(row.id, &copy, &with_id(&bytes, |_| id)?, Action::Duplicated)?;
        Ok(copy)
    }
}

/// A case's bytes under another id, and in none of TestRail's runs.
/// One that takes its id from the file's name, or is broken, stays as it is.
pub(super) fn with_id(bytes: &[u8], new_id: impl FnOnce(&str) -> String) -> Result<Vec<u8>> {
    let Ok(mut document) = yaml::read_case(bytes) else { return Ok(bytes.to_vec()) };
    if let Some(id) = document.text_at("id").map(new_id) {
        document.set("id", Node::text(id));
    }
    crate::author::testrail::drop_runs(&mut document);
    Ok(yaml::edit(bytes, &document)?)
}

/// Only YAML can be changed key by key.
pub(super) fn require_yaml(path: &ProjectPath) -> Result<()> {
    match path.format() {
        Some(Format::Yaml) => Ok(()),
        Some(format) if path.is_case() || path.is_frame() => Err(AppError::BadInput(format!(
            "`{}` is {}. Edit it as it is, or convert it to YAML first.",
            path.file(),
            format.name()
        ))),
        _ => Err(AppError::NotFound(format!("`{path}` is not a case."))),
    }
}

fn check_document(document: &mut Node, stem: &str) -> Result<()> {
    if !document.is_map() {
        return Err(Problem::new(0, "a case is a JSON object", "send its keys, such as `title` and `steps`").into());
    }
    settle_types(document);
    Case::read(document, stem)?;
    Ok(())
}

fn file_stem(text: &str) -> String {
    Some(formats::slug(text)).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "case".to_owned())
}

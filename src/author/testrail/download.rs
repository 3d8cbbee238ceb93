//! Brings TestRail's attachments to their cases.

use anyhow::Result;

use super::device::{Device, is_meant_as_tree, template_for, tree_name};
use super::importer::{Course, Importer};
use super::local::Change;
use super::planning::Pending;
use super::{Destination, Entry, Outcome};
use crate::device::Tree;
use crate::formats::{LARGEST_ATTACHMENT, safe_name};
use crate::project::{Expect, ProjectError, ProjectPath};
use crate::testrail::{Attached, Client};

pub struct Download {
    pub attached: Attached,
    /// What an earlier import has brought under this name. Any other file is someone's own, and has no versions.
    pub replaces: Option<Attached>,
    /// Why TestRail did not give it when it was wanted as a tree.
    pub failure: Option<String>,
}

impl Importer<'_> {
    /// Names the attachments, and stores a tree that is among them.
    pub(super) fn take_attachments(
        &self,
        client: &Client,
        case: &mut Pending,
        mut listed: Vec<Attached>,
    ) -> Result<()> {
        let Pending { entry, snapshot, failures, .. } = case;
        for id in snapshot.source.pictures() {
            if listed.iter().all(|known| known.id != id) {
                listed.push(Attached { name: format!("picture-{id}.png"), id });
            }
        }
        // TestRail calls every pasted picture `image.png`.
        listed.sort_by(|a, b| (a.id.len(), &a.id).cmp(&(b.id.len(), &b.id)));
        let mut named: Vec<Attached> = Vec::with_capacity(listed.len());
        for Attached { id, name } in listed {
            let name = safe_name(&name);
            let is_taken = named.iter().any(|known| known.name.eq_ignore_ascii_case(&name));
            named.push(Attached { name: if is_taken { safe_name(&format!("{id}-{name}")) } else { name }, id });
        }
        let is_news = |it: &&Attached| it.is_xml() && (self.options.is_forced() || !snapshot.attachments.contains(it));
        let mut tree_file = None;
        for attached in named.iter().rev().filter(is_news) {
            let bytes = match client.download(attached, LARGEST_ATTACHMENT)? {
                Ok(bytes) => bytes,
                Err(why) => {
                    failures.push((attached.id.clone(), why));
                    continue;
                }
            };
            match Tree::read(&bytes) {
                Ok(_) => {
                    let name = tree_name(&attached.name, &bytes);
                    let path = ProjectPath::parse(&format!("{}/{name}", Tree::FOLDER))?;
                    match self.index.project().write_unchecked(&path, &bytes, Expect::New) {
                        Ok(_) => self.touched.lock().push(path),
                        Err(ProjectError::Exists(_)) => {}
                        Err(error) => return Err(error.into()),
                    }
                    tree_file = Some(name);
                    break;
                }
                Err(problem) if is_meant_as_tree(&attached.name, &bytes) => {
                    entry.remark(format!("{} is not a valid tree: {problem}.", attached.name));
                    tree_file = snapshot.device.is_none().then(|| template_for(&snapshot.source).to_owned());
                }
                Err(_) => {}
            }
        }
        if let Some(tree_file) = tree_file {
            snapshot.device =
                Some(Device { tree_file, serial: snapshot.device.take().and_then(|device| device.serial) });
        }
        snapshot.attachments = named;
        Ok(())
    }
}

impl Change {
    /// The snapshot keeps only the attachments that have come. `stop` is what ends the import; none is asked for after it.
    pub(super) fn bring_attachments(&mut self, course: &Course<'_>, stop: &mut Option<anyhow::Error>) {
        let (Some((snapshot, _)), Some(client)) = (&mut self.snapshot, course.client) else { return };
        let (entry, was_unchanged) = (&mut self.entry, self.text.is_none());
        for download in &self.downloads {
            let Download { attached, replaces, .. } = download;
            let (name, is_new) = (&attached.name, replaces.as_ref() != Some(attached));
            let outcome = stop.is_none().then(|| download.bring(client, entry, course.to));
            match outcome.and_then(|outcome| outcome.map_err(|error| *stop = Some(error)).ok()) {
                Some(Ok(())) => {
                    if is_new && was_unchanged && entry.outcome != Outcome::Skipped {
                        entry.outcome = Outcome::Updated;
                        entry.remark(format!("{name} was attached."));
                    }
                    continue;
                }
                Some(Err(why)) => entry.remark(format!("{name} was left out. {why}")),
                None => {
                    snapshot.is_cut_off = true;
                    entry.remark(format!("{name} had not come when the import stopped. The next one brings it."));
                }
            }
            snapshot.attachments.retain(|known| known != attached);
            snapshot.attachments.extend(replaces.clone().filter(|_| is_new));
        }
    }
}

impl Download {
    /// The inner error is why it was left out. The outer one ends the import.
    fn bring(&self, client: &Client, case: &Entry, to: &dyn Destination) -> Result<Result<(), String>> {
        let bytes = match &self.failure {
            Some(why) => Err(why.clone()),
            None => client.download(&self.attached, LARGEST_ATTACHMENT)?,
        };
        let (name, Ok(bytes)) = (&self.attached.name, &bytes) else { return Ok(bytes.map(drop)) };
        if self.replaces.is_none() && to.attached(case, name)?.is_some_and(|known| known != *bytes) {
            return Ok(Err("The case has another file of that name. Remove that one, and reimport.".to_owned()));
        }
        to.attach(case, name, bytes)
    }
}

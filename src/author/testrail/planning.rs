//! From a case as TestRail has it to the change that it makes in the project.

use std::ops::ControlFlow::{self, Break, Continue};

use super::device::{Device, template_for};
use super::download::Download;
use super::enrich::Cache;
use super::importer::{Errand, Importer};
use super::local::{Change, Local};
use super::marks::{DELETED_TAG, set_run, set_tag, tags};
use super::rewrite::Enrichment;
use super::{CONVERTER, Disagreement, Entry, Mode, Outcome, Prefer, Snapshot, folder_of, reimport};
use crate::case::Node;
use crate::formats::testrail::Source;
use crate::formats::yaml;
use crate::project::{Expect, Revision};
use crate::testrail::{Attached, Fetched};

/// In the snapshot of a file that is not yet in step with its source, so that a sync takes it up.
const NO_CONVERTER: u32 = 0;

/// A case that is to be converted.
pub struct Pending {
    pub entry: Entry,
    local: Option<Local>,
    former: Option<(Snapshot, Revision)>,
    /// The file was converted from this very source, though no snapshot says so.
    is_adopted: bool,
    pub snapshot: Snapshot,
    /// The ids of the attachments that TestRail has failed to give already, and why.
    pub failures: Vec<(String, String)>,
}

impl Importer<'_> {
    /// Breaks off with a case that needs no conversion.
    pub(super) fn sort_out(
        &self,
        fetched: &Fetched,
        Errand { site, run, is_named }: Errand<'_>,
        only_changed: bool,
    ) -> ControlFlow<Change, Pending> {
        let id = fetched.id();
        let title = if let Fetched::Case(source) = fetched { source.title.as_str() } else { "" };
        let mut entry = Entry::new(&format!("C{id}"), title, Outcome::Unchanged);
        let known =
            Local::find(self.index, id).and_then(|local| Ok((local, Snapshot::read(self.index.project(), id)?)));
        let (local, mut former) = match known {
            Ok(known) => known,
            Err(why) => return Break(entry.ending(Outcome::Error, why).into()),
        };
        if let Some((former, _)) = &mut former
            && let Some(why) = former.why_unrelated(site, fetched)
        {
            // A side that was chosen for a whole suite was not meant for strangers in it.
            let prefer = self.options.prefer.filter(|_| is_named);
            let may_decide = self.options.overwrite && !only_changed && matches!(fetched, Fetched::Case(_));
            match &local {
                None => *former = Snapshot::default(),
                Some(_) if may_decide && prefer == Some(Prefer::TestRail) => {}
                Some(local) => {
                    let mut entry = Entry { file: Some(local.path.clone()), ..entry.ending(Outcome::Skipped, why) };
                    if may_decide && prefer != self.options.prefer {
                        entry.remark("To choose a side for it, name it by its id.");
                    }
                    return Break(left_unrelated(entry, former, may_decide && prefer.is_none()).into());
                }
            }
        }
        let source = match (fetched, &local, &former) {
            (Fetched::Case(source), ..) => source,
            (Fetched::Gone(_), Some(local), Some((former, _))) => {
                let mut document = local.document.clone();
                set_tag(&mut document, DELETED_TAG, true);
                entry.title.clone_from(&former.source.title);
                if !only_changed || document != local.document {
                    entry = entry.ending(
                        Outcome::Flagged,
                        format!("Deleted in TestRail. It is kept, with the tag {DELETED_TAG}."),
                    );
                }
                return Break(local.change(&document, entry));
            }
            (Fetched::Gone(_), ..) => return Break(entry.ending(Outcome::Error, "TestRail has no such case.").into()),
            (Fetched::Unreadable(_, why), ..) => return Break(entry.ending(Outcome::Error, why).into()),
        };
        let mut is_adopted = false;
        if let Some(local) = &local {
            let is_flagged = tags(&local.document).iter().any(|tag| tag == DELETED_TAG);
            let is_current = former.as_ref().is_some_and(|(former, _)| former.is_of(source)) && !is_flagged;
            is_adopted = former.is_none() && has_steps_of(&local.document, source);
            let is_cut_off = self.options.attachments && former.as_ref().is_some_and(|(former, _)| former.is_cut_off);
            let stays = !self.options.overwrite && !is_adopted || only_changed && is_current;
            if stays && !(is_current && is_cut_off) {
                let mut document = local.document.clone();
                run.iter().for_each(|(run, label)| set_run(&mut document, *run, Some(label)));
                entry = match (is_current, &former) {
                    (true, _) if document != local.document => entry.ending(Outcome::Updated, "Labelled with the run."),
                    (true, _) => entry,
                    (_, Some(_)) => entry.ending(
                        Outcome::Skipped,
                        "It has changed in TestRail. Overwrite brings that in, and keeps your edits.",
                    ),
                    (_, None) => entry
                        .ending(Outcome::Skipped, "The project has another case with this id. Overwrite replaces it."),
                };
                let moved = former.filter(|(former, _)| is_current && former.site != site);
                let snapshot =
                    moved.map(|(it, revision)| (Snapshot { site: site.to_owned(), ..it }, Expect::Revision(revision)));
                return Break(Change { snapshot, ..local.change(&document, entry) });
            }
            is_adopted &= !self.options.overwrite;
        }
        let kept = former.as_ref().map(|(former, _)| former.clone()).unwrap_or_default();
        let (site, is_cut_off) = (site.to_owned(), kept.is_cut_off && !self.options.attachments);
        let snapshot = Snapshot { converter: CONVERTER, site, source: (**source).clone(), is_cut_off, ..kept };
        Continue(Pending { entry, local, former, is_adopted, snapshot, failures: Vec::new() })
    }

    /// Settles the device and what a model adds. False if the mode leaves the case out.
    pub(super) fn enrich(&self, Pending { entry, former, snapshot, .. }: &mut Pending) -> bool {
        let options = self.options;
        if options.assign_template_trees && snapshot.device.is_none() {
            snapshot.device = Some(Device { tree_file: template_for(&snapshot.source).to_owned(), serial: None });
        }
        let serial = options.emulator_serial.as_deref().map(str::trim).filter(|serial| !serial.is_empty());
        if let Some((device, serial)) = snapshot.device.as_mut().zip(serial) {
            device.serial = Some(serial.to_owned());
        }
        let tree_of = |it: &Snapshot| it.device.as_ref().map(|device| device.tree_file.clone());
        let former = former.as_ref().map(|(former, _)| former).filter(|former| tree_of(former) == tree_of(snapshot));
        let is_current = former.is_some_and(|former| former.is_of(&snapshot.source));
        let kept = snapshot.enrichment.take().filter(|_| !options.is_forced()).map(|kept| match is_current {
            true => kept,
            false => {
                let has_same_fields = former.is_some_and(|former| former.source.fields == snapshot.source.fields);
                let parameters = if has_same_fields { kept.parameters } else { Default::default() };
                Enrichment { model: None, rewrites: kept.rewrites, parameters }
            }
        });
        let cache = Cache(&self.cache);
        snapshot.enrichment = match (options.llm_mode, &self.enricher) {
            (Mode::CachedOnly, _) => match cache.get(snapshot) {
                None if !is_current => return false,
                cached => kept.filter(|kept| kept.model.is_some()).or(cached),
            },
            (Mode::Full, Some(enricher)) => {
                let is_its = |known: &Enrichment| known.model.as_deref() == Some(enricher.name());
                let cached = || cache.get(snapshot).filter(|cached| !options.is_forced() && is_its(cached));
                let asked = || {
                    enricher.enrich(&snapshot.convert(), self.library(), entry).inspect(|it| cache.put(snapshot, it))
                };
                kept.clone().filter(is_its).or_else(cached).or_else(asked).or(kept)
            }
            _ => kept,
        };
        true
    }

    pub(super) fn change_of(&self, case: Pending, Errand { run, .. }: Errand<'_>) -> Change {
        let Pending { mut entry, local, former, is_adopted, mut snapshot, failures } = case;
        let converted = snapshot.convert();
        snapshot.converted = converted.to_json();
        let marked = |mut document: Node| {
            set_tag(&mut document, DELETED_TAG, false);
            run.iter().for_each(|(run, label)| set_run(&mut document, *run, Some(label)));
            document
        };
        let mut change = match (&local, &former) {
            (None, _) => {
                let place = folder_of(&self.options.folder, &snapshot.source.section)
                    .and_then(|it| it.join(&format!("{}.yaml", entry.id)));
                match place {
                    Ok(path) => (entry.file, entry.outcome) = (Some(path), Outcome::Created),
                    Err(error) => return entry.ending(Outcome::Error, error).into(),
                }
                Change { text: Some((yaml::write(&marked(converted)).into_bytes(), Expect::New)), ..entry.into() }
            }
            (Some(local), Some((former, _))) => {
                let (base, prefer) = (Node::from_json(&former.converted), self.options.prefer);
                let (joined, conflicts) =
                    reimport::join(&base, &converted, &local.document, prefer.unwrap_or(Prefer::Casebook));
                if prefer.is_none() && !conflicts.is_empty() {
                    let why = "The same things have changed here and in TestRail, so nothing of TestRail's was taken.";
                    return local.change(
                        &marked(local.document.clone()),
                        Entry { conflicts, ..entry.ending(Outcome::Conflict, why) },
                    );
                }
                local.change(&marked(joined), entry)
            }
            (Some(local), None) if is_adopted => {
                // Taken as the base, TestRail's value would pass for one that was edited here, and never arrive.
                let (mut base, unsettled) = (converted.clone(), differing_keys(&local.document, &converted));
                unsettled.iter().for_each(|key| drop(base.remove(key)));
                if !unsettled.is_empty() {
                    (snapshot.converted, snapshot.converter) = (base.to_json(), NO_CONVERTER);
                    let why =
                        format!("It differs from TestRail's in {}. Overwrite joins the two.", unsettled.join(", "));
                    entry = entry.ending(Outcome::Skipped, why);
                }
                local.change(&marked(local.document.clone()), entry)
            }
            (Some(local), None) => {
                // With no base to merge from, TestRail's keys stand, and those that it knows nothing of stay.
                let mut document = local.document.clone();
                let brought = converted.entries().iter().filter(|(key, _)| key != "tags");
                brought.for_each(|(key, node)| document.set(key, node.clone()));
                tags(&converted).iter().for_each(|tag| set_tag(&mut document, tag, true));
                local.change(&marked(document), entry)
            }
        };
        let has = former.as_ref().filter(|_| local.is_some() && !self.options.is_forced());
        let lacks =
            |it: &&Attached| self.options.attachments && has.is_none_or(|(former, _)| !former.attachments.contains(it));
        let download = |attached: &Attached| {
            let mut brought = former.iter().flat_map(|(former, _)| &former.attachments);
            let failure = failures.iter().find(|(id, _)| *id == attached.id).map(|(_, why)| why.clone());
            Download {
                attached: attached.clone(),
                replaces: brought.find(|it| it.name == attached.name).cloned(),
                failure,
            }
        };
        change.downloads = snapshot.attachments.iter().filter(lacks).map(download).collect();
        change.snapshot = Some((snapshot, former.map_or(Expect::New, |(_, revision)| Expect::Revision(revision))));
        change
    }
}

/// For a case whose id is that of another in this TestRail. `entry` has the other's title.
fn left_unrelated(mut entry: Entry, former: &Snapshot, may_decide: bool) -> Entry {
    let theirs = std::mem::replace(&mut entry.title, former.source.title.clone());
    if !may_decide {
        return entry;
    }
    let (field, casebook) = ("the whole case".to_owned(), Some(entry.title.clone()));
    entry.conflicts.push(Disagreement { field, casebook, testrail: Some(theirs) });
    entry.ending(Outcome::Conflict, "Nothing was taken.")
}

/// Of a case that has the same steps. It may have more tags.
fn differing_keys<'a>(local: &Node, converted: &'a Node) -> Vec<&'a str> {
    let differs = |(key, node): &&(String, Node)| match key.as_str() {
        "steps" => false,
        "tags" => tags(converted).iter().any(|tag| !tags(local).contains(tag)),
        _ => local.get(key) != Some(node),
    };
    converted.entries().iter().filter(differs).map(|(key, _)| key.as_str()).collect()
}

/// As has a case that came from an XML export, or from an import that was cut off before its snapshot.
fn has_steps_of(local: &Node, source: &Source) -> bool {
    let converted = source.to_case(&|_| String::new());
    let texts = |case: &Node| {
        let steps = case.get("steps").map_or(&[][..], Node::items).iter();
        steps.flat_map(|step| [step.lines_at("action"), step.lines_at("expected")]).flatten().collect::<Vec<_>>()
    };
    local.get("title") == converted.get("title") && texts(local) == texts(&converted)
}

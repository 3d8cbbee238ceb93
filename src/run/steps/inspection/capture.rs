//! The `capture` step.

use std::collections::HashMap;
use std::sync::Arc;

use indicatif::HumanCount;
use tokio::time::Instant;

use super::masks::{self, Baseline};
use crate::browser::{Extent, Shot, Target};
use crate::case::{Command, Threshold};
use crate::project::{Expect, ProjectPath, Revision};
use crate::run::pixels::{Difference, Pixels};
use crate::run::steps::{Instruction, Judged, Judgement, Performer};
use crate::run::{Capture, Likeness, Outcome};

/// Stands among the masks of a picture in which a secret is covered.
const OVER_SECRETS: &str = "${secrets}";

/// Whether a run has settled each baseline. A second capture of one is compared with the first, and never replaces it.
#[derive(Default)]
pub struct Acceptances(parking_lot::Mutex<HashMap<ProjectPath, Arc<tokio::sync::Mutex<bool>>>>);

/// The last picture of a page, and how it compares.
struct Look {
    shot: Shot,
    baseline: Option<Baseline>,
    /// `None` without a baseline.
    difference: Option<Difference>,
    is_same: bool,
    /// The picture before was the same, and nothing was still loading.
    is_at_rest: bool,
}

impl Look {
    /// Such a picture never becomes a baseline, so one that equals its baseline needs no decoding.
    async fn is_all_masked(&self) -> Judged<bool> {
        if let Some(Difference { all, masked, .. }) = self.difference.filter(|it| it.sizes.is_none()) {
            return Ok(masked > 0 && masked == all);
        }
        let png = self.shot.png.clone();
        blocking(move || Pixels::read(&png).map(|pixels| pixels.is_all_masked())).await
    }
}

impl Performer<'_> {
    pub(super) async fn capture(&mut self, written: &Command, instruction: &Instruction<'_>) -> Judged {
        let variation = instruction.command.optional("variation").map(|it| format!("@{}", it.trim()));
        let name = [instruction.command.target.trim(), &variation.unwrap_or_default()].concat();
        if self.redactor.finds_secret(&name) {
            return Err(Judgement::blocked("A secret cannot be part of a baseline's name."));
        }
        let path = ProjectPath::of_baseline(&name).map_err(Judgement::blocked)?;
        let turn = self.engine.acceptances.0.lock().entry(path.clone()).or_default().clone();
        let mut is_settled = if self.engine.settings.accepts_baselines { Some(turn.lock().await) } else { None };
        let may_accept = is_settled.as_deref() == Some(&false);

        let (project, file) = (self.library.project().clone(), path.clone());
        let baseline = blocking(move || project.read_baseline(&file)).await?;
        let mask_names = self.mask_names(written, &instruction.command);
        let look = self.look(instruction, &mask_names, &path, baseline.as_deref(), may_accept).await?;
        if look.is_all_masked().await? {
            let message = "The whole picture is masked, so there is nothing to compare.";
            let mut judgement = Judgement::new(Outcome::Inconclusive, message);
            remarks(&look).iter().for_each(|remark| judgement.note(remark));
            return Ok(judgement);
        }
        let (likeness, outcome, message) = match &look.difference {
            Some(difference) if look.is_same => {
                let told =
                    (difference.differing > 0).then(|| format!("{} That is within the threshold.", told(difference)));
                (Likeness::Same, Outcome::Passed, told.unwrap_or_default())
            }
            _ if may_accept && look.is_at_rest => {
                let expect = baseline.as_deref().map_or(Expect::New, |bytes| Expect::Revision(Revision::of(bytes)));
                let (project, file, png) = (self.library.project().clone(), path.clone(), look.shot.png.clone());
                blocking(move || project.write_unchecked(&file, &png, expect)).await?;
                (Likeness::Accepted, Outcome::Warning, format!("Accepted as {path}, without being checked."))
            }
            Some(difference) => (Likeness::Changed, Outcome::Failed, told(difference)),
            None => {
                let advice = "Accept the picture in the run's build, or run with `--accept-baselines`.";
                (Likeness::New, Outcome::Inconclusive, format!("There is no baseline {path} yet. {advice}"))
            }
        };
        is_settled.iter_mut().for_each(|is_settled| **is_settled |= outcome.is_pass());
        let mut judgement = Judgement::new(outcome, message);
        remarks(&look).iter().for_each(|remark| judgement.note(remark));
        for part in &look.shot.left_out {
            judgement.add(Judgement::new(Outcome::Warning, self.foreign(&format!("The picture lacks {part}."))));
        }

        let message = judgement.message.clone();
        let mut capture =
            Capture { baseline: path, likeness, message, picture: None, expected: None, difference: None };
        if let Err(unsaved) = self.keep_pictures(&mut capture, look.shot.png, look.baseline).await {
            judgement.note(&format!("Its pictures could not be saved: {}.", unsaved.message));
        }
        judgement.inspected.captures.push(capture);
        Ok(judgement)
    }

    /// A mask stays the same one whatever its variable holds, unless that is a list of masks.
    fn mask_names(&self, written: &Command, expanded: &Command) -> Vec<String> {
        let [written, expanded] = [written, expanded].map(|command| command.list("mask"));
        let names = if written.len() == expanded.len() { written } else { expanded };
        names.iter().map(|name| self.redactor.redact(name)).collect()
    }

    /// Takes pictures until one is like the baseline, two in a row are the same, or the time is over.
    async fn look(
        &self,
        Instruction { command, within, nth, timeout, .. }: &Instruction<'_>,
        mask_names: &[String],
        path: &ProjectPath,
        baseline: Option<&[u8]>,
        may_accept: bool,
    ) -> Judged<Look> {
        let page = self.page().expect("the step has opened a page");
        let kind = command.text("kind").trim().to_lowercase();
        let extent = match (command.text("target").trim(), kind.as_str()) {
            ("", "page") => Extent::Page,
            ("", kind) if kind == "viewport" || within.is_none() => Extent::Viewport,
            // Without a label, it is the region itself.
            (label, _) => {
                Extent::Element(Target { within: within.clone(), nth: *nth, ..Target::from(label).timeout(*timeout) })
            }
        };
        let threshold = command.text("threshold").parse().unwrap_or(Threshold::Pixels(0));
        let (masks, deadline) = (command.list("mask"), Instant::now() + *timeout);
        let finds_secret = |text: &str| self.redactor.finds_secret_shown(text);
        // After a check, the page is in the state that the case has waited for.
        if !self.sessions[&self.user].was_checked {
            page.let_show_answer(*timeout).await?;
        }
        // Most pictures are like their baselines, and are dropped unseen. So the first is not searched for secrets, and
        // serves for nothing but comparing.
        let mut spares_search = !self.redactor.is_empty()
            && !self.engine.pictures_every_step()
            && baseline.is_some_and(|png| masks::named_in(png).iter().all(|mask| mask != OVER_SECRETS));
        let is_baseline = |png: &[u8]| baseline.is_some_and(|baseline| masks::is_but_for_names(png, baseline));
        let mut before: Option<(Vec<u8>, Option<Difference>)> = None;
        let mut last: Option<Look> = None;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let may_keep = !std::mem::take(&mut spares_search);
            let is_searched = may_keep && !self.redactor.is_empty();
            let is_secret = is_searched.then_some(&finds_secret as &(dyn Fn(&str) -> bool + Sync));
            if let Some(mut shot) = page.capture(&extent, &masks, is_secret, is_baseline, left).await? {
                let mut names = mask_names.to_vec();
                names.extend(shot.covers_secret.then(|| OVER_SECRETS.to_owned()));
                masks::name_in(&mut shot.png, &names).map_err(Judgement::blocked)?;
                let baseline = baseline.map(|png| Baseline::new(png, &names));
                let difference = match (&baseline, &before) {
                    (_, Some((png, difference))) if *png == shot.png => *difference,
                    (Some(baseline), _) => match compared(baseline, &shot.png).await {
                        Err(_) if may_accept => None,
                        compared => {
                            Some(compared.map_err(|it| it.at(|| format!("{path} is not a whole PNG picture")))?)
                        }
                    },
                    (None, _) => None,
                };
                let is_like = |it: &Difference| it.sizes.is_none() && threshold.admits(it.differing, it.all);
                let is_same = difference.as_ref().is_some_and(is_like);
                let is_at_rest = match &before {
                    Some((png, _)) if shot.is_loaded && !is_same => {
                        is_like(&compared(&Baseline::new(png, &names), &shot.png).await?)
                    }
                    _ => false,
                };
                let look = Look { shot, baseline, difference, is_same, is_at_rest };
                if is_same || is_at_rest {
                    return Ok(look);
                }
                before = Some((look.shot.png.clone(), difference));
                last = may_keep.then_some(look);
            }
            if may_keep && left.is_zero() {
                let message = "The page kept moving under its masks, so no picture of it could be trusted.";
                return last.ok_or_else(|| Judgement::new(Outcome::Inconclusive, message));
            }
            page.let_rest(left).await?;
        }
    }

    async fn keep_pictures(&self, capture: &mut Capture, png: Vec<u8>, baseline: Option<Baseline>) -> Judged<()> {
        let is_wanted = capture.likeness != Likeness::Same || self.engine.pictures_every_step();
        let Some(folder) = self.engine.settings.evidence_dir.clone().filter(|_| is_wanted) else { return Ok(()) };
        let baseline = baseline.filter(|_| capture.likeness == Likeness::Changed);
        let saving = move || -> anyhow::Result<_> {
            std::fs::create_dir_all(&folder)?;
            let save = |png: &[u8]| {
                let name = Capture::file_of(Revision::of(png));
                std::fs::write(folder.join(&name), png).map(|()| Some(name))
            };
            let Some(baseline) = baseline else { return Ok((save(&png)?, None, None)) };
            let [expected, found] = [baseline.pixels(), Pixels::read(&png)].map(|it| it.map_err(anyhow::Error::msg));
            Ok((save(&png)?, save(&baseline.png)?, save(&expected?.draw_difference(&found?)?)?))
        };
        (capture.picture, capture.expected, capture.difference) = blocking(saving).await?;
        Ok(())
    }
}

/// Equal bytes need no decoding.
async fn compared(expected: &Baseline, found: &[u8]) -> Judged<Difference> {
    if expected.png == found {
        return Ok(Difference { differing: 0, all: 0, masked: 0, sizes: None });
    }
    let (expected, found) = (expected.clone(), found.to_vec());
    blocking(move || Ok::<_, String>(expected.pixels()?.compare(&Pixels::read(&found)?))).await
}

async fn blocking<T: Send + 'static, E: ToString + Send + 'static>(
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Judged<T> {
    tokio::task::spawn_blocking(work).await.map_err(Judgement::blocked)?.map_err(Judgement::blocked)
}

fn told(&Difference { differing, all, sizes, .. }: &Difference) -> String {
    if let Some([(width, height), (found_width, found_height)]) = sizes {
        return format!("The picture is {found_width} × {found_height}, and its baseline {width} × {height}.");
    }
    let share = 100.0 * differing as f64 / all as f64;
    let share = if share < 0.01 { "under 0.01%".to_owned() } else { format!("{share:.2}%") };
    let pixels = if differing == 1 { "pixel differs" } else { "pixels differ" };
    format!("{} {pixels} from the baseline ({share}).", HumanCount(differing))
}

fn remarks(Look { shot, baseline, is_same, is_at_rest, .. }: &Look) -> Vec<String> {
    let mut remarks: Vec<String> =
        shot.unfound_masks.iter().map(|mask| format!("The mask “{mask}” fits nothing.")).collect();
    remarks.extend(shot.covers_secret.then(|| "A secret was masked.".to_owned()));
    let lost = baseline.iter().filter(|_| !is_same).flat_map(|baseline| &baseline.lost_masks);
    remarks.extend(lost.map(|mask| match mask.as_str() {
        OVER_SECRETS => "The baseline has a secret masked, which this picture does not show.".to_owned(),
        mask => format!("The baseline has the mask “{mask}”, which this step lacks, so its area differs."),
    }));
    if !is_same && !is_at_rest {
        let unrest = if shot.is_loaded {
            "The page kept changing: mask what moves."
        } else {
            "A font or an image was still loading."
        };
        remarks.push(unrest.to_owned());
    }
    remarks
}

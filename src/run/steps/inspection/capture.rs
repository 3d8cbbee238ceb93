//! The `capture` step.

use std::collections::HashMap;
use std::sync::Arc;

use indicatif::HumanCount;
use tokio::time::Instant;

use crate::browser::{Extent, Shot, Target};
use crate::case::Threshold;
use crate::project::{Expect, ProjectPath, Revision};
use crate::run::pixels::{Difference, Pixels};
use crate::run::steps::{Instruction, Judged, Judgement, Performer};
use crate::run::{Capture, Likeness, Outcome};

/// Whether a run has settled each baseline. A second capture of one is compared with the first, and never replaces it.
#[derive(Default)]
pub struct Acceptances(parking_lot::Mutex<HashMap<ProjectPath, Arc<tokio::sync::Mutex<bool>>>>);

/// The last picture of a page, and how it compares.
struct Look {
    shot: Shot,
    /// `None` without a baseline.
    difference: Option<Difference>,
    is_same: bool,
    /// The picture before was the same, and nothing was still loading.
    is_at_rest: bool,
    /// The baseline has masked areas, and the step has nothing to mask any more.
    has_lost_masks: bool,
}

impl Look {
    /// Such a picture never becomes a baseline, so one that equals its baseline needs no decoding.
    async fn is_all_masked(&self) -> Judged<bool> {
        if let Some(Difference { all, masked: [_, masked], .. }) = self.difference.as_ref().filter(|_| self.is_same) {
            return Ok(*masked > 0 && masked == all);
        }
        let png = self.shot.png.clone();
        blocking(move || Pixels::read(&png).map(|pixels| pixels.is_all_masked())).await
    }
}

impl Performer<'_> {
    pub(super) async fn capture(&mut self, instruction: &Instruction<'_>) -> Judged {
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
        let look = self.look(instruction, &path, baseline.as_deref(), may_accept).await?;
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

        let message = judgement.message.clone();
        let mut capture =
            Capture { baseline: path, likeness, message, picture: None, expected: None, difference: None };
        if let Err(unsaved) = self.keep_pictures(&mut capture, look.shot.png, baseline).await {
            judgement.note(&format!("Its pictures could not be saved: {}.", unsaved.message));
        }
        judgement.inspected.captures.push(capture);
        Ok(judgement)
    }

    /// Takes pictures until one is like the baseline, two in a row are the same, or the time is over.
    async fn look(
        &self,
        Instruction { command, within, nth, timeout, .. }: &Instruction<'_>,
        path: &ProjectPath,
        baseline: Option<&[u8]>,
        may_accept: bool,
    ) -> Judged<Look> {
        let page = self.page().expect("the step has opened a page");
        let extent = match command.optional("target") {
            Some(label) => Extent::Element(Target {
                within: within.clone(),
                nth: *nth,
                ..Target::from(label.trim()).timeout(*timeout)
            }),
            None if command.text("kind").trim().eq_ignore_ascii_case("page") => Extent::Page,
            None => Extent::Viewport,
        };
        let threshold = command.text("threshold").parse().unwrap_or(Threshold::Pixels(0));
        let (masks, deadline) = (command.list("mask"), Instant::now() + *timeout);
        let finds_secret = |text: &str| self.redactor.finds_secret(text);
        // After a check, the page is in the state that the case has waited for.
        if !self.sessions[&self.user].was_checked {
            page.let_show_answer(*timeout).await?;
        }
        let mut last: Option<Look> = None;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let is_secret = (!self.redactor.is_empty()).then_some(&finds_secret as &(dyn Fn(&str) -> bool + Sync));
            if let Some(shot) = page.capture(&extent, &masks, is_secret, left).await? {
                let difference = match baseline {
                    Some(baseline) => match compared(baseline, &shot.png).await {
                        Err(_) if may_accept => None,
                        compared => {
                            Some(compared.map_err(|it| it.at(|| format!("{path} is not a whole PNG picture")))?)
                        }
                    },
                    None => None,
                };
                let is_like = |it: &Difference| it.sizes.is_none() && threshold.admits(it.differing, it.all);
                let has_lost_masks =
                    masks.is_empty() && difference.as_ref().is_some_and(|it| it.masked[0] > 0 && it.masked[1] == 0);
                let difference = difference.map(|it| match has_lost_masks {
                    true => Difference { differing: it.differing + it.masked[0], ..it },
                    false => it,
                });
                let is_same = difference.as_ref().is_some_and(is_like);
                let is_at_rest = match &last {
                    Some(last) if shot.is_loaded && !is_same => is_like(&compared(&last.shot.png, &shot.png).await?),
                    _ => false,
                };
                let look = Look { shot, difference, is_same, is_at_rest, has_lost_masks };
                if is_same || is_at_rest {
                    return Ok(look);
                }
                last = Some(look);
            }
            if left.is_zero() {
                let message = "The page kept moving under its masks, so no picture of it could be trusted.";
                return last.ok_or_else(|| Judgement::new(Outcome::Inconclusive, message));
            }
            page.let_rest(left).await?;
        }
    }

    async fn keep_pictures(&self, capture: &mut Capture, png: Vec<u8>, baseline: Option<Vec<u8>>) -> Judged<()> {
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
            let [expected, found] = [&baseline, &png].map(|png| Pixels::read(png).map_err(anyhow::Error::msg));
            Ok((save(&png)?, save(&baseline)?, save(&expected?.draw_difference(&found?)?)?))
        };
        (capture.picture, capture.expected, capture.difference) = blocking(saving).await?;
        Ok(())
    }
}

/// Equal bytes need no decoding.
async fn compared(expected: &[u8], found: &[u8]) -> Judged<Difference> {
    if expected == found {
        return Ok(Difference { differing: 0, all: 0, masked: [0; 2], sizes: None });
    }
    let (expected, found) = (expected.to_vec(), found.to_vec());
    blocking(move || Ok::<_, String>(Pixels::read(&expected)?.compare(&Pixels::read(&found)?))).await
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

fn remarks(Look { shot, is_same, is_at_rest, has_lost_masks, .. }: &Look) -> Vec<String> {
    let mut remarks: Vec<String> =
        shot.unfound_masks.iter().map(|mask| format!("The mask “{mask}” fits nothing.")).collect();
    remarks.extend(shot.covers_secret.then(|| "A secret was masked.".to_owned()));
    remarks.extend(has_lost_masks.then(|| "The baseline has a mask that this picture lacks.".to_owned()));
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

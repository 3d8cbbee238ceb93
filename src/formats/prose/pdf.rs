//! The text of a PDF, with where it stands.

use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use flate2::read::ZlibDecoder;
use pdf_extract::content::Content;
use pdf_extract::{Document, MediaBox, Object, OutputDev, OutputError, PlainTextOutput, Transform};

use crate::case::Problem;
use crate::formats::{DEEPEST, LARGEST_UNPACKED, Unread, unpacks_too_far};

/// Text that follows on one line without a wide gap. Lengths are in points, from the page's top left.
#[derive(Debug, Clone, Default)]
pub struct Run {
    pub page: u32,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    pub is_in_margin: bool,
    pub text: String,
}

const MOST_PAGES: usize = 5000;
const MOST_FONTS: usize = 50;
/// The instructions that draw a page or a form. Parsed, they take up to 300 times the memory.
const LARGEST_DRAWING: usize = 4 << 20;

pub fn runs(bytes: &[u8]) -> Result<Vec<Run>, Unread> {
    let mut collector = Collector::default();
    draw(bytes, &mut collector)?;
    let mut runs = collector.runs;
    runs.retain(|run| !run.text.trim().is_empty());
    if runs.is_empty() { Err(unreadable("it has no text, as with a scan")) } else { Ok(runs) }
}

/// All the text of any PDF, within the same limits as one of cases.
pub fn text(bytes: &[u8]) -> Result<String, Unread> {
    let mut text = String::new();
    draw(bytes, &mut PlainTextOutput::new(&mut text))?;
    Ok(text)
}

fn unreadable(why: &str) -> Unread {
    Unread::no_cases(why, "export the cases again, as a PDF with text or as CSV")
}

fn draw(bytes: &[u8], output: &mut dyn OutputDev) -> Result<(), Unread> {
    refuse_bombs(bytes)?;
    // The library panics on much that it does not know.
    let drawn = catch_unwind(AssertUnwindSafe(|| {
        let mut document =
            Document::load_mem(bytes).map_err(|error| unreadable(&format!("it is not a readable PDF ({error})")))?;
        if document.is_encrypted() && document.decrypt("").is_err() {
            return Err(unreadable("it needs a password"));
        }
        refuse_endless_pages(&document)?;
        flatten_forms(&mut document)?;
        spell_out_widths(&mut document);
        pdf_extract::output_doc(&document, output).map_err(|error| unreadable(&error.to_string()))
    }));
    drawn.map_err(|_| unreadable("its text cannot be read"))?
}

/// The library unpacks streams without a limit, so they are measured first.
fn refuse_bombs(bytes: &[u8]) -> Result<(), Problem> {
    let mut left = LARGEST_UNPACKED;
    for at in memchr::memmem::find_iter(bytes, b"stream") {
        let packed = bytes[at + "stream".len()..].trim_ascii_start();
        let twice = ZlibDecoder::new(ZlibDecoder::new(packed));
        for stream in [Box::new(ZlibDecoder::new(packed)) as Box<dyn Read>, Box::new(twice)] {
            let mut stream = stream.take(left);
            // An error only says that this is not such a stream.
            let _ = io::copy(&mut stream, &mut io::sink());
            left = stream.limit();
        }
        if left == 0 {
            return Err(unpacks_too_far());
        }
    }
    Ok(())
}

fn refuse_endless_pages(document: &Document) -> Result<(), Problem> {
    let parent = |id: &_| document.get_dictionary(*id).ok()?.get(b"Parent").ok()?.as_reference().ok();
    let pages = document.get_pages();
    if pages.len() > MOST_PAGES {
        return Err(Problem::new(0, format!("the file has more than {MOST_PAGES} pages"), "split it"));
    }
    pages.values().try_for_each(|page| refuse_large_drawing(&document.get_page_content(*page).unwrap_or_default()))?;
    match pages.into_values().any(|page| std::iter::successors(Some(page), parent).nth(DEEPEST).is_some()) {
        true => Err(Problem::new(0, format!("its pages nest more than {DEEPEST} deep"), "export it again")),
        false => Ok(()),
    }
}

fn refuse_large_drawing(drawing: &[u8]) -> Result<(), Problem> {
    if drawing.len() <= LARGEST_DRAWING {
        return Ok(());
    }
    let fault = format!("a page has more than {} MiB of text and lines", LARGEST_DRAWING >> 20);
    Err(Problem::new(0, fault, "export it without its drawings, or with them as pictures"))
}

/// A form that draws itself would overflow the stack, so a form may draw no other.
fn flatten_forms(document: &mut Document) -> Result<(), Problem> {
    for object in document.objects.values_mut() {
        let Object::Stream(stream) = object else { continue };
        match stream.dict.get(b"Subtype").and_then(Object::as_name) {
            Ok(b"Image") => stream.set_plain_content(Vec::new()),
            Ok(b"Form") => {
                let drawing = stream.get_plain_content().unwrap_or_default();
                refuse_large_drawing(&drawing)?;
                let flat = Content::decode(&drawing).and_then(|mut content| {
                    content.operations.retain(|operation| operation.operator != "Do");
                    content.encode()
                });
                stream.set_plain_content(flat.unwrap_or_default());
            }
            _ => {}
        }
    }
    Ok(())
}

/// The library misreads a width that a font gives for a range of characters, as most do for their digits.
fn spell_out_widths(document: &mut Document) {
    const MOST_CHARACTERS: usize = 1 << 16;
    let spelled = |mut rest: &[Object]| {
        let (mut widths, mut room) = (Vec::new(), MOST_CHARACTERS);
        while let [first, second, after @ ..] = rest {
            let count =
                second.as_i64().ok().zip(first.as_i64().ok()).map(|(last, first)| last.abs_diff(first) as usize);
            let (listed, next) = match (count, after) {
                (Some(count), [width, next @ ..]) => {
                    (Object::Array(vec![width.clone(); count.saturating_add(1).min(room)]), next)
                }
                _ => (second.clone(), after),
            };
            room = room.saturating_sub(listed.as_array().map_or(0, Vec::len));
            widths.extend([first.clone(), listed]);
            rest = next;
        }
        widths
    };
    let widths_of = |(id, object): (&_, &Object)| {
        let widths = object.as_dict().ok()?.get_deref(b"W", document).ok()?.as_array().ok()?;
        Some((*id, spelled(widths)))
    };
    for (font, widths) in document.objects.iter().filter_map(widths_of).take(MOST_FONTS).collect::<Vec<_>>() {
        document.get_dictionary_mut(font).into_iter().for_each(|font| font.set("W", widths.clone()));
    }
}

#[derive(Default)]
struct Collector {
    runs: Vec<Run>,
    page: u32,
    height: f64,
}

impl OutputDev for Collector {
    fn begin_page(&mut self, page: u32, size: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        (self.page, self.height) = (page, size.ury - size.lly);
        Ok(())
    }

    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        _: f64,
        size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        let size = size * (place.m11 * place.m22 - place.m12 * place.m21).abs().sqrt();
        let (left, baseline) = (place.m31, self.height - place.m32);
        let follows = |run: &&mut Run| {
            run.page == self.page
                && (run.baseline - baseline).abs() < size / 2.0
                && (-size..size / 2.0).contains(&(left - run.right))
        };
        match self.runs.last_mut().filter(follows) {
            Some(run) => {
                if left - run.right > size / 8.0 && !run.text.ends_with(' ') && text != " " {
                    run.text.push(' ');
                }
                run.text += text;
                run.right = left + width * size;
            }
            None => {
                let is_in_margin = !(0.06..0.94).contains(&(baseline / self.height));
                let (page, right, text) = (self.page, left + width * size, text.to_owned());
                self.runs.push(Run { page, left, right, baseline, size, is_in_margin, text });
            }
        }
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}

//! Captures, and comparing them with baselines.

use casebook::browser::MASK_COLOUR;
use casebook::run::{CaseResult, Likeness, Outcome, Pixels, Settings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::TempProject;
use crate::support::pages::Pages;

/// All that could make two pictures of it differ: a caret, animations, a late image, and a clock under a mask.
const LIVELY: &str = "<style>
  @keyframes turn { to { rotate: 1turn } } @keyframes enter { from { opacity: 0; translate: 90px } }
  .spinner { width: 30px; height: 30px; border: 4px dotted teal; animation: turn .7s infinite }
  h1 { animation: enter 3s } button { border-radius: 9px; box-shadow: 0 2px 6px grey }
</style><h1>Devices</h1><div class=spinner></div><input autofocus value=Kitchen><p>Total: 8 devices</p><button>Save</button>
<p>Updated <span id=clock></span></p><img width=40 height=40>
<script>
  setInterval(() => clock.textContent = 'x'.repeat(performance.now() % 7) + performance.now(), 400);
  fetch('/?delay=80').then(() => document.images[0].src =
    `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><circle r='30' fill='red'/></svg>`);
</script>";

struct Captures {
    pages: Pages,
    project: TempProject,
}

impl Captures {
    fn of(pages: &[(&str, &str)]) -> Self {
        Self { pages: Pages::serve(pages), project: TempProject::with(&[]) }
    }

    /// Each text is a case's steps.
    fn run(&self, cases: &[&str], accepts_baselines: bool) -> Vec<CaseResult> {
        let files: Vec<String> = (0..cases.len()).map(|at| format!("{at}.yaml")).collect();
        let credentials = "credentials: {password: hunter2-hunter2}";
        files
            .iter()
            .zip(cases)
            .for_each(|(file, steps)| self.project.write(file, format!("{credentials}\nsteps: [{steps}]")));
        let settings =
            Settings { accepts_baselines, evidence_dir: Some(self.project.dir().join("_out")), ..Settings::default() };
        self.pages.run_project(&self.project, &files.iter().map(String::as_str).collect::<Vec<_>>(), settings)
    }

    #[track_caller]
    fn accept(&self, cases: &[&str]) {
        self.run(cases, true).iter().for_each(|case| assert!(case.message.contains("Accepted as"), "{case:#?}"));
    }

    #[track_caller]
    fn expect(&self, cases: &[(&str, Outcome, &str)]) -> Vec<CaseResult> {
        let results = self.run(&cases.iter().map(|(steps, ..)| *steps).collect::<Vec<_>>(), false);
        for (result, (steps, verdict, words)) in results.iter().zip(cases) {
            assert!(result.verdict == *verdict && result.message.contains(words), "{steps}: {result:#?}");
        }
        results
    }

    fn baseline(&self, name: &str) -> (u32, u32, Vec<[u8; 3]>) {
        self.picture(&format!("_baselines/{name}.png"))
    }

    /// Its width, its height and its pixels.
    fn picture(&self, file: &str) -> (u32, u32, Vec<[u8; 3]>) {
        let png = std::fs::read(self.project.dir().join(file)).unwrap();
        let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        (frame.width, frame.height, bytes.as_chunks().0.to_vec())
    }
}

#[test]
fn an_unchanged_page_is_the_same_fifty_times_and_a_word_a_shift_and_a_taller_page_are_caught() {
    let captures = Captures::of(&[
        ("/", LIVELY),
        ("/word", &LIVELY.replace("8 devices", "3 devices")),
        ("/shifted", &LIVELY.replace("<button", "<button style='margin-left: 1px'")),
        ("/taller", &format!("{LIVELY}<div style='height: 700px'></div>")),
    ]);
    let at =
        |path: &str, more: &str| format!("open: {path}, {{capture: devices, kind: page, mask: [css=#clock]{more}}}");
    let unchanged = at("/", "");
    captures.expect(&[(&unchanged, Outcome::Inconclusive, "There is no baseline _baselines/devices.png yet")]);
    captures.accept(&[&unchanged]);
    let same = captures.expect(&[(unchanged.as_str(), Outcome::Passed, ""); 50]);
    assert!(same.iter().all(|case| case.steps[1].captures[0].likeness == Likeness::Same));

    let changed = captures.expect(&[
        (&at("/word", ""), Outcome::Failed, "pixels differ from the baseline"),
        (&at("/shifted", ""), Outcome::Failed, "pixels differ from the baseline"),
        (&at("/taller", ", threshold: 90%"), Outcome::Failed, "and its baseline 1280 × 720"),
        (&at("/word", ", threshold: 200px"), Outcome::Passed, ""),
        (&at("/shifted", ", threshold: 0.001%"), Outcome::Failed, ""),
        (&at("/", ", variation: dark"), Outcome::Inconclusive, "_baselines/devices@dark.png"),
    ]);
    let pictures = changed[0].steps[1].captures[0].pictures();
    assert_eq!(pictures.iter().filter(|(_, name)| captures.project.dir().join("_out").join(name).exists()).count(), 3);
}

#[test]
fn an_element_is_captured_by_its_label_in_a_frame_or_below_the_fold_and_on_any_step() {
    let page = "<style>body { margin: 0 } section { width: 300px; height: 100px } h2 { margin: 0 }</style>
        <button onclick='say(`Saved`)'>Save</button><iframe src=OTHER_SITE/frame></iframe><div style='height: 900px'></div>
        <section><h2>Orders</h2>None</section><section style='height: 60px'>None</section>
        <div aria-label=Chart style='width: 50px; height: 900px; background: blue'></div>";
    let frame = "<div id=box style='margin: 20px; width: 30px; height: 40px; background: lime'></div>";
    let captures = Captures::of(&[("/", page), ("/frame", frame)]);
    let cases = [
        "{capture: parts/orders, target: Orders}",
        "{type: capture, name: chart, kind: element, target: Chart}",
        "{capture: box, target: css=#box}",
        "{click: Save, expected: '\"Saved\" is shown', capture: {name: saved, kind: page}}",
        "{action: Click \"Save\", capture: said, kind: page}",
        "{capture: region, in: None, nth: 2}",
    ];
    captures.accept(&cases);
    captures.expect(&cases.map(|steps| (steps, Outcome::Passed, "")));
    assert!(matches!(captures.baseline("parts/orders"), (300, 100, _)));
    assert!(matches!(captures.baseline("region"), (300, 60, _)));
    assert!(captures.baseline("chart") == (50, 900, vec![[0, 0, 255]; 50 * 900]));
    assert!(captures.baseline("box") == (30, 40, vec![[0, 255, 0]; 30 * 40]));
    assert!(captures.baseline("saved") == captures.baseline("said"));
    captures.project.write("_baselines/box.png", "version https://git-lfs.github.com/spec/v1");
    captures.expect(&[
        ("{capture: saved, kind: page}", Outcome::Failed, "and its baseline"),
        ("{capture: box, target: Basket, timeout: 300ms}", Outcome::Failed, "No visible element is called “Basket”"),
        ("{capture: region, in: None, timeout: 300ms}", Outcome::Failed, "“None” has 2 equally good matches"),
        ("{capture: region, in: Basket, timeout: 300ms}", Outcome::Failed, "Nothing visible holds “Basket”"),
        (cases[2], Outcome::Blocked, "_baselines/box.png is not a whole PNG picture"),
    ]);
}

#[test]
fn a_secret_is_masked_wherever_it_shows_even_above_a_dialog() {
    let red = "<style>body, input, dialog { color: red } dialog::backdrop { background: none }</style>";
    let page = format!(
        "{red}<p>Key: hunter2-<b>hunter2</b></p><input value=hunter2-hunter2><iframe src=OTHER_SITE/frame></iframe>
         <p style='color: blue'>Public</p><dialog id=modal style='border: 0'>hunter2-hunter2</dialog><script>modal.showModal()</script>"
    );
    let captures = Captures::of(&[("/", &page), ("/frame", &format!("{red}hunter2-hunter2"))]);
    captures.accept(&["capture: keys"]);
    let (.., pixels) = captures.baseline("keys");
    assert!(pixels.contains(&MASK_COLOUR) && pixels.iter().any(|[red, _, blue]| *blue > 200 && *red < 50));
    assert!(!pixels.iter().any(is_red), "some red text shows");
}

#[test]
fn a_secret_that_the_baseline_lacks_is_masked_even_with_no_time_for_a_second_picture() {
    let secret = "<p style='color: red'>hunter2-hunter2</p>";
    let captures =
        Captures::of(&[("/", "<h1>Keys</h1>"), ("/same", &format!("<h1>Keys</h1>{secret}")), ("/other", secret)]);
    captures.accept(&["capture: keys"]);
    let results = captures.expect(&[
        ("open: /same, capture: keys", Outcome::Passed, ""),
        ("open: /other, capture: keys", Outcome::Failed, "A secret was masked."),
        ("open: /other, {capture: keys, timeout: 10ms}", Outcome::Failed, "A secret was masked."),
    ]);
    for case in &results[1..] {
        let picture = case.steps[1].captures[0].picture.as_ref().unwrap();
        let (.., pixels) = captures.picture(&format!("_out/{picture}"));
        assert!(pixels.contains(&MASK_COLOUR) && !pixels.iter().any(is_red), "{case:#?}");
    }
}

/// A page, the steps that capture it as `NAME`, and more steps. Its `TOTAL` is 10 in the baseline, and then 99.
fn catches_the_change(pages: &[(&str, &str, &str)]) -> Captures {
    let versions = |(name, page, _): &(&str, &str, &str)| {
        [10, 99].map(|total| (format!("/{name}{total}"), page.replace("TOTAL", &format!("Total {total}"))))
    };
    let served: Vec<_> = pages.iter().flat_map(versions).collect();
    let captures = Captures::of(&served.iter().map(|(path, page)| (&**path, &**page)).collect::<Vec<_>>());
    let at = |total| {
        let case =
            |(name, _, steps): &(&str, &str, &str)| format!("open: /{name}{total}, {}", steps.replace("NAME", name));
        pages.iter().map(case).collect::<Vec<_>>()
    };
    let (same, changed) = (at(10), at(99));
    captures.accept(&same.iter().map(String::as_str).collect::<Vec<_>>());
    let same = same.iter().map(|steps| (steps.as_str(), Outcome::Passed, ""));
    let changed = changed.iter().map(|steps| (steps.as_str(), Outcome::Failed, "pixels differ"));
    captures.expect(&same.chain(changed).collect::<Vec<_>>());
    captures
}

#[test]
fn a_whole_page_holds_what_a_person_would_scroll_to() {
    let (far, whole) = ("<div style='height: 2000px'></div>", "{capture: NAME, kind: page}");
    let shell = |style: &str| {
        format!(
            "<style>body {{ margin: 0 }}</style><div style='display: flex; flex-direction: column; {style}'><header>App</header>
             <main style='flex: 1; overflow: auto'><button onclick='say(this.parentNode.scrollTop)'>Top</button>{far}TOTAL</main></div>"
        )
    };
    let captures = catches_the_change(&[
        ("shell", &shell("height: 100vh; overflow: hidden"), whole),
        ("pinned", &shell("position: fixed; inset: 0"), whole),
        ("body", &format!("<style>html, body {{ height: 100%; overflow-x: hidden }}</style>{far}TOTAL"), whole),
        ("skipped", &format!("{far}{far}<section style='content-visibility: auto'>TOTAL</section>"), whole),
        (
            "faded",
            &format!(
                "{far}<p id=late style='opacity: 0; transition: 1s'>TOTAL</p><script>
                 new IntersectionObserver(([it]) => late.style.opacity = Number(it.isIntersecting)).observe(late)</script>"
            ),
            whole,
        ),
    ]);
    assert!(matches!(captures.baseline("shell"), (1280, 2020..2100, _)));
}

#[test]
fn an_element_is_captured_whole_and_from_under_bars() {
    let (far, element) = ("<div style='height: 1500px'></div>", "{capture: NAME, target: css=#it}");
    let bar = "height: 90px; width: 100%; background: grey";
    let row = "<html dir=rtl><div style='width: 2000px; display: flex; justify-content: space-between'>";
    catches_the_change(&[
        (
            "header",
            &format!(
                "<div style='position: sticky; top: 0; {bar}'></div>{far}<p id=it>TOTAL</p>{far}<button>Save</button>"
            ),
            &format!("click: Save, {element}"),
        ),
        (
            "footer",
            &format!("{far}<p id=it>TOTAL</p>{far}<div style='position: fixed; bottom: 0; {bar}'></div>"),
            element,
        ),
        (
            "tall",
            &format!("<main style='height: 300px; overflow: auto'><div id=it>{far}TOTAL</div></main>{far}"),
            element,
        ),
        (
            "wide",
            "<div style='width: 600px; overflow: auto'><p id=it style='width: 1100px; text-align: end'>TOTAL</div>",
            element,
        ),
        (
            "dialog",
            &format!("<dialog id=modal><div id=it>TOTAL{far}</div></dialog><script>modal.showModal()</script>"),
            element,
        ),
        (
            "loose",
            &format!(
                "<main style='position: relative; height: 300px; overflow: auto'><div id=it style='position: absolute'>{far}TOTAL"
            ),
            element,
        ),
        (
            "drawer",
            "<aside style='position: fixed; right: 0; width: 400px; overflow: auto'><p id=it style='width: 1800px'>TOTAL</aside>",
            element,
        ),
        (
            "side",
            &format!(
                "<aside id=it style='position: fixed; bottom: 0'>TOTAL</aside><nav style='position: fixed; bottom: 0; {bar}'><p role=menu>Home"
            ),
            element,
        ),
        ("start", &format!("{row}<b id=it>TOTAL</b><b>End</b></div>"), element),
        ("end", &format!("{row}<b>Start</b><b id=it>TOTAL</b></div>"), element),
        (
            "clock",
            &format!(
                "<input placeholder=Name><p id=now style='position: sticky; top: 0'>12:00</p><div id=it>{far}TOTAL</div><button>Save</button>"
            ),
            "{fill: Name, value: Ann}, click: Save, {capture: NAME, target: css=#it, mask: css=#now}",
        ),
    ]);
}

#[test]
fn a_capture_hides_no_dialog_or_message_and_leaves_the_page_as_it_was() {
    let toast = "<style>@keyframes go { 80% { opacity: 1 } to { opacity: 0 } }</style>
        <p style='animation: go 60s' onanimationend='this.remove()'>TOTAL</p>";
    let countdown = "<style>@keyframes go { from { width: 90px } to { width: 0 } } p::after { content: ''; display: block; animation: go 60s }</style>
        <p onanimationend='this.remove()'>TOTAL</p>";
    let splash = "<style>@keyframes go { to { opacity: 0 } }</style>TOTAL
        <div style='position: fixed; inset: 0; background: white; animation: go .5s 60s forwards'>Loading</div>";
    let panes = "<div style='display: flex; height: 90vh'><nav id=side style='overflow: auto'><p style='height: 1500px'>Home</nav>
        <main style='overflow: auto'><button onclick='this.append(` At ${side.scrollTop}`)'>Where</button><p style='height: 2000px'>TOTAL</main></div>
        <script>side.scrollTop = 300</script>";
    let wary = "<p id=menu>TOTAL</p><div style='height: 2000px'></div>
        <script>setTimeout(() => onresize = matchMedia('(max-width: 600px)').onchange = () => menu.remove(), 200)</script>";
    catches_the_change(&[
        ("toast", toast, "capture: NAME, wait: 100ms, expect_text: Total"),
        ("countdown", countdown, "capture: NAME, wait: 100ms, expect_text: Total"),
        ("splash", splash, "capture: NAME"),
        ("panes", panes, "{capture: NAME, kind: page}, click: Where, expect_text: At 300"),
        ("menu", wary, "wait: 300ms, {capture: NAME, kind: page}, wait: 100ms, expect_text: Total"),
        (
            "above",
            "<div id=chart style='height: 600px'></div><dialog id=modal>TOTAL</dialog><script>modal.showModal()</script>",
            "{capture: NAME, mask: css=#chart}",
        ),
    ]);
}

#[test]
fn what_a_picture_cannot_hold_is_a_warning() {
    let captures = Captures::of(&[
        ("/", "<div style='height: 1500px'></div><iframe title=Map src=OTHER_SITE/frame></iframe>"),
        ("/frame", "<div id=tall style='height: 400px; background: lime'></div>"),
    ]);
    let cases = [
        ("{capture: page, kind: page}", Outcome::Warning, "lacks a frame of another site"),
        ("{capture: masked, kind: page, mask: css=iframe}", Outcome::Passed, ""),
        ("{capture: tall, target: css=#tall}", Outcome::Warning, "its frame or box cuts off"),
    ];
    captures.accept(&cases.map(|(steps, ..)| steps));
    captures.expect(&cases);
    assert!(captures.baseline("tall").2.iter().all(|pixel| *pixel == [0, 255, 0]));
}

#[test]
fn a_secret_is_masked_however_it_is_drawn() {
    let pages = [
        ("/left", "<html dir=rtl><div style='width: 2000px; text-align: left'>hunter2-hunter2</div>"),
        ("/tip", "<style>p::after { content: attr(data-tip) }</style><p data-tip=hunter2-hunter2></p>"),
        ("/capitals", "<p style='text-transform: capitalize'>hunter2-hunter2</p>"),
        ("/alt", "<img src=/none.css alt=hunter2-hunter2 width=300 height=40>"),
    ];
    let pages = pages.map(|(path, page)| (path, format!("{page}<style>body {{ color: red }}</style>")));
    let captures = Captures::of(&pages.each_ref().map(|(path, page)| (*path, page.as_str())));
    for (path, _) in &pages {
        captures.accept(&[&format!("open: {path}, {{capture: {}, kind: page}}", &path[1..])]);
        let (.., pixels) = captures.baseline(&path[1..]);
        assert!(pixels.contains(&MASK_COLOUR) && !pixels.iter().any(is_red), "{path}");
    }
}

#[test]
fn a_secret_stays_masked_in_a_popover_whose_bar_is_cleared() {
    let page = "<header style='position: fixed; top: 0; width: 100%; height: 60px'><button popovertarget=key>Account</button>
        <div popover id=key style='position: absolute; color: red; border: 0'>hunter2-hunter2</div></header><main style='height: 600px'>Hi</main>";
    let captures = Captures::of(&[("/", page)]);
    captures.accept(&["click: Account, {capture: main, target: css=main}"]);
    let (.., pixels) = captures.baseline("main");
    assert!(pixels.contains(&MASK_COLOUR) && !pixels.iter().any(is_red));
}

#[test]
fn the_browsers_complaint_about_a_field_quotes_no_secret() {
    let captures = Captures::of(&[("/", "<form><input type=email placeholder=Mail><button>Send</button></form>")]);
    let typing =
        |text: &str, name: &str| format!("{{fill: Mail, value: '{text}'}}, click: Send, wait: 500ms, capture: {name}");
    captures.accept(&[&typing("${credentials.password}", "secret"), &typing("hunter3-hunter3", "plain")]);
    let dark = |name| captures.baseline(name).2.iter().skip(1280 * 35).filter(|[red, ..]| *red < 100).count();
    assert!(dark("secret") * 10 < dark("plain"), "{} {}", dark("secret"), dark("plain"));
}

#[test]
fn polling_does_not_reload_a_page_into_its_baseline() {
    let captures = Captures::of(&[("/", "<button onclick=\"say('Refused')\">Pay</button>")]);
    captures.accept(&["capture: calm"]);
    captures.expect(&[("click: Pay, {capture: calm, poll: 30ms}", Outcome::Failed, "0 reloads")]);
}

fn is_red([red, _, blue]: &[u8; 3]) -> bool {
    *red > 200 && *blue < 100
}

#[test]
fn a_mask_neither_outlives_its_removal_nor_passes_a_picture_that_it_covers_whole() {
    let captures = Captures::of(&[
        ("/", "<h1>Cart</h1><p id=total>Total: 8</p>"),
        ("/narrow", "<h1>Cart</h1><p id=total style='width: 200px'>Total: 9</p>"),
    ]);
    captures.accept(&["{capture: cart, mask: [Cart, css=#total]}", "{capture: inner, mask: [css=body, css=#total]}"]);
    captures.expect(&[
        ("capture: cart", Outcome::Failed, "The baseline has the mask “Cart”, which this step lacks"),
        ("{capture: cart, mask: Cart}", Outcome::Failed, "has the mask “css=#total”"),
        ("{capture: inner, mask: css=#total}", Outcome::Failed, "has the mask “css=body”"),
        ("{capture: cart, mask: [css=p, css=h1]}", Outcome::Passed, ""),
        ("open: /narrow, {capture: cart, mask: [css=#total, Cart]}", Outcome::Passed, ""),
    ]);

    captures.accept(&["{capture: total, target: css=#total}"]);
    let covered = |name: &str| format!("{{capture: {name}, target: css=#total, mask: css=#total}}");
    for case in captures.run(&[&covered("total"), &covered("new")], true) {
        assert!(case.verdict == Outcome::Inconclusive && case.message.contains("whole picture is masked"), "{case:#?}");
    }
    assert!(!captures.project.dir().join("_baselines/new.png").exists());
}

#[test]
fn a_page_that_never_rests_is_not_accepted_and_a_run_accepts_a_baseline_once() {
    let ticking = "<p id=tick></p><script>setInterval(() => tick.textContent = performance.now(), 10)</script>";
    let captures = Captures::of(&[("/", ticking), ("/a", "One"), ("/b", "Two")]);
    let restless = "{capture: tick, mask: Clock, timeout: 1s}";
    let results = captures.run(&[restless, "open: /a, capture: twice, open: /b, capture: twice"], true);
    assert_eq!([results[0].verdict, results[1].verdict], [Outcome::Inconclusive, Outcome::Failed]);
    assert!(
        results[0].message.ends_with("“Clock” fits nothing. The page kept changing: mask what moves."),
        "{results:#?}"
    );
    assert!(!captures.project.dir().join("_baselines/tick.png").exists());
}

#[test]
fn the_command_accepts_baselines_only_when_told_and_refuses_a_bad_capture() {
    let project = TempProject::with(&[
        ("casebook.yaml", "environments: {demo: {site: _site}}"),
        ("_site/index.html", "<h1>Hello</h1>"),
        ("a.yaml", "steps: [capture: home]"),
    ]);
    let run = |more: &[&str]| project.casebook(&[&["run", "--report", "_report", "a.yaml"], more].concat()).code;
    assert_eq!([run(&[]), run(&["--accept-baselines"]), run(&[])], [3, 0, 0]);
    project.write("_site/index.html", "<h1>Hallo</h1>");
    assert_eq!(run(&[]), 1);
    assert!(project.read("_report/index.html").contains("alt=\"Difference: home\""));

    for (step, fault) in [
        ("capture: ../up", "cannot be part of a baseline's file name"),
        ("{capture: a, variation: b/c}", "cannot be part of a baseline's file name"),
        ("{capture: a, kind: element}", "needs `target`"),
        ("{capture: a, kind: page, target: Save}", "only an element has a `target`"),
        ("{capture: a, kind: page, in: Cart}", "would ignore `in`"),
        ("{click: Save, capture: {name: a, nth: 2}}", "would ignore `nth`"),
        ("{capture: a, threshold: 100%}", "`threshold` cannot be `100%`"),
        ("{capture: a, masks: [Clock]}", "write `mask`"),
        ("{click: Save, capture: {name: a, treshold: 1}}", "write `threshold`"),
        ("{click: Save, capture: {kind: page}}", "this capture has no name"),
    ] {
        project.write("a.yaml", format!("steps: [{step}]"));
        let checked = project.casebook(&["check"]);
        assert!(checked.code == 2 && checked.stdout.contains(fault), "{step}: {checked:?}");
    }
}

fn picture(width: usize, pixels: &[[u8; 3]], colour: png::ColorType) -> Pixels {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(colour);
    let samples: Vec<u8> =
        pixels.iter().flat_map(|rgb| rgb.iter().copied().chain([255]).take(colour.samples())).collect();
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    Pixels::read(&png).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 64, ..Default::default() })]

    #[test]
    fn exactly_the_changed_pixels_outside_masks_differ(
        pixels in prop::collection::vec((any::<[u8; 3]>(), 0..4_u8), 24),
        width in prop::sample::select(vec![1, 4, 6]),
    ) {
        let edited = |&([red, green, blue], edit): &([u8; 3], u8)| {
            [[red, green, blue], [red, green ^ 1, blue], [red, green, blue ^ 16], MASK_COLOUR][usize::from(edit)]
        };
        let before = picture(width, &pixels.iter().map(|(rgb, _)| *rgb).collect::<Vec<_>>(), png::ColorType::Rgba);
        let after: Vec<_> = pixels.iter().map(edited).collect();
        let changed = pixels.iter().filter(|(_, edit)| *edit == 2).count() as u64;
        let same_size = picture(width, &after, png::ColorType::Rgb);
        prop_assert_eq!([before.compare(&same_size).differing, same_size.compare(&before).differing], [changed; 2]);
        let taller = picture(width, &[after, vec![MASK_COLOUR; width]].concat(), png::ColorType::Rgb);
        prop_assert!(before.compare(&taller).sizes.is_some());
        prop_assert!(Pixels::read(&before.draw_difference(&taller).unwrap()).unwrap().compare(&taller).sizes.is_none());
    }
}

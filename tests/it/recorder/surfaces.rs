//! Clicks whose place matters: on sliders and on backdrops.

use serde_json::Value;

use super::desk::{Desk, pointer, rows};

#[tokio::test]
async fn a_drawn_slider_is_recorded_by_its_keys_and_not_by_the_pointer() {
    let page = rows(&[
        "<div><div class=rail style=height:30px></div>
         <input type=range aria-label=Volume style=position:absolute;clip:rect(0,0,0,0) oninput=\"say('At ' + value)\"></div>",
        "<div role=slider tabindex=0 aria-label=Wide></div>",
        "<div role=slider tabindex=0 aria-label=Thumb style=width:30px></div>",
        "<button>Next</button>",
    ]);
    let desk = Desk::at(&[("/", &page)]).await;
    desk.keys("Tab ArrowRight").await;
    desk.expect("At 51").await;
    for row in [0, 1] {
        desk.click(row).await;
        desk.notice("slider").await;
        desk.click(3).await;
    }
    desk.send([("down", 0), ("move", 1), ("up", 1)].map(|(kind, column)| pointer(kind, (2, column), Value::Null)))
        .await;
    desk.notice("slider").await;
    desk.click(2).await;
    desk.comes_to("press: Tab, press: ArrowRight, expect_text: At 51, click: Next, click: Next, click: Thumb").await;
}

#[tokio::test]
async fn a_backdrop_that_closes_its_dialog_becomes_escape() {
    let page = rows(&[
        "<button onclick='modal.hidden = false'>Remove</button>",
        "<button onclick='modal.hidden = false; modal.onclick = null'>Insist</button>",
    ]) + "<div id=modal hidden style=position:fixed;inset:0;background:#0008 onclick='hidden = true'>
        <div style='margin:99px 400px;background:white'><h5>Remove user?</h5><button>Yes</button></div></div>
        <script>onkeydown = () => modal.hidden = true</script>";
    let desk = Desk::at(&[("/", &page)]).await;
    for row in [0, 9, 1, 9] {
        desk.click(row).await;
    }
    desk.notice("between the controls").await;
    desk.comes_to("click: Remove, hover: Remove user?, press: Escape, click: Insist").await;
}

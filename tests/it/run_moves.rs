//! The right button, dragging, scrolling, and the window's size.

use crate::support::pages::Batch;

#[test]
fn things_are_dragged_by_the_pointer_and_by_the_browser() {
    Batch::default()
        .on("<section><h2>Open</h2><ul><li id=task draggable=true ondragstart=\"event.dataTransfer.setData('text', id)\">Task</ul></section>
            <section><h2>Locked</h2><ul style=height:40px></ul></section><div style=height:1500px></div>
            <section><h2>Done</h2><ul style=height:40px ondragover='return false' ondrop=\"this.append(window[event.dataTransfer.getData('text')])\"></ul></section>")
        .passes("{drag: Task, to: Done}, {expect_text: Task, in: Done}, click: Task")
        .fails("{drag: Task, to: Locked}", "stayed where it was")
        .fails("{drag: Task, to: Dome}", "Nearest:  “Done”")
        .on("<p id=knob style='position:absolute;user-select:none'>Knob<p style=margin-left:400px>Goal<p>Rock<script>
            knob.onpointerdown = () => onpointermove = event => event.buttons && (knob.style.left = event.x + 'px');
            onpointerup = event => { if (onpointermove) say(event.x > 400 ? 'Arrived' : 'Short'); onpointermove = null }</script>")
        .passes("{drag: Knob, to: Goal}, expect_text: Arrived")
        .fails("{drag: Rock, to: Goal}", "stayed where it was")
        .on("<p id=note></p><div id=shelf><p draggable=true>Tea</div><section aria-label=Cart style=height:60px ondragover='return false' ondrop=\"this.append('Tea ×1')\"></section>
            <section aria-label=Vault style=height:60px ondragover='return false' ondrop=\"note.innerText = 'Not allowed'; shelf.innerHTML += ''\"></section>")
        .passes("{drag: Tea, to: Cart}")
        .fails("{drag: Tea, to: Vault}", "stayed where it was")
        .on("<p oncontextmenu=\"say('Menu'); return false\" onclick=\"say('Left')\">Row</p><button disabled>Off</button>")
        .passes("right_click: Row, expect_text: Menu, expect_no_text: Left")
        .fails("{right_click: Off}", "disabled")
        .run();
}

#[test]
fn pages_and_boxes_are_scrolled_and_the_window_is_resized() {
    Batch::default()
        .on("<p id=where style=position:fixed></p><section><h2>Terms</h2><div style='height:80px;overflow:auto' onscroll=\"say('Read')\">
            <p style=height:900px></div></section><div style=height:4000px></div><script>let more;
            onscroll = () => { where.textContent = scrollY ? 'Below' : 'Above'; if (scrollY > 3000) more ??= say('Page two') ?? 1 }</script>")
        .passes("scroll: bottom, expect_text: Page two, scroll: top, expect_text: Above, {scroll: bottom, in: Terms}, expect_text: Read")
        .passes("scroll: Page two, expect_text: Below")
        .fails("{scroll: Page nine}", "No visible")
        .fails("{scroll: bottom, in: Rules}", "Nothing visible holds")
        .on("<style>@media (width < 500px) { nav { display: none } }</style><nav>Menu</nav><script>(onresize = () => say(`${innerWidth}x${innerHeight}`))()</script>")
        .passes("expect_text: 1280x720, viewport: 1920x1400, expect_text: 1920x1400, reload: true, expect_no_text: 1280x720")
        .fails("viewport: 400x700, {expect_text: Menu}", "not shown")
        .run();
}

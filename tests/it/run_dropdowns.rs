//! Dropdowns that pages draw, each built as its library builds it.

use crate::support::pages::Batch;

/// Angular Material: the options exist only while an overlay, with a backdrop, is attached to the body.
const MATERIAL: &str = r#"<style>mat-select, mat-option { display: block; min-height: 24px; width: 200px }
    .cdk-overlay-container { position: fixed; inset: 0; pointer-events: none }
    .cdk-overlay-container > * { position: absolute; pointer-events: auto } .cdk-overlay-backdrop { inset: 0 }</style>
    <label id=site-label>Site</label><mat-select id=site role=combobox aria-haspopup=listbox aria-expanded=false aria-labelledby=site-label>
    <span class=mat-mdc-select-placeholder>Choose</span></mat-select>
    <label id=tags-label>Tags</label><mat-select id=tags multiple role=combobox aria-expanded=false aria-labelledby=tags-label></mat-select>
    <p>Bergen</p><button onclick="say('Saved')">Save</button><div id=overlay class=cdk-overlay-container></div><script>
    for (const select of [site, tags]) select.onclick = () => {
      const multiple = select.hasAttribute('multiple'), chosen = select.chosen ??= new Set();
      const close = () => { overlay.replaceChildren(); select.ariaExpanded = false };
      select.ariaExpanded = true; select.setAttribute('aria-controls', 'panel');
      overlay.innerHTML = `<div class=cdk-overlay-backdrop></div><div style="top:90px;background:white"><div id=panel role=listbox
        aria-labelledby=${select.id}-label aria-multiselectable=${multiple}>${['Oslo East', 'Oslo', 'Rome', 'Stuck'].map(name => `<mat-option role=option
        aria-selected=${chosen.has(name)} aria-disabled=${name == 'Rome'}><i aria-hidden=true>place</i> <span>${name}</span></mat-option>`).join('')}`;
      overlay.firstChild.onclick = close; onkeydown = event => event.key == 'Escape' && close();
      for (const option of panel.children) option.onclick = () => {
        const name = option.lastChild.textContent;
        if (name == 'Stuck') return close();
        if (!multiple) { chosen.clear(); close() }
        option.ariaSelected = !chosen.delete(name) && !!chosen.add(name); select.textContent = [...chosen].join(', ');
      };
    }</script>"#;

/// react-select: an input that turns transparent, with the choice beside it. Only a search finds most options.
const SEARCHED: &str = r#"<label for=city>City</label><div id=control style="width:200px"><div style="display:grid">
    <div id=shown class=css-placeholder style="grid-area:1/1">Select...</div><div style="grid-area:1/1">
    <input id=city role=combobox aria-expanded=false style="width:2px;border:0;padding:0"></div></div></div><div id=menu></div><script>
    const draw = () => { city.ariaExpanded = true; city.setAttribute('aria-controls', 'list');
      menu.innerHTML = '<div id=list role=listbox>' + ['Oslo', 'Rome', 'Zagreb'].filter(name => name.includes(city.value))
        .slice(0, 2).map(name => `<div role=option>${name}</div>`).join('') };
    control.onmousedown = event => { event.preventDefault(); city.focus(); draw() }; city.oninput = draw;
    menu.onclick = ({target}) => { shown.className = 'css-singleValue'; shown.textContent = target.textContent;
      menu.replaceChildren(); city.value = ''; city.style.opacity = 0; city.ariaExpanded = false }</script>"#;

/// select2 and Chosen: a hidden `select`, a stand-in after it, and here options without roles.
const STAND_IN: &str = r#"<label for=size>Size</label><select id=size hidden><option>Small<option>Large</select>
    <span class=select2 onclick="drop.hidden = false">Small</span><p>Huge</p>
    <ul id=drop hidden onclick="size.value = size.nextElementSibling.textContent = event.target.textContent; hidden = true"><li>Small<li>Large</ul>"#;

/// Draws only the options that are scrolled to.
const VIRTUAL: &str = r#"<div id=box role=listbox aria-label=Port style="height:100px;overflow:auto;position:relative"><div id=all style="height:1200px"></div></div>
    <script>let chosen; (box.onscroll = () => { const first = box.scrollTop / 20 | 0; all.innerHTML = [0, 1, 2, 3, 4, 5].map(at => at + first).filter(at => at < 60)
      .map(at => `<div role=option aria-selected=${chosen == at} onclick="chosen = ${at}; box.onscroll()" style="position:absolute;top:${at * 20}px">Port ${at}</div>`).join('') })()</script>"#;

#[test]
fn an_overlay_is_opened_picked_from_and_read() {
    Batch::default()
        .on(MATERIAL)
        .passes("{expect_value: Site, value: ''}, {select: Site, value: Oslo}, {expect_value: Site, value: Oslo}, {select: Site, value: Oslo}")
        .passes("click: Site, click: Oslo, click: Site, click: Oslo, click: Site, {select: Site, value: Oslo East}, {expect_value: Site, value: Oslo East}")
        .passes("{select: Tags, value: Oslo}, {select: Tags, value: Oslo East, add: true}, {select: Tags, value: Oslo, add: true},
            {expect_value: Tags, value: 'Oslo, Oslo East'}, {select: Tags, value: Oslo East}, {expect_value: Tags, value: Oslo East},
            {select: Tags, value: Oslo}, {expect_value: Tags, value: Oslo}, click: Save, expect_text: Saved")
        .passes("{expect_options: Site, value: [Oslo East, Oslo, Rome, Stuck], excludes: Bergen}, click: Save, expect_text: Saved")
        .fails("{select: Site, value: Bergen}", "no option “Bergen”")
        .fails("{select: Site, value: East}", "Nearest:  “Oslo East”")
        .fails("{select: Site, value: Rome}", "disabled")
        .fails("{select: Site, value: Stuck}", "still shows “”")
        .fails("{select: Site, value: Oslo East}, {expect_value: Site, value: Oslo}", "holds “Oslo East”")
        .fails("{expect_options: Site, includes: [Oslo, Bergen]}", "no option “Bergen”")
        .fails("{expect_options: Site, excludes: [rome]}", "has the option")
        .fails("{expect_options: Site, value: [Oslo, Oslo East, Rome, Stuck]}", "another order")
        .run();
}

#[test]
fn lists_are_searched_scrolled_and_reached_through_their_stand_ins() {
    Batch::default()
        .on(SEARCHED)
        .passes("{expect_value: City, value: ''}, {select: City, value: Zagreb}, {expect_value: City, value: Zagreb}, {select: City, value: Oslo}")
        .fails("{select: City, value: Olso}", "Nearest:  “Oslo”")
        .on(STAND_IN)
        .passes("{select: Size, value: Large}, {expect_value: Size, value: Large}, {expect_options: Size, value: [Small, Large]}")
        .fails("{select: Size, value: Huge}", "no option “Huge”")
        .on(VIRTUAL)
        .passes("{select: Port, value: Port 41}, {expect_value: Port, value: Port 41}, {expect_options: Port, includes: [Port 0, Port 59]}")
        .on("<select aria-label=Days multiple><option selected>Mon<option>Tue<option>Wed</select>
            <div role=listbox aria-label=Roles aria-multiselectable=true><p role=option aria-selected=true>Owner<p role=option onclick='ariaSelected = true'>Guest</div>")
        .passes("{select: Days, value: Tue}, {select: Days, value: Wed, add: true}, {expect_value: Days, value: 'Tue, Wed'}")
        .fails("{select: Roles, value: Guest}", "still holds “Owner”")
        .on("<select aria-label=Plan disabled><option value=''>Choose…<option>Free<option hidden>Old<option>Pro</select>")
        .passes("{expect_options: Plan, value: [Free, Pro]}, {expect_options: Plan, value: [Choose…, Free, Pro], excludes: Old}")
        .fails("{expect_options: Plan, value: [Free]}", "“Choose…”, “Free”, “Pro”")
        .run();
}

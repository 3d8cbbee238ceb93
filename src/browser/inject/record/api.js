// What the driver calls while a person operates the page.

/** In their order. @type {[string, (event: any) => unknown][]} */
const RECORDED_EVENTS = [
  ['pointerdown', onPress],
  [PRESS_EVENTS.join(' '), swallowPick],
  ['mousedown click', replacePopup],
  ['pointermove dragstart', onMove],
  ['pointerup drop dragend', onRelease],
  ['dblclick', onDoubleClick],
  ['keydown', onKeyDown],
  ['keyup', () => (keystroke = null)],
  ['beforeinput', beforeTyping],
  ['input', onInput],
  ['keydown keypress beforeinput input keyup', followStroke],
];

/** @param {Event} event */
function hearPerson(event) {
  if (!event.isTrusted) return;
  for (const [types, hear] of RECORDED_EVENTS)
    if (!event.cancelBubble && types.split(' ').includes(event.type)) hear(event);
}

/** @param {boolean} remote */
function record(remote) {
  isRemote = remote;
  dropGuard();
  const listen = () => {
    for (const type of RECORDED_EVENTS.flatMap(([types]) => types.split(' '))) addEventListener(type, hearPerson, true);
  };
  listen();
  // `document.open()` removes listeners.
  new MutationObserver(listen).observe(document, { childList: true });
}

Object.assign(casebook, {
  record,
  takeOffer,
  unveiledTexts,
  veil,
  /** @param {string} id */
  namesOfFrame(id) {
    const owner = frameOwners.get(id);
    const own = usableLabels([owner?.getAttribute('title'), owner?.ariaLabel]);
    return { own, borrowed: usableLabels(owner ? borrowedNamesOf(owner) : []) };
  },
  /** @param {Element} input */
  offerFiles(input) {
    receiver = input;
    report('offer', { kind: 'file', value: '', options: [] });
  },
  /** @param {string[]} names */
  tellOfferedFiles: (names) => receiver && tellUpload(receiver, names),
});

// The page as it is drawn: one tree through open shadow roots and slots, and ways to wait for it to change.
// The files of this folder share one scope, in an isolated world that the page's own scripts cannot reach.

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const slot = /** @type {Element} */ (node).assignedSlot;
  return slot ?? node.parentElement ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);
}

/** @param {Element} element @returns {Node[]} */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const children = [];
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** The element or its nearest ancestor that passes the test.
 * @param {Element | null} element @param {(element: Element) => unknown} test @returns {Element | null} */
function climb(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @param {Node} outer @param {Node} node @returns {boolean} */
function holds(outer, node) {
  return outer === node || climb(parentOf(node), (element) => element === outer) !== null;
}

/** Sorts nodes in the order in which they are drawn. @param {Node} a @param {Node} b @returns {number} */
function byPosition(a, b) {
  if (a === b) return 0;
  if (a.getRootNode() === b.getRootNode())
    return a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
  const common = climb(parentOf(a), (element) => holds(element, b));
  const branches = common ? childrenOf(common) : [];
  return branches.findIndex((branch) => holds(branch, a)) - branches.findIndex((branch) => holds(branch, b));
}

/** @param {Document | Element | ShadowRoot} root @returns {Element[]} */
function shadowHostsIn(root) {
  const hosts = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node = /** @type {Node | null} */ (root); node; node = walker.nextNode()) {
    if (/** @type {Element} */ (node).shadowRoot) hosts.push(/** @type {Element} */ (node));
  }
  return hosts;
}

/** The open shadow roots below a root, at any depth. @param {Document | Element | ShadowRoot} root @returns {ShadowRoot[]} */
function shadowsBelow(root) {
  const shadows = shadowHostsIn(root).flatMap((host) => host.shadowRoot ?? []);
  if (watching) for (const shadow of shadows) watcher.observe(shadow, EVERY_CHANGE);
  return shadows.flatMap((shadow) => [shadow, ...shadowsBelow(shadow)]);
}

/** @param {string} selector @param {Document | Element | ShadowRoot} root @returns {Element[]} */
function selectAll(selector, root = document) {
  return [root, ...shadowsBelow(root)].flatMap((each) => [...each.querySelectorAll(selector)]);
}

/** @param {number} x @param {number} y @returns {Element | null} */
function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element?.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

const EVERY_CHANGE = { subtree: true, childList: true, attributes: true, characterData: true };
let changeCount = 0;
let watching = false;
let wake = () => {};
const watcher = new MutationObserver(() => {
  changeCount++;
  wake();
});

/** Observing costs the page time, so it is on only while a step waits. @param {boolean} on */
function watchChanges(on) {
  watching = on;
  if (on) watcher.observe(document, EVERY_CHANGE);
  else watcher.disconnect();
}

/** The nodes that were added or changed since the last action in this document. @type {WeakSet<Node> | null} */
let touched = null;
const historian = new MutationObserver((records) => {
  for (const { type, target, addedNodes } of records)
    for (const node of type === 'childList' ? addedNodes : [target]) touched?.add(node);
});

function noteAction() {
  historian.takeRecords();
  if (!touched) historian.observe(document, EVERY_CHANGE);
  touched = new WeakSet();
}

/** Nothing is known of changes within shadow roots. @param {Node} node */
function isUntouched(node) {
  if (!touched || touched.has(node) || node.getRootNode() !== document) return false;
  return !climb(parentOf(node), (each) => touched?.has(each) || each.shadowRoot);
}

/** @param {number} milliseconds @returns {Promise<void>} */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Waits for a change, or briefly for those that no observer sees. A busy page keeps half of its time.
 * @param {number} lookedSince When the last look at the page began. */
async function nextChange(lookedSince) {
  const rest = pause(Math.min(performance.now() - lookedSince, 250));
  await Promise.race([new Promise((resolve) => (wake = () => resolve(null))), pause(50)]);
  await rest;
}

/** A frame that is out of sight is not drawn at all. @returns {Promise<unknown>} */
function nextFrame() {
  return Promise.race([new Promise(requestAnimationFrame), pause(250)]);
}

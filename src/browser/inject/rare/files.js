// Files go in and out of the page as bytes, so the browser may be on another machine.

const FILE_INPUT = 'input[type=file]';

/** The input or the drop zone that gets the files. @type {Element | null} */
let receiver = null;
/** @type {Uint8Array<ArrayBuffer>[][]} */
let staged = [];
/** The input through which a finished download is read. @type {HTMLInputElement | null} */
let downloadReader = null;

/** Pages hide the input itself, so it counts if the box around it shows. Else it is whatever can be clicked.
 * @param {Query} query @param {Scope[] | null} scopes @returns {Match[]} */
function receiversCalled(query, scopes) {
  const { label } = query;
  const isOffered = (/** @type {Element} */ input) =>
    [input, ...labelsOf(input)].some((each) => isVisible(each, true)) || isRendered(parentOf(input) ?? input);
  const inputs = selectAll(FILE_INPUT).filter(isOffered);
  const named = label.startsWith('css=')
    ? selectAll(label.slice(4))
        .filter((element) => inputs.includes(element))
        .map((element) => ({ element, rank: 0, doubt: NO_DOUBT, name: label }))
    : inputs.flatMap((input) => [
        ...matchOf(input, namesOf(input), tidy(label), CONTROL),
        ...matchOf(input, borrowedNamesOf(input), tidy(label), BORROWER),
      ]);
  const matches = best(scopes ? narrowTo(named, scopes) : named, ({ rank }) => rank);
  if (matches[0]?.doubt === NO_DOUBT) return matches;
  return best([...matches, ...matchesOf({ ...query, purpose: 'click' }, scopes)], ({ rank }) => rank).filter(
    (match, at, all) => all.findIndex(({ element }) => element === match.element) === at,
  );
}

/** @param {Query} query */
function findReceiver(query) {
  return reading(query, ({ element }) => {
    receiver = element;
    return isDisabled(element) ? { state: 'hindered', why: 'is disabled' } : { detail: element.matches(FILE_INPUT) };
  });
}

/** @param {number} file @param {number} part @param {string} base64 */
function stageBytes(file, part, base64) {
  if (file === 0 && part === 0) staged = [];
  (staged[file] ??= [])[part] = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

/** @param {{name: string, type: string, size: number}[]} files @returns {string | null} Why they were not taken. */
function handOver(files) {
  const dataTransfer = new DataTransfer();
  files.forEach(({ name, type }, at) => dataTransfer.items.add(new File(staged[at] ?? [], name, { type })));
  staged = [];
  if (files.some(({ size }, at) => dataTransfer.files[at].size !== size)) return 'did not get the whole file';
  const target = receiver;
  if (!target) return 'has left the page';
  if (target instanceof HTMLInputElement && target.matches(FILE_INPUT)) {
    if (files.length > 1 && !target.multiple) return 'takes only one file';
    target.files = dataTransfer.files;
    announceChange(target);
    return null;
  }
  noteAction();
  const isWelcome = (/** @type {string} */ type) =>
    !target.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
  isWelcome('dragenter');
  return isWelcome('dragover') && isWelcome('drop') ? null : 'opens no file chooser and takes no dropped file';
}

/** @param {number} from @param {number} length @returns {Promise<string | null>} In base64; `null` without a file. */
function readDownload(from, length) {
  const file = downloadReader?.files?.[0];
  return new Promise((resolve) => {
    if (!file) return resolve(null);
    const reader = new FileReader();
    reader.onloadend = () => resolve(typeof reader.result === 'string' ? (reader.result.split(',')[1] ?? '') : null);
    reader.readAsDataURL(file.slice(from, from + length));
  });
}

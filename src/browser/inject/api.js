// What the driver calls. Nothing here acts on its own after waiting, so a step that timed out does nothing later.

/** The elements that hold this document's frames, by the browser's id for each. @type {Map<string, Element>} */
const frameOwners = new Map();

/** The visible frames. One that lies in the scope is searched as a whole.
 * @param {Scope[] | null} scopes @param {Match[]} matches @param {string} field The label of a field that is sought. */
function visibleFrames(scopes, matches, field = '') {
  /** @param {Element} owner */
  const namesOfFrame = (owner) => [tidy(owner.getAttribute('title')), tidy(owner.ariaLabel), ...borrowedNamesOf(owner)];
  return [...frameOwners]
    .filter(([, owner]) => owner.isConnected && isVisible(owner))
    .sort(([, a], [, b]) => byPosition(a, b))
    .map(([id, owner]) => ({
      id,
      in_scope: scopes !== null && scopes.some((scope) => isInScope(scope, owner)),
      behind: isBehindDialog(owner),
      named: field !== '' && namesOfFrame(owner).some((name) => (likenessOf(name, field) ?? CONTAINED) <= DECORATED),
      after: matches.filter(({ element }) => byPosition(element, owner) < 0).length,
    }));
}

/** Repeats a look at the page until it succeeds or `wait` has passed.
 * @template Result @param {number} wait @param {() => Result | Promise<Result>} look
 * @param {(result: Result) => boolean} succeeded */
async function lookUntil(wait, look, succeeded) {
  const end = performance.now() + wait;
  for (;;) {
    const start = performance.now();
    const result = await look();
    if (succeeded(result) || performance.now() >= end) return result;
    await nextChange(start);
  }
}

/** @param {string | null} within */
function regionsOf(within) {
  const scopes = within === null ? null : scopesOf(within);
  return { scopes, regions: scopes?.map((scope) => scope.nodes) ?? [[document.documentElement]] };
}

/** @param {Query} query */
function countText({ label, within, nth }) {
  const { scopes, regions } = regionsOf(within);
  const phrase = tidy(label);
  const distinct = regions.filter((nodes, at) => regions.findIndex((other) => other[0] === nodes[0]) === at);
  const first = within === null && nth === null ? firstPlainOccurrence(phrase) : undefined;
  const found = first && !obscurityOf(first) ? [first] : [];
  const obscured = [];
  let missing = nth ?? 1;
  for (const occurrence of found.length ? [] : distinct.flatMap((nodes) => occurrencesOf(nodes, phrase))) {
    // Once enough can be read, the others change no verdict.
    const why = missing > 0 ? obscurityOf(occurrence) : null;
    if (!why) found.push(occurrence);
    if (occurrence.exact && why) obscured.push(why);
    else if (occurrence.exact) missing--;
  }
  const exact = found.filter((occurrence) => occurrence.exact);
  const isUncovered = (/** @type {Element | undefined} */ owner) =>
    owner && !coverOf(owner.getBoundingClientRect(), owner);
  return {
    scoped: regions.length > 0,
    exact: exact.map((occurrence) => occurrence.whole),
    stale: exact.filter(isStale).length,
    loose: found.filter((occurrence) => !occurrence.exact).map((occurrence) => occurrence.text),
    obscured,
    frames: visibleFrames(scopes, []).filter(({ id }) => isUncovered(frameOwners.get(id))),
  };
}

/** True if the text stood there before the last action, which has not touched it since. @param {Occurrence} occurrence */
function isStale({ parts }) {
  return parts.every(({ node }) => isUntouched(node));
}

Object.assign(globalThis, {
  casebook: {
    choose,
    beginTyping,
    dropGuard,
    aimedValue,
    pickOption,
    chooseArea,
    beginCapture,
    listSuspects,
    coverSecrets,
    endCapture,
    nextFrame,
    idle: () => new Promise((resolve) => requestIdleCallback(resolve, { timeout: 1000 })),
    address: () => location.href,
    /** Runs the code of `rare/` in this scope. @param {string} source */
    extend: (source) => void eval(source),
    /** A frame's callbacks run before it is drawn, so the one after it is the proof. */
    drawn: () => nextFrame().then(nextFrame),

    /** @param {Element} owner @param {string} id */
    adopt: (owner, id) => void frameOwners.set(id, owner),

    /** This frame's matches, for a choice among frames. @param {Query} query */
    survey(query) {
      const { scopes, regions } = regionsOf(query.within);
      const matches = matchesOf(query, scopes);
      const frames = visibleFrames(scopes, matches, /fill|value|subject/.test(query.purpose) ? tidy(query.label) : '');
      return { scoped: regions.length > 0, matches: summarise(matches, true), frames };
    },

    /** @param {Query} query @param {number} wait */
    aim(query, wait) {
      aimed = null;
      watchChanges(true);
      return lookUntil(
        wait,
        () => takeAim(query),
        ({ state }) => state === 'ready' || state === 'doubtful',
      );
    },

    /** Turns a point in a frame into one in this document, if the frame is still and uncovered there.
     * @param {string} id @param {Point} point @returns {Promise<Refusal>} */
    async through(id, { x, y }) {
      const owner = frameOwners.get(id);
      if (!(owner instanceof HTMLElement)) return { state: 'missing' };
      if (!(await staysStill(() => owner))) return { state: 'hindered', why: 'keeps moving' };
      const [box, style] = [owner.getBoundingClientRect(), getComputedStyle(owner)];
      const point = {
        x: box.left + ((owner.clientLeft + parseFloat(style.paddingLeft) + x) * box.width) / owner.offsetWidth,
        y: box.top + ((owner.clientTop + parseFloat(style.paddingTop) + y) * box.height) / owner.offsetHeight,
      };
      const hit = elementAt(point.x, point.y);
      if (hit === owner) return { state: 'ready', ...point };
      if (!hit) owner.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
      return { state: 'hindered', why: whyUnreachable(owner, point) };
    },

    /** Ends an action. By its answer, the browser has told of whatever the input started. */
    rest: () => watchChanges(false),

    /** @param {Query} query */
    read(query) {
      const found = locate(query);
      return found.match ? { state: 'ready', ...readingOf(found.match) } : found;
    },

    /** @param {Query} query @param {number} wait */
    async text(query, wait) {
      watchChanges(wait > 0);
      const count = await lookUntil(
        wait,
        () => countText(query),
        ({ exact }) => exact.length >= (query.nth ?? 1),
      );
      watchChanges(false);
      return count;
    },

    isBlank() {
      const root = document.documentElement;
      if (proseOf([root]).pieces.some((piece) => isLegible(piece.node))) return false;
      return !selectAll(`${CONTROLS},img,svg,canvas,video,iframe,embed,object`).some((element) => isVisible(element));
    },

    /** What there is instead, for a failure's message. @param {Query} query @param {boolean} labels */
    inventory({ within, purpose }, labels) {
      const { scopes, regions } = regionsOf(within);
      const controls = labels ? selectAll(CANDIDATES[purpose] ?? CONTROLS).map((element) => ({ element })) : [];
      const visible = (scopes ? narrowTo(controls, scopes) : controls)
        .slice(0, 2000)
        .filter(({ element }) => surfacesOf(element).length);
      const pieces = labels ? [] : regions.flatMap((nodes) => proseOf(nodes).pieces.slice(0, 5000));
      const lines = pieces
        .filter(({ node }) => isLegible(node))
        .map(({ node, text }) => {
          const block = blockAround(node);
          return (block.textContent ?? '').length < 200 && !block.querySelector('div,p,li,tr')
            ? shownText([block])
            : text;
        });
      const names = visible.flatMap(({ element }) => [...namesOf(element), ...borrowedNamesOf(element)].slice(0, 1));
      return { texts: [...new Set([...lines, ...names])], frames: visibleFrames(scopes, []) };
    },

    /** Everything that a picture could show, erring towards too much. */
    exposed() {
      const hosts = shadowHostsIn(document);
      const inputs = [
        ...document.querySelectorAll('input,textarea'),
        ...hosts.flatMap((host) => selectAll('input,textarea', host)),
      ];
      const fields = /** @type {HTMLInputElement[]} */ (inputs);
      const typed = fields
        .filter((field) => field.type !== 'password' && field.checkVisibility())
        .map((field) => field.value);
      const hints = [...fields.map((field) => field.placeholder), ...brokenImages().map((image) => image.alt)];
      // A style sheet can show an attribute, as for a tooltip.
      const tips = selectAll('*')
        .filter((element) => element.getAttributeNames().some((name) => /^(data-|title|aria-label)/.test(name)) && element.checkVisibility())
        .flatMap((element) => [generatedText(element, '::before'), generatedText(element, '::after')]);
      return [
        document.body?.innerText ?? document.documentElement.textContent,
        shownText(hosts),
        ...typed,
        ...hints,
        ...tips,
      ].join('\n');
    },
  },
});

guardInput();

// What page rules ask of a document. Each function answers with what it found, and with the frames to ask next.

/** @template Item @param {Item[]} found @param {Scope[] | null} scopes */
function foundHere(found, scopes = null) {
  return { found, scoped: scopes?.length !== 0, frames: visibleFrames(scopes, []) };
}

/** What must be absent is excused neither by its letter case, nor by a banner that lies over it. @param {Query} query */
function textsShown(query) {
  if (!query.is_any_case) {
    const { exact, scoped, frames } = countText({ ...query, nth: Infinity });
    return { found: exact, scoped, frames };
  }
  const { scopes, regions } = regionsOf(query.within);
  const distinct = regions.filter((nodes, at) => regions.findIndex((other) => other[0] === nodes[0]) === at);
  const drawn = distinct
    .flatMap((nodes) => occurrencesOf(nodes, tidy(query.label)))
    .filter((occurrence) => obscurityOf(occurrence)?.startsWith('is covered') ?? true);
  return foundHere(drawn.map(({ whole }) => whole), scopes);
}

/** @param {Query} query @param {{with_hidden: boolean, attribute: string | null}} wishes */
function elementsCalled(query, { with_hidden, attribute }) {
  const { scopes } = regionsOf(query.within);
  const matches = query.label.startsWith('css=')
    ? selectAll(query.label.slice(4)).filter((element) => with_hidden || surfacesOf(element).length)
    : // A better match outside the region must not hide the one within it.
      [...allCalled(query, null), ...(scopes ? allCalled(query, scopes) : [])]
        .filter(({ doubt }) => doubt === NO_DOUBT)
        .map(({ element }) => element);
  const held = [...new Set(matches)].filter((element) => !scopes || scopes.some((scope) => isInScope(scope, element)));
  const sighting = (/** @type {Element} */ element) => ({
    name: describe(element),
    value: attribute && element.getAttribute(attribute),
  });
  return foundHere(held.map(sighting), scopes);
}

function linksShown() {
  const links = selectAll('a[href]:not([href^="#"],[data-method],[data-turbo-method])');
  // A link in a drawing does not resolve its own address.
  const addressOf = (/** @type {Element} */ link) =>
    link instanceof HTMLAnchorElement ? link.href : URL.parse(link.getAttribute('href') ?? '', link.baseURI)?.href;
  return foundHere(links.map((link) => ({ name: describe(link), value: addressOf(link) })));
}

/** @param {Query} query @param {number} patience */
async function imagesNotShown(query, patience) {
  await fontsAndImagesArrive(patience);
  const found = [];
  for (const image of brokenImages().filter((each) => each.currentSrc || each.src || each.srcset)) {
    // A drawing may have no width of its own.
    const isWhole = image.complete && (await image.decode().then(() => true, () => false));
    if (!isWhole) found.push({ name: image.alt, value: image.currentSrc || image.src, is_awaited: !image.complete });
  }
  return foundHere(found);
}

function originAndAxe() {
  // A sandboxed frame has no origin, but its address has.
  return { origin: origin === 'null' ? location.origin : origin, has_axe: 'runPartial' in (window.axe ?? {}), frames: visibleFrames(null, []) };
}

/** @param {string[]} standards @param {string[]} ignored */
async function violations(standards, ignored) {
  const axe = /** @type {Axe} */ (window.axe);
  const unknown = standards.find((standard) => !axe.getRules([standard]).length);
  if (unknown) throw new Error(`axe-core knows no standard \`${unknown}\`.`);
  const exclude = ignored.filter((each) => each.startsWith('css=')).map((each) => each.slice(4));
  const options = { runOnly: { type: 'tag', values: standards }, resultTypes: ['violations'], iframes: false, preload: false };
  // Text that is fading in has too little contrast.
  stillAnimations();
  const results = await axe.run(exclude.length ? { exclude } : document, options).finally(endPose);
  // A frame is no page of its own, so it needs no title or language.
  const waived = window === top ? ignored : [...ignored, 'document-title', 'html-has-lang', 'bypass'];
  return results.violations
    .filter(({ id }) => !waived.includes(id))
    .map(({ id, help, nodes }) => {
      const places = nodes.slice(0, 5).map(({ target }) => target.flat().join(' '));
      return `${help} (${id}): ${places.join(', ')}${nodes.length > places.length ? ` and ${nodes.length - places.length} more` : ''}`;
    });
}

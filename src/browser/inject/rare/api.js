// What the driver calls for the rarer verbs. This folder joins the scope of the one above when one of them is first used.

/** @param {string[]} lines */
function withFrames(lines) {
  return { lines, frames: visibleFrames(null, []) };
}

/** Finds a query's target, and adds to its reading. @param {Query} query @param {(match: Match) => object} more */
function reading(query, more) {
  const { match, ...refusal } = locate(query);
  return match ? { state: 'ready', ...readingOf(match), ...more(match) } : refusal;
}

/** @type {Partial<Record<Purpose, (query: Query, scopes: Scope[] | null) => Match[]>>} */
const FINDERS = {
  option: ({ label }) => optionsCalled(label),
  upload: receiversCalled,
  zone: zonesCalled,
  subject: subjectsCalled,
};

Object.assign(casebook, {
  /** @param {Query} query @param {Scope[] | null} scopes */
  findForRarePurpose: (query, scopes) => FINDERS[query.purpose]?.(query, scopes) ?? [],

  content: () => withFrames([location.href, shownText([document.documentElement])]),
  /** @param {Query} query */
  wholeText({ within }) {
    const { scopes, regions } = regionsOf(within);
    return { lines: regions.map((nodes) => separateTexts(nodes).join(' ')), frames: visibleFrames(scopes, []) };
  },
  /** @param {number} patience */
  async loaded(patience) {
    await lookUntil(patience, () => document.readyState === 'complete', Boolean);
  },
  /** True if a text holds a phrase as whole words, and false if only in another letter case.
   * @param {string} text @param {string} phrase */
  holdsPhrase(text, phrase) {
    const found = spansOf(tidy(text), tidy(phrase)).map(([start, end]) => tidy(text).slice(start, end));
    return found.length ? found.includes(tidy(phrase)) : null;
  },
  outline: () => withFrames(outlineOfPage()),
  snapshotOfPage,
  markAnswer,
  passwordsHeld: () => withFrames(selectAll('input').filter(takesPassword).map(valueIn).filter(Boolean)),
  focusedText: () => withFrames(selectAll(':focus').map(valueIn).filter(Boolean)),
  title: () => tidy(document.title),
  storage: () => ({
    address: location.href,
    origin: location.origin,
    local: { ...localStorage },
    session: { ...sessionStorage },
  }),

  choiceIn,
  showsOptions,
  withoutEchoes,
  useList,
  viewOfList,
  turnListPage,
  everyOption,
  fateOfPick,
  rivalsOfPick,
  readList,
  isListOpen,
  leaveList,

  scrollToEnd,
  scrollFurther,
  bringIntoView,
  dropPoint,
  textOfZone,
  beginDrag,
  hasDraggedChanged,

  findReceiver,
  /** @param {Element} input */
  receiveIn: (input) => void (receiver = input),
  stageBytes,
  handOver,
  /** The driver puts a download into this input. */
  downloadReader: () => downloadReader,
  newDownloadReader: () => void (downloadReader = Object.assign(document.createElement('input'), { type: 'file' })),
  readDownload,

  textsShown,
  elementsCalled,
  linksShown,
  imagesNotShown,
  originAndAxe,
  violations,

  beginKeys,
  typedAcrossFields,
  /** @param {Query} query Its `detail` is the state that is wanted. */
  readState: (query) => reading(query, (match) => ({ value: stateOf(match, String(query.detail)) })),
  /** @param {Query} query */
  readBeside: (query) => reading(query, valueBeside),
  readEdges,
  surveyTables,
  firstOutOfOrder,
  drawnOrder,
});

// What the driver calls for the rarer verbs. This folder joins the scope of the one above when one of them is first used.

/** @param {string[]} lines */
function withFrames(lines) {
  return { lines, frames: visibleFrames(null, []) };
}

Object.assign(casebook, {
  content: () => withFrames([location.href, shownText([document.documentElement])]),
  outline: () => withFrames(outlineOfPage()),
  storage: () => ({
    address: location.href,
    origin: location.origin,
    local: { ...localStorage },
    session: { ...sessionStorage },
  }),
});

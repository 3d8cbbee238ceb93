// Runs by itself among a page's own scripts, while a model may only look at the page.

/** Drops what the page sends on its open connections, until an event comes. @param {string} release */
function holdMessages(release) {
  for (const { prototype } of [WebSocket, RTCDataChannel]) {
    const { send } = prototype;
    prototype.send = () => {};
    document.addEventListener(release, () => Object.assign(prototype, { send }), { once: true });
  }
}

// Unsaved typing, kept in this browser so that it survives a reload or an expired login.

const PREFIX = `casebook draft ${document.body.dataset.base} ${document.body.dataset.user} `;

/** @param {string} name @returns {string | null} */
export function readDraft(name) {
  return localStorage.getItem(PREFIX + name);
}

/** @param {string} name @param {string | null} inputs `null` drops the draft. */
export function writeDraft(name, inputs) {
  if (inputs === null) localStorage.removeItem(PREFIX + name);
  else localStorage.setItem(PREFIX + name, inputs);
}

export function forgetDrafts() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}

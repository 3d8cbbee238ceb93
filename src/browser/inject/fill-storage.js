// Runs by itself, before the scripts of a page whose login is being restored.

/** @param {{origin: string, local: Record<string, string>, session: Record<string, string>}} stored */
function fillStorage({ origin, local, session }) {
  if (window !== top || location.origin !== origin) return;
  for (const [key, value] of Object.entries(local)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(session)) sessionStorage.setItem(key, value);
}

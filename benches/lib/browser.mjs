import { execFileSync } from 'node:child_process';

/** The program that Casebook and its peers are both given. */
export const browser =
  process.env.CASEBOOK_BROWSER ??
  execFileSync('sh', ['-c', 'command -v chromium-headless-shell || command -v chromium'], { encoding: 'utf8' }).trim();

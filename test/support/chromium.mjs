import { findProgram } from '../../dist/cli/servers/programs.js';

/** The headless shell is first, since it has no window of its own to draw and needs far less processor time. */
const NAMES = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

export function findChromium() {
  return process.env.TEST_CHROMIUM || NAMES.map((name) => findProgram(name)).find(Boolean);
}

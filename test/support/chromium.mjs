import { findProgram } from '../../dist/cli/servers/programs.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export function findChromium() {
  return process.env.TEST_CHROMIUM || NAMES.map((name) => findProgram(name)).find(Boolean);
}

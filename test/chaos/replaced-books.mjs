import fs from 'node:fs';
import { join, sep } from 'node:path';

/** Compacting and archiving drop the order of events, so each file that they replace keeps a second name. See books.mjs. */
export function keepReplacedBooks(folder) {
  const { renameSync } = fs;
  fs.renameSync = (from, to) => {
    if (to.startsWith(folder + sep) && fs.existsSync(to)) {
      fs.mkdirSync(`${to}.replaced`, { recursive: true });
      fs.linkSync(to, join(`${to}.replaced`, String(fs.readdirSync(`${to}.replaced`).length)));
    }
    renameSync(from, to);
  };
}

import fs from 'node:fs';
import { join, sep } from 'node:path';

export const replacedFolderOf = (path) => path.replace(/\.jsonl$/, '.replaced');

/** Compacting and archiving drop the order of events, so each file that they replace keeps a second name. See books.mjs. */
export function keepReplacedBooks(folder) {
  const { renameSync } = fs;
  fs.renameSync = (from, to) => {
    if (to.startsWith(folder + sep) && fs.existsSync(to)) {
      fs.mkdirSync(replacedFolderOf(to), { recursive: true });
      fs.linkSync(to, join(replacedFolderOf(to), String(fs.readdirSync(replacedFolderOf(to)).length)));
    }
    renameSync(from, to);
  };
}

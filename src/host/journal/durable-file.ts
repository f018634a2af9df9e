/** The steps by which a file survives a power cut. */
import fs from 'node:fs';
import { dirname } from 'node:path';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** The file appears whole or not at all. */
export function createDurably(path: string, content: string | Buffer): void {
  fs.writeFileSync(draftOf(path), content, { mode: PRIVATE_FILE, flush: true });
  fs.renameSync(draftOf(path), path);
  syncFolder(dirname(path));
}

export function draftOf(path: string): string {
  return `${path}.draft`;
}

/** A new name is durable only once its folder is. Windows cannot sync a folder; NTFS logs the rename itself. */
export function syncFolder(dir: string): void {
  if (process.platform === 'win32') return;
  const fd = fs.openSync(dir, 'r');
  try {
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

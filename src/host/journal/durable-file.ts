/** The steps by which a file survives a power cut. */
import fs from 'node:fs';
import { dirname } from 'node:path';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** The file appears whole or not at all. */
export function createDurably(path: string, content: string | Buffer): void {
  try {
    fs.writeFileSync(draftOf(path), content, { mode: PRIVATE_FILE, flush: true });
    fs.renameSync(draftOf(path), path);
  } catch (error) {
    // On a full disk, half a draft holds the last of the room.
    fs.rmSync(draftOf(path), { force: true });
    throw error;
  }
  syncFolder(dirname(path));
}

/** A disk that fills up takes part of a write without an error. Writing the rest brings the error out. */
export function writeAt(fd: number, bytes: Buffer, offset: number): void {
  for (let done = 0; done < bytes.length;) {
    const written = fs.writeSync(fd, bytes, done, bytes.length - done, offset + done);
    if (written === 0) throw new Error('The disk took nothing.');
    done += written;
  }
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

import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const PAUSE_MS = 250;
const STALL_MS = 1000;

/**
 * Until `isOver()`, notes when the machine itself took over a second to sync a byte and wake this process.
 * That excuses nothing, but tells whoever reads a late exit whether other work on the machine was to blame.
 */
export async function watchForStalls(folder, isOver) {
  const [file, stalls] = [await open(join(folder, 'stall-probe'), 'w'), []];
  while (!isOver()) {
    const fromMs = Date.now();
    await file.write('x', 0);
    await file.sync();
    await sleep(PAUSE_MS);
    if (Date.now() - fromMs > PAUSE_MS + STALL_MS) stalls.push({ fromMs, toMs: Date.now() });
  }
  await file.close();
  return stalls;
}

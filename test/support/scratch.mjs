import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * A temporary folder that is removed, with every process that has a pid file in it, however its owner ends.
 * No hook runs in a worker that is killed, so the work falls to a janitor process, which waits for our pipe to close.
 */
export function makeScratch() {
  const path = mkdtempSync(join(tmpdir(), 'fillgate-test-'));
  const janitor = spawn(process.execPath, [join(import.meta.dirname, 'janitor.mjs'), path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  const exited = once(janitor, 'exit');
  return {
    path,
    async remove() {
      janitor.stdin.end();
      const [code] = await exited;
      if (code !== 0) throw new Error(`Could not clean up ${path}`);
    },
  };
}

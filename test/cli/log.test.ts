import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { expect, it } from 'vitest';

it.runIf(existsSync('/dev/full'))(
  'neither ends nor holds up a process whose log is on a full disk',
  () => {
    const program = `
    const { createLog } = await import('${new URL('../../dist/platform/log.js', import.meta.url).href}');
    const log = await createLog('info');
    log.info('flushed by the timer');
    setTimeout(() => log.info('flushed at exit'), 300);`;
    const full = openSync('/dev/full', 'w');
    const { status } = spawnSync(process.execPath, ['--input-type=module', '-e', program], {
      stdio: ['ignore', full, 'ignore'],
      timeout: 15_000,
      killSignal: 'SIGKILL',
    });
    closeSync(full);
    expect(status).toBe(0);
  },
  20_000,
);

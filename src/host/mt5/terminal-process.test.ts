import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { tempDir } from '../../../test/host/harness.js';
import { AccountFolder } from './account-folder.js';
import { HostMachine } from './machine.js';
import { listPrograms } from './process-list.js';
import { TIMINGS } from './settings.js';
import { TerminalProcess } from './terminal-process.js';

vi.mock('./process-list.js', () => ({ listPrograms: vi.fn(async () => []), stillRuns: async () => false }));

it('does not forget a launch because an earlier look at the process list was slow', async () => {
  const folder = new AccountFolder(tempDir());
  mkdirSync(folder.copy);
  writeFileSync(folder.exe, '#!/bin/sh\nexec sleep 30\n', { mode: 0o755 });
  const terminal = new TerminalProcess(folder, new HostMachine('linux', undefined), TIMINGS);
  onTestFinished(() => terminal.end());

  vi.mocked(listPrograms).mockImplementationOnce(() => sleep(100, []));
  const slow = terminal.runs();
  expect(await terminal.runs()).toBe(false);
  terminal.launch(false, expect.unreachable);
  await slow;
  expect(await terminal.runs()).toBe(true);
});

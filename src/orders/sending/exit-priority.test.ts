import { expect, it, vi } from 'vitest';
import { TerminalFailure } from '../../protocol/failure.js';
import { ExitPriority } from './exit-priority.js';

function readAfter(...failures) {
  const read = vi.fn().mockResolvedValue('positions');
  for (const code of failures) read.mockRejectedValueOnce(new TerminalFailure(code, code));
  const terminals = { of: () => ({ assertConnected() {} }) };
  return new ExitPriority({ inStages: async () => [] }, terminals, { EXIT_PATIENCE_MS: 10_000 }).read({}, read);
}

it("does not let other callers' reads crowd out an exit's", async () => {
  expect(await readAfter('engine_busy', 'engine_busy')).toBe('positions');
});

it('fails at once when nothing stood in the way', async () => {
  await expect(readAfter('account_not_connected')).rejects.toThrow('account_not_connected');
});

/** What an end-to-end test imports. */
import { afterAll, beforeEach } from 'vitest';
import { startStack } from './stack.mjs';

export { accountClient, apiClient, bodyOf } from './client.mjs';
export { eventually } from './eventually.mjs';
export { startStack };

/**
 * A stack for the tests of one file: `const stack = await useStack()`, at the top of it.
 * It stops after the last test, and a test that fails prints the end of each process's log.
 */
export async function useStack(options?: Parameters<typeof startStack>[0]) {
  const stack = await startStack(options);
  beforeEach(({ onTestFailed }) => {
    onTestFailed(() => console.error(stack.logs(20)));
  });
  afterAll(() => stack.stop());
  return stack;
}

/** The settings that move a process's clock. */
export function shiftedClock(shiftMs: number) {
  return { NODE_OPTIONS: `--import=${new URL('shifted-clock.mjs', import.meta.url).href}`, CLOCK_SHIFT_MS: shiftMs };
}

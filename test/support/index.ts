/** What an end-to-end test imports. */
import { afterAll, beforeEach } from 'vitest';
import { startStack } from './stack.mjs';

export { Clock } from '../../dist/clock/clock.js';
export { accountClient, apiClient, bodyOf } from './client.mjs';
export { eventually } from './eventually.mjs';
export { shiftedClock } from './program.mjs';
export { startStack };

/**
 * A stack for the tests of one file: `const stack = await useStack()`, at the top of it.
 * It stops after the last test, and a test that fails prints the end of each process's log.
 */
export async function useStack(...args: Parameters<typeof startStack>) {
  const stack = await startStack(...args);
  beforeEach(({ onTestFailed }) => {
    onTestFailed(() => console.error(stack.logs(20)));
  });
  afterAll(() => stack.stop());
  return stack;
}

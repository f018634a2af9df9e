/** A stack whose host runs the real MT5 driver and sidecar against the stand-in. */
import { afterAll, beforeEach } from 'vitest';
import { startMt5Stack } from './start-stack.mjs';

/** As `useStack`, with `stack.standIn`, `stack.mt5Account(settings)` and the rest of start-stack.mjs. */
export async function useMt5Stack(options?: Parameters<typeof startMt5Stack>[0]) {
  const stack = await startMt5Stack(options);
  beforeEach(({ onTestFailed }) => {
    onTestFailed(() => console.error(stack.logs(20)));
  });
  afterAll(() => stack.stop());
  return stack;
}

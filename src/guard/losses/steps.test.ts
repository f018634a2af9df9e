import { expect, it } from 'vitest';
import { runInSlices } from './steps.js';

it('lets other work run before the steps are over', async () => {
  function* untilOtherWorkHasRun() {
    let hasRun = false;
    setImmediate(() => (hasRun = true));
    for (let step = 0; step < 1e8 && !hasRun; step++) yield;
    return hasRun;
  }
  expect(await runInSlices(untilOtherWorkHasRun())).toBe(true);
});

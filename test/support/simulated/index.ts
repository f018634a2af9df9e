/** What a test on simulated time imports. */
import { useStack } from '../index.js';
import { SimulatedStack } from './stack.mjs';

export { Clock, accountClient, apiClient, bodyOf, eventually } from '../index.js';

/** Like `useStack`. `at` is the date at which its clock starts. */
export const useSimulatedStack = (options: Parameters<typeof useStack>[0] & { at?: string | number | Date } = {}) =>
  useStack(options, new SimulatedStack());

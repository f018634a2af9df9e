import type { Topic } from '../platform/events.js';

/** Every account of an instruction has its outcome. It can come twice or be lost, and is not published for a dry run. */
export const INSTRUCTION_FINISHED: Topic<{ instruction: string; trigger: string | null }> = {
  name: 'instruction_finished',
};

import type { Deliverable } from './instruction.js';
import { scopeOf } from './scope.js';

const CHANGEABLE = ['entry', 'sl', 'tp', 'trailing', 'breakEven', 'closeAtMs'] as const;

/** Equal for two instructions on one symbol if carrying out the later makes up for a failure of the earlier. */
export function aimKeyOf(instruction: Deliverable): string {
  return JSON.stringify([instruction.action, ...particularsOf(instruction)]);
}

function particularsOf(instruction: Deliverable): unknown[] {
  const { tag } = scopeOf(instruction);
  switch (instruction.action) {
    case 'open':
      return [];
    case 'copy':
      return instruction.fill ? [] : [tag];
    case 'close':
      return [tag, instruction.side, instruction.portion !== undefined];
    case 'cancel':
      return [tag, instruction.side];
    case 'modify':
      if (instruction.follows) return [tag, instruction.follows.levels];
      return [tag, instruction.side, CHANGEABLE.filter((name) => instruction[name] !== undefined)];
    default:
      return [tag];
  }
}

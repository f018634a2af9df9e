import type { Instruction } from './instruction.js';
import { scopeOf } from './scope.js';

const CHANGEABLE = ['entry', 'sl', 'tp', 'trailing', 'breakEven', 'closeAtMs'] as const;

/** Equal for two instructions on one symbol if carrying out the later makes up for a failure of the earlier. */
export function aimKeyOf(instruction: Instruction): string {
  return JSON.stringify([instruction.action, ...particularsOf(instruction)]);
}

function particularsOf(instruction: Instruction): unknown[] {
  const { tag } = scopeOf(instruction);
  switch (instruction.action) {
    case 'open':
      return [];
    case 'close':
      return [tag, instruction.side, instruction.portion !== undefined];
    case 'cancel':
      return [tag, instruction.side];
    case 'modify':
      return [tag, instruction.side, CHANGEABLE.filter((name) => instruction[name] !== undefined)];
    default:
      return [tag];
  }
}

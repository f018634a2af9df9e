import type { Needs, Operator } from '../runtime/operator.js';

/** A command's action, run with the gateway's services, which are loaded only now. */
export function asOperator<Args extends unknown[]>(
  action: (operator: Operator, ...args: Args) => Promise<void>,
  needs?: Needs,
) {
  return async (...args: Args): Promise<void> => {
    const { Operator } = await import('../runtime/operator.js');
    await Operator.run((operator) => action(operator, ...args), needs);
  };
}

export const WORKSPACE_OPTION = ['--workspace <id>', 'needed only when there are several'] as const;

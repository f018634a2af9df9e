import type { Needs, Operator } from '../runtime/operator.js';
import type { OptionFor } from '../runtime/refusal.js';

export type Action<Args extends unknown[]> = (operator: Operator, ...args: Args) => Promise<void>;

/** A command's action, run with the gateway's services, which are loaded only now. */
export function asOperator<Args extends unknown[]>(action: Action<Args>, needs?: Needs) {
  return async (...args: Args): Promise<void> => {
    const { Operator } = await import('../runtime/operator.js');
    await Operator.run((operator) => action(operator, ...args), needs);
  };
}

/** The same for an action that is loaded only when it runs. Its refusals are put in a person's words. */
export function inPlainWords<Args extends unknown[]>(load: () => Promise<Action<Args>>, optionFor: OptionFor) {
  return asOperator(async (operator, ...args: Args) => {
    const [action, { refusalForPerson }] = await Promise.all([load(), import('../runtime/refusal.js')]);
    await action(operator, ...args).catch(async (error: unknown) => {
      throw await refusalForPerson(operator, error, optionFor);
    });
  });
}

export const WORKSPACE_OPTION = ['--workspace <id>', 'needed only when there are several'] as const;

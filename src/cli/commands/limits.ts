import type { Command } from 'commander';
import type { Limits } from '../../trading/limits.js';
import { ACCOUNT_HELP, findAccount } from '../accounts/find.js';
import { JSON_OPTION, print, table, type OutputOptions } from '../runtime/output.js';
import { refuseTwoReadings } from '../runtime/typed-number.js';
import { asOperator } from './as-operator.js';

export function addLimitCommands(program: Command): void {
  const limits = program.command('limits').description("show and set an account's risk limits");
  const command = (name: string, description: string) =>
    limits
      .command(name)
      .description(description)
      .argument('<account>', ACCOUNT_HELP)
      .option(...JSON_OPTION);

  command('show', 'show them').action(
    asOperator(async (operator, named: string, flags: OutputOptions) => {
      const { id: account } = await findAccount(operator, named);
      report(flags, await operator.call('get_account_limits', { account }));
    }),
  );

  command('set', 'add, change or remove some, and keep the rest')
    .argument(
      '<limits...>',
      'such as max_total_lots=2 daily_loss.percent=4 allowed_symbols=EURUSD,XAUUSD require_stop=off',
    )
    .action(
      asOperator(async (operator, named: string, given: string[], flags: OutputOptions) => {
        const { id: account, host } = await findAccount(operator, named);
        // Symbols and a starting balance are checked at the terminal.
        await operator.reachHosts(host);
        const present: Record<string, unknown> = { ...(await operator.call('get_account_limits', { account })) };
        const wanted = Object.entries(given.reduce(withSetting, present));
        const changes = wanted
          .filter(([name, value]) => value !== present[name])
          .map(([name, value]) => [name, value ?? null] as const);
        report(flags, await operator.call('change_account_limits', { ...Object.fromEntries(changes), account }));
      }),
    );
}

function withSetting(limits: Record<string, unknown>, setting: string): Record<string, unknown> {
  const [, name, part, text] = /^\s*(\w+)(?:\.(\w+))?\s*=(.*)$/s.exec(setting) ?? [];
  if (!name || text === undefined) throw new Error(`Write each limit as name=value, not as ${setting}.`);
  refuseTwoReadings(name, text);
  const value = valueOf(name, text.trim());
  return { ...limits, [name]: part ? { ...(limits[name] as object), [part]: value } : value };
}

/** What is not JSON stays text, for the gateway to take or to refuse by name. */
function valueOf(name: string, text: string): unknown {
  if (/^(off|none|)$/i.test(text)) return undefined;
  if (name === 'allowed_symbols' && !text.startsWith('[')) return text.split(/[\s,]+/).filter(Boolean);
  try {
    return JSON.parse(/^on$/i.test(text) ? 'true' : text);
  } catch {
    return text;
  }
}

function report(flags: OutputOptions, limits: Limits): void {
  const columns = {
    LIMIT: ([name]: [string, unknown]) => name,
    VALUE: ([, value]: [string, unknown]) => JSON.stringify(value),
  };
  print(
    flags,
    limits,
    table(
      Object.entries(limits).filter(([, value]) => value !== undefined),
      columns,
      'The account has no limits.',
    ),
  );
}

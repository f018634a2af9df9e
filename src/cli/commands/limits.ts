import type { Command } from 'commander';
import { ACCOUNT_HELP, findAccount } from '../accounts/find.js';
import type { SetFlags } from '../limits/set.js';
import { limitsTable, presetsTable, presetText } from '../limits/show.js';
import { JSON_OPTION, print, type OutputOptions } from '../runtime/output.js';
import { asOperator } from './as-operator.js';

export function addLimitCommands(program: Command): void {
  const limits = program.command('limits').description("show and set an account's risk limits");
  const command = (name: string, description: string) =>
    limits
      .command(name)
      .description(description)
      .option(...JSON_OPTION);

  command('show', 'show them')
    .argument('<account>', ACCOUNT_HELP)
    .action(
      asOperator(async (operator, named: string, flags: OutputOptions) => {
        const { id: account } = await findAccount(operator, named);
        const present = await operator.call('get_account_limits', { account });
        print(flags, present, limitsTable(present));
      }),
    );

  command('set', 'add, change or remove some, and keep the rest')
    .argument('<account>', ACCOUNT_HELP)
    .argument(
      '<limits...>',
      'such as max_total_lots=2 daily_loss.percent=4 allowed_symbols=EURUSD,XAUUSD require_stop=off, or preset=ftmo-2-step initial_balance=100000 phase=2',
    )
    .option('--also <account>', 'this account too; repeat it for more', (named, all?: string[]) => [
      ...(all ?? []),
      named,
    ])
    .option('--test', 'show the limits and their floors, and change nothing')
    .action(
      asOperator(async (operator, named: string, settings: string[], flags: SetFlags) => {
        const { setLimits } = await import('../limits/set.js');
        await setLimits(operator, named, settings, flags);
      }),
    );

  command('presets', "list the prop firms' programmes that can be set, or show one")
    .argument('[preset]', 'its id or name')
    .action(async (named: string | undefined, flags: OutputOptions) => {
      const { presetViews } = await import('../../guard/limits/presets/presets.dto.js');
      const presets = presetViews(named);
      const one = named === undefined ? undefined : presets[0];
      print(flags, one ?? presets, one ? presetText(one) : presetsTable(presets));
    });
}

import type { Command } from 'commander';
import type { RequestView } from '../../orders/requests/request.views.js';
import { JSON_OPTION, print, type OutputOptions } from '../runtime/output.js';
import { asOperator } from './as-operator.js';

export function addOperatorCommands(program: Command): void {
  program
    .command('requests')
    .description('work with trade requests')
    .command('settle')
    .description('record what you found at the broker about an unknown request')
    .argument('<account>')
    .argument('<request>')
    .requiredOption('--outcome <outcome>', 'executed or not_executed')
    .requiredOption('--reason <text>', 'what you found')
    .option(...JSON_OPTION)
    .action(
      asOperator(
        async (
          operator,
          account: string,
          request: string,
          flags: OutputOptions & { outcome: string; reason: string },
        ) => {
          const { outcome, reason } = flags;
          const settled = await operator.call<RequestView>('settle_request', { account, request, outcome, reason });
          print(flags, settled, `${settled.request} is ${settled.state}.`);
        },
      ),
    );
}

import type { Command } from 'commander';
import { ACCOUNT_HELP, findAccount } from '../accounts/find.js';
import type { Operator } from '../runtime/operator.js';
import { JSON_OPTION, print, table, type OutputOptions } from '../runtime/output.js';
import { asOperator } from './as-operator.js';

export function addRequestCommands(program: Command): void {
  const requests = program.command('requests').description('list and settle unresolved trade requests');

  requests
    .command('list')
    .description('list the requests that have no outcome yet, the oldest first')
    .argument('[account]', `only this one: ${ACCOUNT_HELP}`)
    .option(...JSON_OPTION)
    .action(asOperator(list));

  requests
    .command('settle')
    .description('record what you found at the broker about an unknown request')
    .argument('<account>', ACCOUNT_HELP)
    .argument('<request>')
    .requiredOption('--outcome <outcome>', 'executed or not_executed')
    .requiredOption('--reason <text>', 'what you found')
    .option(...JSON_OPTION)
    .action(asOperator(settle));
}

async function list(operator: Operator, named: string | undefined, flags: OutputOptions): Promise<void> {
  const only = named === undefined ? undefined : (await findAccount(operator, named)).id;
  const all = await operator.call('list_unresolved_requests');
  const found = all.filter(({ account }) => only === undefined || account === only);
  const text = table(
    found,
    {
      ACCOUNT: ({ account }) => account,
      REQUEST: ({ request }) => request,
      STATE: ({ state }) => state,
      MADE: ({ created_at }) => created_at,
      TRADE: ({ sent }) =>
        `${['deal', 'pending'].includes(sent.action) ? `${sent.type} ${sent.volume}` : sent.action} ${sent.symbol}`,
      CANDIDATES: ({ candidates }) => candidates?.join(','),
    },
    'No request is unresolved.',
  );
  print(flags, found, text);
}

async function settle(
  operator: Operator,
  named: string,
  request: string,
  flags: OutputOptions & { outcome: string; reason: string },
): Promise<void> {
  const { outcome, reason } = flags;
  const account = (await findAccount(operator, named)).id;
  const settled = await operator.call('settle_request', { account, request, outcome, reason });
  print(flags, settled, `${settled.request} is ${settled.state}.`);
}

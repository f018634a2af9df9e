import type { Command } from 'commander';
import type { RequestView } from '../../orders/requests/request.views.js';
import { parsePairing } from '../../protocol/pairing.js';
import { JSON_OPTION, print, type OutputOptions } from '../runtime/output.js';
import { asOperator } from './as-operator.js';

export function addOperatorCommands(program: Command): void {
  program
    .command('hosts')
    .description('manage terminal hosts')
    .command('add')
    .description('pair the gateway with a terminal host')
    .argument('<pairing>', 'the string that `fillgate host` prints')
    .requiredOption('--name <name>', 'what to call it')
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, text: string, flags: OutputOptions & { name: string }) => {
        const pairing = parsePairing(text);
        if (!pairing) throw new Error('That is not a pairing string. Copy all of the one that `fillgate host` prints.');
        const { HostsService } = await import('../../accounts/hosts.service.js');
        const { id, name, url } = await operator.services
          .get(HostsService)
          .pair(operator.principal, flags.name, pairing);
        print(flags, { id, name, url }, `Paired with ${url}.`);
      }),
    );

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

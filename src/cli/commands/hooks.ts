import type { Command } from 'commander';
import { describeLimit } from '../../execution/instructions/price-move.js';
import type { AlertSummary } from '../../hooks/log/alerts.dto.js';
import type { HookUrlView, HookView } from '../../hooks/setup/hooks.dto.js';
import { readMove, type RuleFlags } from '../copiers/options.js';
import type { Operator } from '../runtime/operator.js';
import { JSON_OPTION, print, printable, table, tell, type OutputOptions } from '../runtime/output.js';
import { asOperator } from './as-operator.js';

type LogFlags = OutputOptions &
  Partial<Record<'state' | 'outcome' | 'reason' | 'account' | 'symbol' | 'before' | 'limit', string>>;

export function addHookCommands(program: Command): void {
  const hooks = program
    .command('hooks')
    .description('see the hooks that take TradingView alerts, and look after their URLs');

  hooks
    .command('list')
    .description('list hooks, without their URLs')
    .option('--workspace <id>', 'only those of this workspace')
    .option('--deleted', 'also deleted ones, whose logs can still be read')
    .option(...JSON_OPTION)
    .action(asOperator(list));

  hooks
    .command('set')
    .description("set how far the price may have moved from an alert's for its entry to be opened")
    .argument('<hook>')
    .requiredOption('--max-move <move>', 'such as 5pips or 0.2%, or off', readMove)
    .option(...JSON_OPTION)
    .action(asOperator(setMove));

  hooks
    .command('url')
    .description("show a hook's URL, with its secret")
    .argument('<hook>')
    .option(...JSON_OPTION)
    .action(asOperator(showUrl));

  hooks
    .command('rotate')
    .description('give a hook a new URL, and show it; the old one stops at once')
    .argument('<hook>')
    .option(...JSON_OPTION)
    .action(asOperator(rotate));

  hooks
    .command('keep')
    .description('let a suspended hook open positions again with the URL that it has')
    .argument('<hook>')
    .option(...JSON_OPTION)
    .action(asOperator(keep));

  hooks
    .command('alerts')
    .description("show a hook's log, newest first, or one alert with its traces")
    .argument('<hook>')
    .argument('[alert]')
    .option('--state <state>', 'accepted, refused, paused or test')
    .option('--outcome <outcome>', 'on some account: traded, failed, skipped or running')
    .option('--reason <reason>', "the alert's or a delivery's")
    .option('--account <account>', "an id, or a target's short name")
    .option('--symbol <symbol>', "TradingView's ticker")
    .option('--before <alert>', 'only alerts older than this one')
    .option('--limit <count>', 'at most 100 (default: 50)')
    .option(...JSON_OPTION)
    .action(
      asOperator((operator, hook: string, alert: string | undefined, flags: LogFlags) =>
        alert === undefined ? showLog(operator, hook, flags) : showAlert(operator, hook, alert, flags),
      ),
    );
}

async function list(operator: Operator, flags: OutputOptions & { workspace?: string; deleted?: true }): Promise<void> {
  const found = await operator.call('list_hooks', { workspace: flags.workspace, include: flags.deleted && 'deleted' });
  const columns = {
    ID: (hook: HookView) => hook.id,
    NAME: (hook: HookView) => hook.name,
    STATUS: (hook: HookView) => hook.status,
    FORMAT: (hook: HookView) => hook.format,
    TARGETS: (hook: HookView) => hook.targets.length,
  };
  print(flags, found, table(found, columns, 'There are no hooks.'));
  for (const { id, name, suspension } of flags.json ? [] : found) {
    if (suspension) tell(`${name} is suspended. ${suspension} Run \`fillgate hooks rotate ${id}\`, or \`keep\`.`);
  }
}

async function setMove(
  operator: Operator,
  hook: string,
  flags: OutputOptions & Pick<RuleFlags, 'maxMove'>,
): Promise<void> {
  const changed = await operator.call('update_hook', { hook, maxMove: flags.maxMove === 'off' ? null : flags.maxMove });
  const limit = changed.maxMove
    ? `skips an entry that is over ${describeLimit(changed.maxMove)} from its alert's price, or that has no price`
    : 'has no limit on a price move';
  print(flags, changed, printable(`${changed.name} ${limit}.`));
}

async function showUrl(operator: Operator, hook: string, flags: OutputOptions): Promise<void> {
  printUrl(flags, await operator.call('reveal_hook_url', { hook }));
}

async function rotate(operator: Operator, hook: string, flags: OutputOptions): Promise<void> {
  printUrl(flags, await operator.call('rotate_hook_url', { hook }));
}

async function keep(operator: Operator, hook: string, flags: OutputOptions): Promise<void> {
  const kept = await operator.call('keep_hook_url', { hook });
  print(flags, kept, printable(`${kept.name} keeps its URL, and is ${kept.status}.`));
}

function printUrl(flags: OutputOptions, revealed: HookUrlView): void {
  print(flags, revealed, revealed.url);
  // On standard error, so that a script gets the URL alone.
  for (const warning of flags.json ? [] : revealed.warnings) process.stderr.write(`${warning}\n`);
}

async function showLog(operator: Operator, hook: string, { json, ...filter }: LogFlags): Promise<void> {
  const page = await operator.call('list_hook_alerts', {
    hook,
    ...filter,
  });
  const columns = {
    ID: (alert: AlertSummary) => alert.id,
    RECEIVED: (alert: AlertSummary) => alert.received_at,
    ACTION: (alert: AlertSummary) => alert.action,
    SYMBOL: (alert: AlertSummary) => alert.symbol,
    STATE: (alert: AlertSummary) => [withReason(alert), ...resendMarks(alert)].join(', '),
    DELIVERIES: (alert: AlertSummary) => alert.outcomes.map((each) => `${each.count} ${withReason(each)}`).join(', '),
  };
  const more = page.next ? `\n\nFor older ones, add --before ${page.next}` : '';
  const { count, last_at: lastAt } = page.dropped;
  const dropped = lastAt ? `\n\nAlerts that traded nothing and were not kept: ${count}, the last at ${lastAt}.` : '';
  print({ json }, page, table(page.items, columns, 'No alert was found.') + dropped + more);
}

async function showAlert(operator: Operator, hook: string, id: string, flags: OutputOptions): Promise<void> {
  const alert = await operator.call('get_hook_alert', { hook, alert: id });
  const lines = [
    `${alert.received_at}  ${withReason(alert)}  ${alert.message ?? ''}`,
    alert.raw,
    ...(alert.source === 'resend' ? [`A resend of ${alert.original ?? ''}`] : []),
    ...alert.resends.map(({ id: resend, received_at: at }) => `Sent again at ${at}, as ${resend}`),
    ...alert.deliveries.flatMap((delivery) => [
      '',
      `${delivery.account}  ${withReason(delivery)}  ${delivery.message ?? ''}`,
      ...(delivery.execution ? [`  ${delivery.execution}`] : []),
      ...delivery.trace.map(({ at, text }) => `  ${at}  ${text}`),
    ]),
  ];
  print(flags, alert, lines.map((line) => printable(line).trimEnd()).join('\n'));
}

function resendMarks({ source, resend_count: count }: AlertSummary): string[] {
  return [...(source === 'resend' ? ['a resend'] : []), ...(count > 0 ? ['sent again'] : [])];
}

function withReason({ state, reason }: { state: string; reason: string | null }): string {
  return reason ? `${state} (${reason})` : state;
}

import { Option, type Command } from 'commander';
import { ACCOUNT_HELP } from '../accounts/find.js';
import { optionFor, withRuleOptions, withTermOptions } from '../copiers/options.js';
import { JSON_OPTION } from '../runtime/output.js';
import { inPlainWords, type Action } from './as-operator.js';

const COPY_OPEN_OPTION = ['--copy-open', "also copy what the leader holds now, at today's price"] as const;
const FOLLOWER_OPTION = ['--follower <account>', 'only this follower'] as const;
const YES_OPTION = ['-y, --yes', 'do not ask first'] as const;

const acting = <Args extends unknown[]>(load: () => Promise<Action<Args>>) => inPlainWords(load, optionFor);

const settings = () => import('../copiers/settings.js');

function withEndingOptions(command: Command): Command {
  const about = 'open copies follow the leader to its close, close now, or you leave them open';
  return command
    .addOption(new Option('--copies <ending>', about).choices(['follow', 'close', 'leave']).default('follow'))
    .option(...YES_OPTION);
}

export function addCopierCommands(program: Command): void {
  const copiers = program.command('copiers').description("copy one account's trades to others");
  const command = (name: string, description: string) =>
    copiers
      .command(name)
      .description(description)
      .option(...JSON_OPTION);
  const onCopier = (name: string, description: string) =>
    command(name, description).argument('<copier>', 'its name or id');
  const onFollower = (name: string, description: string) =>
    onCopier(name, description).argument('<account>', ACCOUNT_HELP);

  command('list', 'list copiers')
    .option('--workspace <id>', 'only those of this workspace')
    .action(acting(async () => (await settings()).list));

  const create = command('create', "copy a leader's new trades to its followers")
    .argument('<name>', 'what to call the copier')
    .requiredOption('--leader <account>', ACCOUNT_HELP)
    .requiredOption('--follower <account>', 'repeat it for more', (named, all?: string[]) => [...(all ?? []), named]);
  withRuleOptions(withTermOptions(create))
    .option(...COPY_OPEN_OPTION)
    .action(acting(async () => (await settings()).create));

  onCopier('show', "show its settings, the leader's positions beside each follower's, and why they differ")
    .option(...FOLLOWER_OPTION)
    .action(acting(async () => (await import('../copiers/show.js')).show));

  withRuleOptions(onCopier('update', 'change its name, filters or limits, and keep the rest'))
    .option('--name <name>', 'another name')
    .action(acting(async () => (await settings()).update));

  onCopier('pause', 'open no more copies; open ones still close with the leader').action(
    acting(async () => (await settings()).pause),
  );

  onCopier('resume', 'copy new trades again, after a pause or a suspension').action(
    acting(async () => (await settings()).resume),
  );

  withEndingOptions(onCopier('delete', 'end it for good')).action(acting(async () => (await settings()).remove));

  withTermOptions(onFollower('add-follower', "copy the leader's new trades to one more account"))
    .option(...COPY_OPEN_OPTION)
    .action(acting(async () => (await settings()).addFollower));

  withTermOptions(onFollower('update-follower', 'change how a follower trades new copies, and keep the rest'))
    .option('--paused', 'it opens no more copies, and still closes')
    .option('--no-paused', 'it copies new trades again')
    .action(acting(async () => (await settings()).updateFollower));

  withEndingOptions(onFollower('remove-follower', 'take a follower off')).action(
    acting(async () => (await settings()).removeFollower),
  );

  onFollower('confirm', "let a follower copy in spite of a firm's rule, or of a leader on paper")
    .option(...YES_OPTION)
    .action(acting(async () => (await settings()).confirmFollower));

  onCopier('log', "show the leader's trades, newest first, with each copy's delay and slippage")
    .option(...FOLLOWER_OPTION)
    .option('--before <entry>', 'only entries older than this one')
    .option('--limit <count>', 'at most 50 (default: 20)')
    .action(acting(async () => (await import('../copiers/log.js')).showLog));

  onCopier('align', 'show the orders that would bring followers into line, and send them if you say so')
    .option(...FOLLOWER_OPTION)
    .option('-y, --yes', 'send them without asking')
    .option('--review <review>', 'send the orders of an earlier preview')
    .action(acting(async () => (await import('../copiers/align.js')).align));
}

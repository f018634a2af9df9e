import type { Command } from 'commander';
import { foldName } from '../../accounts/fold-name.js';
import type { BodyOf } from '../runtime/endpoint-types.js';
import type { Operator } from '../runtime/operator.js';
import { JSON_OPTION, print, printable, table, type OutputOptions } from '../runtime/output.js';
import { WORKSPACE_OPTION, inPlainWords } from './as-operator.js';

type Channel = BodyOf<'update_channel'>;
type ChannelFlags = OutputOptions & { workspace?: string; timeZone?: string };

const OPTIONS: Record<string, string> = { 'daily_summary.time': 'The time', 'daily_summary.time_zone': '--time-zone' };
const optionFor = (field: string) => OPTIONS[field];

export function addChannelCommands(program: Command): void {
  const channels = program.command('channels').description('list notification channels, and set their daily summaries');

  channels
    .command('list')
    .description('list the channels that were added in the dashboard')
    .option(...WORKSPACE_OPTION)
    .option(...JSON_OPTION)
    .action(inPlainWords(() => Promise.resolve(list), optionFor));

  channels
    .command('summary')
    .description("send a channel each day's results, or stop that")
    .argument('<channel>', 'its name or id')
    .argument('<time>', 'when the day ends, such as 22:00, or off')
    .option('--time-zone <zone>', 'such as Prague; needed when it is turned on')
    .option(...WORKSPACE_OPTION)
    .option(...JSON_OPTION)
    .action(inPlainWords(() => Promise.resolve(setSummary), optionFor));
}

const scheduleOf = ({ daily_summary: summary }: Channel) => summary && `${summary.time} ${summary.time_zone}`;

async function list(operator: Operator, flags: ChannelFlags): Promise<void> {
  const channels = await operator.call('list_channels', { workspace: flags.workspace });
  const text = table(
    channels,
    {
      NAME: ({ name }) => name,
      TO: ({ kind, to }) => `${kind}: ${to}`,
      TOPICS: ({ topics }) => topics.join(', ').replaceAll('_', ' ') || 'none',
      SUMMARY: (channel) => scheduleOf(channel) ?? 'off',
      STATUS: ({ last_error, last_sent_at }) => last_error ?? (last_sent_at ? 'working' : 'not tried yet'),
    },
    'There is no channel. Add one in the dashboard, under Settings, Notifications.',
  );
  print(flags, channels, text);
}

async function setSummary(operator: Operator, named: string, time: string, flags: ChannelFlags): Promise<void> {
  const { workspace } = flags;
  const { id, daily_summary: present } = await findChannel(operator, named, workspace);
  const asked = { time, time_zone: flags.timeZone ?? present?.time_zone };
  const daily_summary = foldName(time) === 'off' ? null : asked;
  const channel = await operator.call('update_channel', { workspace, channel: id, daily_summary });
  const schedule = scheduleOf(channel);
  const gets = schedule ? `a summary each day at ${schedule}` : 'no daily summary';
  print(flags, channel, printable(`${channel.name} gets ${gets}.`));
}

async function findChannel(operator: Operator, named: string, workspace?: string): Promise<Channel> {
  const all = await operator.call('list_channels', { workspace });
  const matches = all.filter(({ id, name }) => [id, foldName(name)].includes(foldName(named)));
  const [channel, other] = matches;
  if (!channel) throw new Error(printable(`No channel is named "${named}". \`fillgate channels list\` shows them.`));
  if (!other) return channel;
  const choices = matches.map(({ id, to }) => `${id} (${to})`).join(', ');
  throw new Error(printable(`Several channels have this name. Give one of these ids: ${choices}.`));
}

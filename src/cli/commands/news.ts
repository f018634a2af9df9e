import type { Command } from 'commander';
import { counted, inUtc } from '../../wording/for-person.js';
import { JSON_OPTION, print, printable, table, type OutputOptions } from '../runtime/output.js';
import { readTextFile } from '../runtime/text.js';
import { asOperator, WORKSPACE_OPTION } from './as-operator.js';

type Flags<Name extends string> = OutputOptions & Partial<Record<Name | 'workspace', string>>;

const ZONE_OPTION = ['--zone <zone>', 'for times that have none, such as Europe/London or UTC+2'] as const;

const at = (time: string) => inUtc(new Date(time));

function completeness(until: string | null): string {
  return until
    ? `The calendar is complete until ${at(until)}.`
    : 'The calendar is out of date, so accounts with a news rule open nothing. See `fillgate news complete --help`.';
}

export function addNewsCommands(program: Command): void {
  const news = program.command('news').description('show and keep the news calendar');
  const command = (name: string, description: string, isDefault = false) =>
    news
      .command(name, { isDefault })
      .description(description)
      .option(...WORKSPACE_OPTION)
      .option(...JSON_OPTION);

  command('list', 'show the coming events', true)
    .option('--days <days>', 'how far ahead (default: 7)')
    .option('--currency <currency>', 'such as USD')
    .option('--impact <impact>', 'at least low, medium or high')
    .action(
      asOperator(async (operator, { json, ...query }: Flags<'days' | 'currency' | 'impact'>) => {
        const list = await operator.call('get_news', { ...query, limit: 1000 });
        const events = table(
          list.events,
          {
            TIME: ({ time, any_time_until: until }) => (until ? `${at(time)}, for a day` : at(time)),
            CURRENCY: (event) => event.currency,
            IMPACT: (event) => event.impact,
            TITLE: (event) => event.title,
            ID: ({ id = 'from the feed' }) => id,
          },
          'There are no events.',
        );
        const remarks = [
          list.more > 0 && `And ${list.more} more.`,
          list.feed?.problem,
          ...(list.feed?.undated ?? []).map(({ currency, title }) => `No date is known for ${currency} ${title}.`),
          completeness(list.complete_until),
        ];
        print({ json }, list, [events, ...remarks.flatMap((remark) => (remark ? printable(remark) : []))].join('\n'));
      }),
    );

  command('add', 'add one event')
    .argument('<time>', 'such as "2027-01-08 13:30 UTC"')
    .argument('<currency>', 'such as USD, or All')
    .argument('<title...>')
    .option('--impact <impact>', 'low, medium, high or holiday (default: high)')
    .option(...ZONE_OPTION)
    .action(
      asOperator(async (operator, time: string, currency: string, words: string[], flags: Flags<'impact' | 'zone'>) => {
        const { json, ...rest } = flags;
        const event = await operator.call('add_news_event', { ...rest, time, currency, title: words.join(' ') });
        print({ json }, event, printable(`Added "${event.title}" at ${at(event.time)}.`));
      }),
    );

  command('remove', 'remove one event')
    .argument('<event>', 'its id, from the list')
    .action(
      asOperator(async (operator, event: string, { json, workspace }: Flags<never>) => {
        const removed = await operator.call('remove_news_event', { workspace, event });
        print({ json }, removed, printable(`Removed "${removed.title}" at ${at(removed.time)}.`));
      }),
    );

  command('upload', "add the events of a CSV file, or of JSON in the feed's shape")
    .argument('<file>')
    .option(...ZONE_OPTION)
    .option('--date-order <order>', 'day_first or month_first, for dates such as 01/02/2027')
    .option('--complete-until <time>', "default: the end of the day of the file's last event")
    .option('--replace', 'remove the events of earlier uploads')
    .action(
      asOperator(
        async (operator, path: string, flags: Flags<'zone' | 'dateOrder' | 'completeUntil'> & { replace?: true }) => {
          const { json, dateOrder: date_order, completeUntil: complete_until, ...rest } = flags;
          const done = await operator.call('upload_news', {
            ...rest,
            date_order,
            complete_until,
            file: readTextFile(path),
          });
          const lines = [
            `The file runs from ${at(done.first)} to ${at(done.last)}.`,
            `${counted(done.added, 'event')} added, ${done.unchanged} unchanged, ${done.removed} removed, ${done.past} too old to keep.`,
            done.without_time > 0 &&
              `${counted(done.without_time, 'event')} without a time will count for the whole day.`,
            completeness(done.complete_until),
          ];
          print({ json }, done, lines.filter(Boolean).join('\n'));
        },
      ),
    );

  command('complete', 'say until when no event is missing')
    .argument('<until>', 'such as "2027-01-08 22:00 UTC"; a date alone means its end')
    .option(...ZONE_OPTION)
    .action(
      asOperator(async (operator, complete_until: string, { json, ...rest }: Flags<'zone'>) => {
        const done = await operator.call('set_news_complete', { ...rest, complete_until });
        print({ json }, done, completeness(done.complete_until));
      }),
    );
}

import { Text } from '@mantine/core';
import type { Schemas } from '../api/client';
import { CALENDAR_PAGE } from '../limits/news-rules';
import { moment } from '../ui/format';
import { Hint, Section, To } from '../ui/layout';

export function NextEvent({ status: { news, limits } }: { status: Schemas['RiskStatus'] }) {
  if (!news) return null;
  const { next_event: event, calendar_until } = news;
  return (
    <Section title="Next event" actions={<To path={CALENDAR_PAGE}>Calendar</To>}>
      {event ? (
        <div>
          <Text size="lg" fw={600} className="wrap">
            {event.title}
          </Text>
          <Text size="sm">
            {event.currency === 'ALL' ? 'Every currency' : event.currency}, {event.impact} impact,{' '}
            {event.all_day ? `at some time in the day from ${moment(event.at)}` : moment(event.at)}
          </Text>
        </div>
      ) : (
        <Text size="sm">The calendar has no event ahead for this account's rules.</Text>
      )}
      {event?.window && (
        <Hint>
          Entries on its symbols are barred from {moment(event.window.from)} to {moment(event.window.to)}.
        </Hint>
      )}
      {!limits.news && <Hint>This account has no news rule, so trading goes on through it.</Hint>}
      <Hint>
        {calendar_until ? `The calendar is current until ${moment(calendar_until)}.` : 'The calendar is out of date.'}
      </Hint>
    </Section>
  );
}

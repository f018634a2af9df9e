import { Alert, Badge, Group, NativeSelect } from '@mantine/core';
import { describeEvent } from '../../../src/trading/news-wording';
import { capitalized } from '../../../src/wording/for-person';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useSession } from '../api/session';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Facts, Hint, Loaded, Page, Section } from '../ui/layout';
import { Rows, useFilter } from '../ui/rows';
import { Sentence } from '../ui/sentence';
import { UploadCalendar } from './upload-calendar';

type NewsList = Schemas['NewsList'];
type NewsEvent = NewsList['events'][number];

const DAYS_SHOWN = 730;
const MOST_SHOWN = 1000;
const VIEWER_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone.replaceAll('_', ' ');
const IMPACT_COLORS = { high: 'red', medium: 'yellow', low: 'gray', holiday: 'gray' };
const SOURCES = { hand: 'By hand', upload: 'Upload', feed: 'Feed' };
const LEAST_IMPACTS = [
  { value: '', label: 'All' },
  { value: 'medium', label: 'Medium and high' },
  { value: 'high', label: 'High' },
] as const;

const times = new Intl.DateTimeFormat(undefined, {
  weekday: 'short',
  day: 'numeric',
  month: 'short',
  year: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});
const timeOf = (iso: string) => times.format(new Date(iso));

export function NewsPage() {
  const workspace = useSession().workspace.id;
  const [chosen, choose] = useFilter('impact');
  const impact = chosen === 'medium' || chosen === 'high' ? chosen : undefined;
  const query = { workspace, impact, days: DAYS_SHOWN, limit: MOST_SHOWN } as const;
  const news = api.useQuery('get', '/v1/news', { params: { query } }, { placeholderData: (shown) => shown });
  return (
    <Page
      title="News"
      actions={
        <>
          <AddEvent workspace={workspace} />
          <UploadCalendar workspace={workspace} />
        </>
      }
    >
      <Loaded query={news}>
        {(list) => (
          <>
            <Completeness list={list} workspace={workspace} />
            <Section title="Coming events" hint={`Times are in your time zone, ${VIEWER_ZONE}.`}>
              <Group>
                <NativeSelect
                  label="Impact"
                  data={[...LEAST_IMPACTS]}
                  value={impact ?? ''}
                  onChange={({ target }) => choose(target.value)}
                />
              </Group>
              <Events events={list.events} workspace={workspace} />
              {list.more > 0 && <Hint>{`${list.more} later events are not shown.`}</Hint>}
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Completeness({ list: { complete_until: until, feed }, workspace }: { list: NewsList; workspace: string }) {
  const feedState = feed?.fetched_at ? `Fetched ${moment(feed.fetched_at)}` : 'Not fetched yet';
  return (
    <Section
      title="Calendar"
      hint="An account follows it once its limits have a news rule."
      actions={
        <Action<BodyOf<'set_news_complete'>, unknown>
          label="Mark as complete"
          needs="manage"
          fields={[{ name: 'complete_until', label: 'Complete until', kind: 'datetime-local', required: true }]}
          send={(body) => http.PUT('/v1/workspaces/{workspace}/news/completeness', { ...at({ workspace }), body })}
        >
          {`You vouch that no event is missing from now until then, in ${VIEWER_ZONE} time. Nothing is barred around an event that is missing.`}
        </Action>
      }
    >
      {!until && (
        <Alert color="yellow" title="Out of date">
          Accounts with a news rule open nothing. Upload a calendar, or add the events by hand and mark it as complete.
        </Alert>
      )}
      <Facts
        facts={{ 'Complete until': until ? timeOf(until) : 'Not known', 'Weekly feed': feed ? feedState : 'Off' }}
      />
      {feed?.problem && (
        <Alert color="yellow">
          <Sentence text={`${feed.problem} The events from before stay, and Fillgate tries again.`} />
        </Alert>
      )}
      {feed && feed.undated.length > 0 && (
        <Alert color="yellow" title="Without a date" className="wrap">
          {`Nothing is barred around ${feed.undated.map(describeEvent).join(', ')}. Add by hand those that matter.`}
        </Alert>
      )}
    </Section>
  );
}

function Events({ events, workspace }: { events: NewsEvent[]; workspace: string }) {
  return (
    <Rows
      rows={events.map((event, index) => ({ ...event, key: event.id ?? index }))}
      id={({ key }) => key}
      empty="None. Upload a calendar, or add an event."
      columns={{
        Time: ({ time, any_time_until: until }) =>
          until ? `Any time from ${timeOf(time)} to ${timeOf(until)}` : timeOf(time),
        Currency: ({ currency }) => (currency === 'ALL' ? 'All' : currency),
        Impact: ({ impact }) => <Badge color={IMPACT_COLORS[impact]}>{impact}</Badge>,
        Event: ({ title }) => <span className="wrap">{title}</span>,
        From: ({ source }) => SOURCES[source],
      }}
      actions={({ id: event, ...shown }) =>
        event && (
          <Action
            label="Remove"
            title="Remove this event"
            needs="manage"
            color="red"
            send={() => http.DELETE('/v1/workspaces/{workspace}/news/events/{event}', at({ workspace, event }))}
          >
            {`${capitalized(describeEvent(shown))} will no longer bar entries.`}
          </Action>
        )
      }
    />
  );
}

function AddEvent({ workspace }: { workspace: string }) {
  return (
    <Action<BodyOf<'add_news_event'>, unknown>
      label="Add event"
      needs="manage"
      fields={[
        { name: 'title', label: 'Title', required: true },
        { name: 'time', label: 'Time', kind: 'datetime-local', hint: `In ${VIEWER_ZONE} time.`, required: true },
        { name: 'currency', label: 'Currency', hint: 'Such as USD, or All.', required: true },
        { name: 'impact', label: 'Impact', options: ['high', 'medium', 'low', 'holiday'], required: true },
      ]}
      send={(body) => http.POST('/v1/workspaces/{workspace}/news/events', { ...at({ workspace }), body })}
    />
  );
}

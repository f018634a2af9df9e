import { Code, Text, Timeline } from '@mantine/core';
import { useParams } from 'react-router';
import { capitalized } from '../../../src/wording/for-person';
import { usePriceWriter, type WritePrice } from '../account/prices';
import { api, at, type Schemas } from '../api/client';
import { useFollowWorkspace } from '../api/session';
import { MoneyKind } from '../ui/badges';
import { CureButton } from '../ui/failure';
import { elapsed, moment } from '../ui/format';
import { Facts, Hint, LoadedPage, Page, Section } from '../ui/layout';
import { Named } from '../ui/sentence';
import { cureOf, OutcomeBadge, outcomeOf, OutcomeText } from './outcome';
import { Sender } from './sender';
import { Settlement } from './settlement';
import { summary } from './summary';

type Request = Schemas['AccountRequest'];

export function RequestPage() {
  const { account = '', request = '' } = useParams();
  const query = api.useQuery('get', '/v1/accounts/{account}/requests/{request}', at({ account, request }), {
    refetchInterval: 2000,
  });
  return (
    <LoadedPage title="Request" query={query}>
      {(read) => <Details request={{ ...read, account }} />}
    </LoadedPage>
  );
}

function Details({ request }: { request: Request }) {
  const { account, sent, result, state } = request;
  const { data: view } = api.useQuery('get', '/v1/accounts/{account}', at({ account }));
  useFollowWorkspace(view?.workspace);
  const write = usePriceWriter(account, sent.symbol);
  const here = at({ account, request: request.request });
  const instruction = api.useQuery('get', '/v1/accounts/{account}/requests/{request}/instruction', here, {
    refetchInterval: false,
  }).data?.instruction;
  return (
    <Page
      title={capitalized(summary(sent, write))}
      actions={
        instruction && <CureButton cure={{ label: 'See the instruction', path: `/instructions/${instruction}` }} />
      }
      badges={
        <>
          <OutcomeBadge request={request} />
          {view && <MoneyKind account={view} />}
        </>
      }
    >
      <Section title="Outcome" actions={<CureButton cure={cureOf(request)} />}>
        <Text>
          <OutcomeText request={request} />
        </Text>
        <Facts
          facts={{ Account: <Named id={account} />, From: <Sender request={request} />, ...termsOf(request, write) }}
        />
      </Section>
      {state === 'unknown' && <Settlement account={account} request={request} />}
      <Section title="Timeline">
        <Steps request={request} />
      </Section>
      <details>
        <Text component="summary" size="sm" c="dimmed" py="sm">
          The record, for programmers
        </Text>
        <Code block className="wrap">
          {JSON.stringify({ request: request.request, sent, result }, null, 2)}
        </Code>
      </details>
    </Page>
  );
}

/** MT5 writes what does not apply as 0, and that is left out. */
function termsOf({ sent, result }: Request, write: WritePrice): Record<string, string> {
  const dealt = result && 'deal' in result ? result : undefined;
  const price = (value: number | undefined) => (value ? write(value) : undefined);
  const ticket = (...known: (Schemas['Int64'] | undefined)[]) => known.find((each) => each && each !== '0');
  const terms = {
    'Stop loss': price(sent.sl),
    'Take profit': price(sent.tp),
    'Filled at': sent.action === 'deal' ? price(dealt?.price) : undefined,
    'Order ticket': ticket(dealt?.order, sent.order),
    'Deal ticket': ticket(dealt?.deal),
    'Position ticket': ticket(dealt?.position, sent.position),
    ...(result && 'reason' in result && { 'How it is known': result.reason }),
  };
  return Object.fromEntries(Object.entries(terms).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
}

const SETTLED = { evidence: ", by the broker's records", presumed: '', operator: ', as a person found' };

function Steps({ request }: { request: Request }) {
  const { created_at, handed_at, settled_at, settlement } = request;
  const steps = [
    { title: 'Received', at: created_at },
    { title: 'Handed to the terminal', at: handed_at },
    { title: outcomeOf(request).label + (settlement ? SETTLED[settlement] : ''), at: settled_at },
  ].flatMap(({ title, at }) => (at ? [{ title, at, afterMs: Date.parse(at) - Date.parse(created_at) }] : []));
  return (
    <Timeline active={steps.length} bulletSize={14} lineWidth={2}>
      {steps.map(({ title, at, afterMs }) => (
        <Timeline.Item key={title} title={title}>
          <Hint>
            {moment(at)}
            {afterMs > 0 && `, after ${elapsed(afterMs)}`}
          </Hint>
        </Timeline.Item>
      ))}
    </Timeline>
  );
}

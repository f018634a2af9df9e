import { Alert, Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useParams } from 'react-router';
import { effectOn, nettedPosition } from '../account/netting';
import { api, at, http, type Schemas } from '../api/client';
import { useFollowWorkspace, useMay } from '../api/session';
import { MoneyKind, State, toneOf } from '../ui/badges';
import { Form } from '../ui/form';
import { level, moment, money, words } from '../ui/format';
import { Facts, Hint, Loaded, Page, Section, To } from '../ui/layout';
import { type Change, changeSummary, summary } from './summary';

/** Where an `approval_url` leads. */
export function ApprovePage() {
  const { account = '', request = '' } = useParams();
  const here = at({ account, request });
  const approval = api.useQuery('get', '/v1/accounts/{account}/requests/{request}/approval', here, {
    refetchInterval: 1000,
  });
  const { data: view } = api.useQuery('get', '/v1/accounts/{account}', at({ account }));
  useFollowWorkspace(view?.workspace);
  const mayAnswer = useMay('trade');
  return (
    <Loaded query={approval}>
      {(read) => {
        const { sent, state, message, approval_url: isWaiting } = read.request;
        return (
          <Page
            title={`${read.change ? changeSummary(read.change, sent) : summary(sent)}${isWaiting ? '?' : ''}`}
            badges={
              <>
                <MoneyKind account={view ?? { driver: 'mt5' }} />
                <State of={state} />
              </>
            }
          >
            <Section title={`Asked by ${read.asked_by}`}>
              <Facts
                facts={{
                  Account: <To path={`/accounts/${account}`}>{view?.name ?? account}</To>,
                  ...(read.change ? factsOfChange(read.change, sent.symbol) : factsOfOrder(sent)),
                  'Market then': read.price_then,
                  'Market now': read.price_now ?? 'none',
                  'Loses at its stop': lossOf(read),
                  ...(isWaiting && { 'Open until': moment(read.expires_at) }),
                }}
              />
              {isWaiting && view && !read.change && <NettedPosition account={view} sent={sent} />}
              {!isWaiting && <Alert color={toneOf(state)}>{message}</Alert>}
              {isWaiting && !mayAnswer && <Hint>Only an owner or an admin can answer.</Hint>}
              {isWaiting && mayAnswer && (
                <Group justify="space-between">
                  <Form
                    verb="Decline"
                    color="gray"
                    send={() => http.POST('/v1/accounts/{account}/requests/{request}/decline', here)}
                    result={() => null}
                  />
                  <Form
                    verb="Approve and send"
                    disabled={approval.isError}
                    send={() => http.POST('/v1/accounts/{account}/requests/{request}/approve', here)}
                    result={() => null}
                  />
                </Group>
              )}
            </Section>
          </Page>
        );
      }}
    </Loaded>
  );
}

type Sent = Schemas['TradeRequest'];

function factsOfOrder({ action, type, volume, symbol, price, sl, tp }: Sent) {
  return {
    'New order': `${words(type)} ${volume} ${symbol}${action === 'deal' ? '' : ` at ${level(price)}`}`,
    'Stop loss': level(sl),
    'Take profit': level(tp),
  };
}

function factsOfChange({ of, type, volume, before, after }: Change, symbol: string) {
  const term = (name: keyof Change['before']) => {
    const [was, becomes] = [before[name] || 'none', after[name] || 'none'];
    return was === becomes ? `${was}, unchanged` : `${was} → ${becomes}`;
  };
  return {
    [of === 'order' ? 'Pending order' : 'Open position']: `${words(type)} ${volume} ${symbol}`,
    ...(of === 'order' ? { Price: term('price') } : { 'Opened at': before.price }),
    ...(after.stoplimit > 0 && { 'Limit price': term('stoplimit') }),
    'Stop loss': term('sl'),
    'Take profit': term('tp'),
  };
}

function lossOf({ risk, currency, request }: Schemas['Approval']): string {
  if (risk !== null) return money(risk, currency);
  return request.sent.sl ? 'not known now' : 'unlimited: it has no stop';
}

function NettedPosition({ account: { id, margin_mode }, sent }: { account: Schemas['AccountView']; sent: Sent }) {
  const held = useQuery({
    queryKey: ['netted position', id, margin_mode, sent.symbol],
    queryFn: () => nettedPosition(id, margin_mode, sent.symbol),
    refetchInterval: 1000,
  });
  return <Loaded query={held}>{(read) => read && <Alert color="blue">{effectOn(read, sent).text}</Alert>}</Loaded>;
}

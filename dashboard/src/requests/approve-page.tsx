import { Alert, Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useParams } from 'react-router';
import { capitalized } from '../../../src/wording/for-person';
import { effectOn, nettedPosition } from '../account/netting';
import { usePriceWriter, type WritePrice } from '../account/prices';
import { api, at, http, type Schemas } from '../api/client';
import { useFollowWorkspace, useMay } from '../api/session';
import { MoneyKind } from '../ui/badges';
import { CureButton } from '../ui/failure';
import { Form } from '../ui/form';
import { moment, money, words } from '../ui/format';
import { Facts, Hint, Loaded, LoadedPage, Page, Section } from '../ui/layout';
import { Named } from '../ui/sentence';
import { cureOf, OutcomeBadge, outcomeOf, OutcomeText } from './outcome';
import { Sender } from './sender';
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
  const write = usePriceWriter(account, approval.data?.request.sent.symbol ?? '');
  return (
    <LoadedPage title="Approval" query={approval}>
      {(read) => {
        const { sent, approval_url: isWaiting } = read.request;
        return (
          <Page
            title={`${capitalized(read.change ? changeSummary(read.change, sent, write) : summary(sent, write))}${isWaiting ? '?' : ''}`}
            badges={
              <>
                <MoneyKind account={view ?? { driver: 'mt5' }} />
                <OutcomeBadge request={read.request} />
              </>
            }
          >
            <Section title="What is asked">
              <Facts
                facts={{
                  Account: <Named id={account} />,
                  'Asked by': <Sender request={read.request} />,
                  ...(read.change ? factsOfChange(read.change, sent.symbol, write) : factsOfOrder(sent, write)),
                  'Market then': write(read.price_then),
                  'Market now': read.price_now === null ? 'No price' : write(read.price_now),
                  'Loses at its stop': lossOf(read),
                  ...(isWaiting && { 'Open until': moment(read.expires_at) }),
                }}
              />
              {isWaiting && view && !read.change && <NettedPosition account={view} sent={sent} />}
              {!isWaiting && (
                <Alert color={outcomeOf(read.request).tone}>
                  <Group justify="space-between" gap="xs">
                    <span>
                      <OutcomeText request={read.request} />
                    </span>
                    <CureButton
                      cure={
                        cureOf(read.request) ?? { label: 'See the request', path: `/requests/${account}/${request}` }
                      }
                    />
                  </Group>
                </Alert>
              )}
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
    </LoadedPage>
  );
}

type Sent = Schemas['TradeRequest'];

function factsOfOrder({ action, type, volume, symbol, price, sl, tp }: Sent, write: WritePrice) {
  return {
    'New order': `${words(type)} ${volume} ${symbol}${action === 'deal' ? '' : ` at ${write(price)}`}`,
    'Stop loss': sl ? write(sl) : 'None',
    'Take profit': tp ? write(tp) : 'None',
  };
}

function factsOfChange({ of, type, volume, before, after }: Change, symbol: string, write: WritePrice) {
  const level = (price: number) => (price ? write(price) : 'none');
  const term = (name: keyof Change['before']) => {
    const [was, becomes] = [level(before[name]), level(after[name])];
    return was === becomes ? `${was}, unchanged` : `${was} → ${becomes}`;
  };
  return {
    [of === 'order' ? 'Pending order' : 'Open position']: `${words(type)} ${volume} ${symbol}`,
    ...(of === 'order' ? { Price: term('price') } : { 'Opened at': write(before.price) }),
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
  const write = usePriceWriter(id, sent.symbol);
  const held = useQuery({
    queryKey: ['netted position', id, margin_mode, sent.symbol],
    queryFn: () => nettedPosition(id, margin_mode, sent.symbol),
    refetchInterval: 1000,
  });
  return (
    <Loaded query={held}>{(read) => read && <Alert color="blue">{effectOn(read, sent, write).text}</Alert>}</Loaded>
  );
}

import { Alert, Group } from '@mantine/core';
import { useParams } from 'react-router';
import { api, at, http } from '../api/client';
import { useFollowWorkspace, useMay } from '../api/seat';
import { MoneyKind, State, toneOf } from '../ui/badges';
import { Form } from '../ui/form';
import { level, moment, money, words } from '../ui/format';
import { Facts, Hint, Loaded, Page, Section, To } from '../ui/layout';
import { summary } from './summary';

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
      {({
        request: { sent, state, message, approval_url: isWaiting },
        asked_by,
        price_then,
        price_now,
        risk,
        currency,
        expires_at,
      }) => (
        <Page
          title={`${summary(sent)}${isWaiting ? '?' : ''}`}
          badges={
            <>
              <MoneyKind account={view ?? { driver: 'mt5' }} />
              <State of={state} />
            </>
          }
        >
          <Section title={`Asked by ${asked_by}`}>
            <Facts
              facts={{
                Account: <To path={`/accounts/${account}`}>{view?.name ?? account}</To>,
                Order: `${words(sent.type)} ${sent.volume} ${sent.symbol}${sent.action === 'deal' ? '' : ` at ${level(sent.price)}`}`,
                'Price then': price_then,
                'Price now': price_now ?? 'none',
                'Stop loss': level(sent.sl),
                'Take profit': level(sent.tp),
                'Loses at its stop': sent.sl ? money(risk, currency) : 'unlimited: it has no stop',
                ...(isWaiting && { 'Open until': moment(expires_at) }),
              }}
            />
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
                  send={() => http.POST('/v1/accounts/{account}/requests/{request}/approve', here)}
                  result={() => null}
                />
              </Group>
            )}
          </Section>
        </Page>
      )}
    </Loaded>
  );
}

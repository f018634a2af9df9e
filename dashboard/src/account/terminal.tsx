import { Code } from '@mantine/core';
import { capitalized } from '../../../src/wording/for-person';
import { api, type BodyOf, http } from '../api/client';
import { useMay } from '../api/session';
import { Action } from '../ui/form';
import { Copyable, Facts, Hint, Loaded, Section } from '../ui/layout';
import { useAccount } from './context';
import { RemoveAccount } from './remove-account';
import { CAUSE_WORDS, MARGIN_MODE_WORDS, STATUS_WORDS } from './terminal-words';

export function Terminal() {
  const { account, here } = useAccount();
  const facts = {
    Login: account.login,
    Server: account.server,
    Host: account.host ?? 'None',
    Status: capitalized(STATUS_WORDS[account.status]),
    Broker: account.live?.company ?? '–',
    'Margin mode': account.live?.margin_mode ? MARGIN_MODE_WORDS[account.live.margin_mode] : '–',
    Leverage: account.live?.leverage ? `1:${account.live.leverage}` : '–',
    ...(account.causes.length > 0 && { Trouble: account.causes.map((cause) => CAUSE_WORDS[cause]).join(' ') }),
  };
  const mayRead = useMay('manage');
  const log = api.useQuery('get', '/v1/accounts/{account}/logs', here, { enabled: mayRead });
  return (
    <>
      <Section title="Terminal" actions={<Controls />}>
        <Facts facts={facts} />
        <Copyable label="Its id, for programs" text={account.id} />
      </Section>
      {mayRead && (
        <Section title="Log">
          <Loaded query={log}>
            {({ lines }) =>
              lines.length === 0 ? (
                <Hint>Empty. Start the terminal to fill it.</Hint>
              ) : (
                <Code block className="wrap">
                  {lines.join('\n')}
                </Code>
              )
            }
          </Loaded>
        </Section>
      )}
    </>
  );
}

function Controls() {
  const { account, here, named } = useAccount();
  return (
    <>
      <Action
        label="Start"
        title={`Start ${named}`}
        needs="manage"
        button={{ disabled: account.status === 'connected' }}
        send={() => http.POST('/v1/accounts/{account}/start', here)}
      />
      <Action
        label="Restart"
        title={`Restart ${named}`}
        needs="manage"
        send={() => http.POST('/v1/accounts/{account}/restart', here)}
      >
        Positions stay open. Nothing can be traded until the terminal is back.
      </Action>
      <Action
        label="Stop"
        title={`Stop ${named}`}
        needs="manage"
        button={{ disabled: account.desired === 'stopped' }}
        send={() => http.POST('/v1/accounts/{account}/stop', here)}
      >
        Positions stay open at the broker, and no alert, trailing stop or kill switch can reach them until you start it
        again.
      </Action>
      {account.driver === 'mt5' && (
        <Action<BodyOf<'set_account_password'>, unknown>
          label="Set password"
          needs="manage"
          fields={[
            {
              name: 'password',
              label: 'Trading password',
              kind: 'password',
              required: true,
              autoComplete: 'new-password',
            },
          ]}
          send={(body) => http.PUT('/v1/accounts/{account}/password', { ...here, body })}
        />
      )}
      <RemoveAccount />
    </>
  );
}

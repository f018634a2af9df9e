import { List } from '@mantine/core';
import { useState } from 'react';
import { api, type Schemas } from '../api/client';
import { useAccountName, useWorkspaceQuery } from '../api/session';
import { RequestTitle } from '../requests/request-title';
import { daysAgo, moment, words } from '../ui/format';
import { Hint, Loaded, Section, To } from '../ui/layout';

const MAX_SHOWN = 8;
/** Notices of what the dashboard shows anyway, for as long as it lasts. */
const SHOWN_LIVE = [
  'approval_wanted',
  'request_unknown',
  'kill_switch',
  'terminal_down',
  'trading_blocked',
  'disk_trouble',
];
const CALM = ['connected', 'starting', 'stopped'];

export function Attention({ accounts }: { accounts: Schemas['AccountRecord'][] }) {
  const inWorkspace = useWorkspaceQuery();
  const nameOf = useAccountName();
  const unresolved = api.useQuery('get', '/v1/requests/unresolved', inWorkspace);
  const notices = api.useQuery('get', '/v1/notices', inWorkspace);
  const approvals = api.useQuery('get', '/v1/approvals', inWorkspace, { refetchInterval: 2000 });
  const [since] = useState(() => daysAgo(1));

  const items = [
    ...(approvals.data ?? []).map((waiting) => ({
      path: `/approve/${waiting.account}/${waiting.request}`,
      subject: nameOf(waiting.account),
      text: (
        <>
          This waits for your approval: <RequestTitle {...waiting} />.
        </>
      ),
    })),
    ...(unresolved.data ?? [])
      .filter(({ state }) => state === 'unknown')
      .map(({ account, request, sent }) => ({
        path: `/requests/${account}/${request}`,
        subject: nameOf(account),
        text: `The outcome of a request on ${sent.symbol} is unknown. Do not send it again.`,
      })),
    ...accounts
      .filter(({ status, causes }) => !CALM.includes(status) || (status === 'connected' && causes.length > 0))
      .map(({ id, name, status, detail }) => ({
        path: `/accounts/${id}/terminal`,
        subject: name,
        text: status === 'connected' ? (detail ?? '') : `${words(status)}. ${detail ?? ''}`,
      })),
    ...accounts
      .filter((account) => account.entries_held_since)
      .map(({ id, name }) => ({
        path: `/accounts/${id}`,
        subject: name,
        text: 'Entries are held after a restore, until an operator runs fillgate resume.',
      })),
    ...(notices.data?.items ?? [])
      .filter(({ kind, created_at }) => created_at > since && !SHOWN_LIVE.includes(kind))
      .map(({ account, kind, message, created_at }) => ({
        path: account && !kind.startsWith('alert') ? `/accounts/${account}` : '/hooks',
        subject: account ? nameOf(account) : 'Hooks',
        text: `${message} (${moment(created_at)})`,
      })),
  ];
  const lists = [unresolved, approvals, notices];
  // "Nothing" is said only when every list has been read.
  const isKnown = items.length > 0 || lists.every(({ isSuccess }) => isSuccess);

  return (
    <Section title="Needs attention">
      <Loaded query={{ ...(lists.find(({ error }) => error) ?? unresolved), data: isKnown ? items : undefined }}>
        {() =>
          items.length === 0 ? (
            <Hint>Nothing. Unknown outcomes, failed log-ins and the last day's refused alerts show here.</Hint>
          ) : (
            <List size="sm" spacing={6}>
              {items.slice(0, MAX_SHOWN).map(({ path, subject, text }, index) => (
                <List.Item key={`${index} ${path}`} className="wrap">
                  <To path={path}>{subject}</To>: {text}
                </List.Item>
              ))}
              {items.length > MAX_SHOWN && <List.Item>And {items.length - MAX_SHOWN} more.</List.Item>}
            </List>
          )
        }
      </Loaded>
    </Section>
  );
}

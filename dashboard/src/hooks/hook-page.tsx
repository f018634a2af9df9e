import { Alert } from '@mantine/core';
import { Outlet, useNavigate, useParams } from 'react-router';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useFollowWorkspace } from '../api/session';
import { OWN_PASSWORD } from '../shell/sign-in';
import { State } from '../ui/badges';
import { Action } from '../ui/form';
import { Loaded, Page, Tabs } from '../ui/layout';
import { HOOK_FIELDS, showUrl } from './settings';

const TABS = { Targets: '', 'Message builder': '/builder', Alerts: '/alerts', Lanes: '/lanes' };

export function HookPage() {
  const { hook = '' } = useParams();
  const query = api.useQuery('get', '/v1/hooks/{hook}', at({ hook }));
  useFollowWorkspace(query.data?.workspace);
  return (
    <Loaded query={query}>
      {(read) => (
        <Page title={read.name} badges={<State of={read.status} />} actions={<Controls hook={read} />}>
          {read.suspension && (
            <Alert color="yellow" title="This hook opens nothing. Its exits go on.">
              {read.suspension} Choose New URL to shut out whoever knows it, or Keep URL if you trust them.
            </Alert>
          )}
          <Tabs base={`/hooks/${hook}`} tabs={TABS} />
          <Outlet context={read} />
        </Page>
      )}
    </Loaded>
  );
}

function Controls({ hook }: { hook: Schemas['Hook'] }) {
  const here = at({ hook: hook.id });
  const navigate = useNavigate();
  return (
    <>
      <Action<BodyOf<'reveal_hook_url'>, Schemas['HookUrl']>
        label="Reveal URL"
        needs="manage"
        fields={[OWN_PASSWORD]}
        send={(body) => http.POST('/v1/hooks/{hook}/reveal', { ...here, body })}
        result={showUrl}
      />
      <Action<BodyOf<'update_hook'>, unknown>
        label="Edit hook"
        verb="Save"
        needs="manage"
        fields={HOOK_FIELDS}
        initial={hook}
        send={(body) => http.PATCH('/v1/hooks/{hook}', { ...here, body: { units: {}, ...body } })}
      />
      {hook.status !== 'paused' && (
        <Action key="pause" label="Pause" needs="manage" send={() => http.POST('/v1/hooks/{hook}/pause', here)}>
          Its alerts are logged and not traded, exits too. What it has opened stays open.
        </Action>
      )}
      {(hook.status === 'paused' || hook.status === 'halted') && (
        <Action key="resume" label="Resume" needs="manage" send={() => http.POST('/v1/hooks/{hook}/resume', here)}>
          New alerts trade again. Those that came meanwhile do not.
        </Action>
      )}
      {hook.suspension && (
        <Action label="Keep URL" needs="manage" send={() => http.POST('/v1/hooks/{hook}/keep-url', here)}>
          {`${hook.suspension} Whoever knows this URL can open positions with it again.`}
        </Action>
      )}
      <Action
        label="New URL"
        verb="Replace the URL"
        needs="manage"
        send={() => http.POST('/v1/hooks/{hook}/rotate', here).then(() => http.GET('/v1/hooks/{hook}/new-url', here))}
        result={showUrl}
      >
        The present URL stops working at once. Every alert that uses it needs the new one.
      </Action>
      <Action
        label="Delete"
        title={`Delete ${hook.name}`}
        needs="manage"
        color="red"
        send={() => http.DELETE('/v1/hooks/{hook}', here)}
        onDone={() => navigate('/hooks')}
      >
        What it has opened stays open, and no alert can close it any more.
      </Action>
    </>
  );
}

import './hooks.css';
import { Alert, Group } from '@mantine/core';
import { Navigate, Outlet, useMatch, useParams } from 'react-router';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useFollowWorkspace } from '../api/session';
import { OWN_PASSWORD } from '../shell/sign-in';
import { CureButton } from '../ui/failure';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { LoadedPage, Page, Tabs } from '../ui/layout';
import { Sentence } from '../ui/sentence';
import { replaceUrl, showUrl } from './hook-url';
import { StatusBadge } from './labels';
import { HOOK_STATUSES } from './words';

type Hook = Schemas['Hook'];

const TABS = { Targets: '', 'Message builder': '/builder', Alerts: '/alerts', Lanes: '/lanes', Settings: '/settings' };
const TABS_WHEN_DELETED = { Alerts: TABS.Alerts, Lanes: TABS.Lanes };

export function HookPage() {
  const { hook = '' } = useParams();
  const tab = useMatch('/hooks/:hook/:tab/*')?.params.tab ?? '';
  const query = api.useQuery('get', '/v1/hooks/{hook}', { params: { path: { hook }, query: { include: 'deleted' } } });
  useFollowWorkspace(query.data?.workspace);
  return (
    <LoadedPage title="Hook" query={query}>
      {(read) => {
        const isDeleted = read.status === 'deleted';
        // A hook is deleted from its settings, and this can be drawn before that dialog has led to the list.
        const insteadOfTab = tab === 'settings' ? '/hooks' : 'alerts';
        const isGone = isDeleted && !Object.values(TABS_WHEN_DELETED).includes(`/${tab}`);
        return (
          <Page
            title={read.name}
            badges={<StatusBadge status={HOOK_STATUSES[read.status]} />}
            actions={!isDeleted && <Controls hook={read} />}
          >
            <Standing hook={read} />
            <Tabs base={`/hooks/${hook}`} tabs={isDeleted ? TABS_WHEN_DELETED : TABS} />
            {isGone ? <Navigate to={insteadOfTab} replace /> : <Outlet context={read} />}
          </Page>
        );
      }}
    </LoadedPage>
  );
}

/** Why the hook does not trade as usual, if it does not. */
function Standing({ hook: { id, status, suspension, targets, updated_at } }: { hook: Hook }) {
  if (status === 'deleted') {
    return (
      <Alert color="gray">
        This hook was deleted on {moment(updated_at)}, and its URL no longer works. Each alert is kept for 90 days.
      </Alert>
    );
  }
  return (
    <>
      {targets.length === 0 && (
        <Alert color="yellow">
          <Group justify="space-between" gap="xs">
            It has no account yet, so its alerts trade nothing.
            <CureButton cure={{ label: 'Give it an account', path: `/hooks/${id}` }} />
          </Group>
        </Alert>
      )}
      {status === 'paused' && <Alert color="yellow">Its alerts are logged and not traded, exits too.</Alert>}
      {status === 'halted' && (
        <Alert color="yellow">An alert has halted it, so it opens nothing. Its exits go on.</Alert>
      )}
      {suspension && (
        <Alert color="yellow" title="This hook opens nothing. Its exits go on.">
          <Group justify="space-between" gap="xs">
            <span className="wrap">
              <Sentence text={suspension} /> Choose New URL to shut out whoever knows it, or Keep URL if you trust them.
            </span>
            <Action
              label="Keep URL"
              needs="manage"
              send={() => http.POST('/v1/hooks/{hook}/keep-url', at({ hook: id }))}
            >
              Whoever knows this URL can open positions with it again.
            </Action>
          </Group>
        </Alert>
      )}
    </>
  );
}

function Controls({ hook }: { hook: Hook }) {
  const here = at({ hook: hook.id });
  return (
    <>
      <Action<BodyOf<'reveal_hook_url'>, Schemas['HookUrl']>
        label="Reveal URL"
        needs="manage"
        fields={[OWN_PASSWORD]}
        send={(body) => http.POST('/v1/hooks/{hook}/reveal', { ...here, body })}
        result={showUrl}
      />
      <Action label="New URL" verb="Replace the URL" needs="manage" send={() => replaceUrl(hook.id)} result={showUrl}>
        The present URL stops working at once. Every alert that uses it needs the new one.
      </Action>
      {hook.status !== 'paused' && (
        <Action key="pause" label="Pause" needs="manage" send={() => http.POST('/v1/hooks/{hook}/pause', here)}>
          Its alerts are logged and not traded, exits too. What it has opened stays open.
        </Action>
      )}
      {(hook.status === 'paused' || hook.status === 'halted') && (
        <Action
          key="resume"
          label="Resume"
          needs="manage"
          button={{ variant: 'filled' }}
          send={() => http.POST('/v1/hooks/{hook}/resume', here)}
        >
          New alerts trade again. Those that came meanwhile do not.
        </Action>
      )}
    </>
  );
}

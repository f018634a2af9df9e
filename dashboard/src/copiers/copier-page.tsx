import './copiers.css';
import { Alert, Text } from '@mantine/core';
import { Outlet, useParams } from 'react-router';
import { counted } from '../../../src/wording/for-person';
import { api, at, http, Refusal, type Schemas } from '../api/client';
import { useFollowWorkspace } from '../api/session';
import { StatusBadge } from '../hooks/labels';
import { Action } from '../ui/form';
import { LoadedPage, Page, Tabs, To, Warnings } from '../ui/layout';
import { Sentence } from '../ui/sentence';
import { Confirmation } from './confirmation';
import { COPIER_STATUSES } from './words';

type Copier = Schemas['Copier'];

const TABS = { 'Side by side': '', Log: '/log', Followers: '/followers', Settings: '/settings' };

export function CopierPage() {
  const { copier = '' } = useParams();
  const query = api.useQuery('get', '/v1/copiers/{copier}', at({ copier }));
  useFollowWorkspace(query.data?.workspace);
  // A deleted copier goes by itself when its last copy closes, and must not stay in view as it was.
  if (query.data && query.error instanceof Refusal && query.error.status === 404) {
    return (
      <Page title={query.data.name}>
        <Alert color="gray">This copier has been deleted.</Alert>
        <To path="/copiers">Go to the copiers</To>
      </Page>
    );
  }
  return (
    <LoadedPage title="Copier" query={query}>
      {(read) => (
        <Page
          title={read.name}
          badges={<StatusBadge status={COPIER_STATUSES[read.status]} />}
          actions={<Controls copier={read} />}
        >
          <Text size="sm" className="wrap">
            Copies <To path={`/accounts/${read.leader}`}>{read.leader_name}</To> to{' '}
            {counted(read.followers.length, 'account')}.
          </Text>
          <Standing copier={read} />
          <Tabs base={`/copiers/${copier}`} tabs={TABS} />
          <Outlet context={read} />
        </Page>
      )}
    </LoadedPage>
  );
}

/** Why the copier does not trade as usual, if it does not. */
function Standing({ copier }: { copier: Copier }) {
  const { status, suspension, warnings } = copier;
  return (
    <>
      {status === 'paused' && <Alert color="yellow">It opens nothing. Its copies still close with the leader.</Alert>}
      {status === 'suspended' && (
        <Alert color="yellow" title="It opens nothing until a person resumes it. Its copies still close.">
          <Sentence text={suspension} />
        </Alert>
      )}
      {status === 'ending' ? (
        <Alert color="gray">This copier was deleted. It opens nothing, and goes when its last copy has closed.</Alert>
      ) : (
        <Confirmation copier={copier} />
      )}
      <Warnings texts={warnings} />
    </>
  );
}

function Controls({ copier: { id, name, status } }: { copier: Copier }) {
  const here = at({ copier: id });
  if (status === 'ending') return null;
  return status === 'active' ? (
    <Action
      key="pause"
      label="Pause copier"
      title={`Pause ${name}`}
      needs="trade"
      send={() => http.POST('/v1/copiers/{copier}/pause', here)}
    >
      It opens nothing more. The copies that are open still close when the leader closes.
    </Action>
  ) : (
    <Action
      key="resume"
      label="Resume copier"
      title={`Resume ${name}`}
      needs="manage"
      button={{ variant: 'filled' }}
      send={() => http.POST('/v1/copiers/{copier}/resume', here)}
    >
      New trades are copied again. What the leader opened meanwhile is not, unless you bring the followers into line.
    </Action>
  );
}

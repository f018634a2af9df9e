import { useParams } from 'react-router';
import { api } from '../api/client';
import { useSession } from '../api/session';
import { Requests } from '../requests/requests-page';
import { Loaded, Section } from '../ui/layout';
import { useCursor } from '../ui/rows';

export function CredentialTrades() {
  const path = { workspace: useSession().workspace.id, credential: useParams().credential ?? '' };
  const { query, pager } = useCursor();
  const log = api.useQuery('get', '/v1/workspaces/{workspace}/credentials/{credential}/requests', {
    params: { path, query },
  });
  return (
    <Section title="Its trades" hint={path.credential}>
      <Loaded query={log}>
        {({ items, next }) => (
          <>
            <Requests rows={items} empty="It has asked for no trade that is still on record." />
            {pager(next)}
          </>
        )}
      </Loaded>
    </Section>
  );
}

import { useParams } from 'react-router';
import { api } from '../api/client';
import { useNames } from '../api/names';
import { useMay, useSession } from '../api/session';
import { Requests } from '../requests/requests-page';
import { Loaded, Section, To } from '../ui/layout';
import { useCursor } from '../ui/rows';

export function CredentialTrades() {
  const credential = useParams().credential ?? '';
  const path = { workspace: useSession().workspace.id, credential };
  const { query, pager } = useCursor();
  const log = api.useQuery('get', '/v1/workspaces/{workspace}/credentials/{credential}/requests', {
    params: { path, query },
  });
  const known = useNames([credential]).get(credential);
  const audit = useMay('manage') && <To path={`/settings/audit?actor=${credential}`}>Everything that it did</To>;
  return (
    <Section
      title={known ? `Trades of ${known.name}` : 'Trades'}
      hint={known?.gone ? 'Its access has been revoked.' : undefined}
      actions={audit}
    >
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

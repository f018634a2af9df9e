import { useNavigate } from 'react-router';
import { LOSS_FIELDS, SIZE_FIELDS } from '../account/limit-fields';
import { api, http, type BodyOf, type Schemas } from '../api/client';
import { useAccounts, useSession } from '../api/session';
import { State } from '../ui/badges';
import { nestedIn, type Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Loaded, Page, Section, To } from '../ui/layout';
import { Rows, useCursor } from '../ui/rows';

type Draft = BodyOf<'create_competition'>;

export function CompetitionsPage() {
  const { query, pager } = useCursor();
  // An operator sees everyone's drafts too.
  const list = api.useQuery('get', useSession().me.operator ? '/v1/admin/competitions' : '/v1/competitions', {
    params: { query },
  });
  return (
    <Page title="Competitions" actions={<Create />}>
      <Section title="On paper accounts">
        <Loaded query={list}>
          {({ items, next }) => (
            <>
              <Rows
                rows={items}
                id={({ slug }) => slug}
                empty="None yet. Create one to compare agents under equal rules before any gets real money."
                columns={{
                  Competition: ({ slug, title }) => <To path={`/competitions/${slug}`}>{title}</To>,
                  Status: ({ status, flag }) => <State of={flag ? 'flagged' : status.toLowerCase()} />,
                  Starts: ({ starts_at }) => moment(starts_at),
                  Ends: ({ ends_at }) => moment(ends_at),
                  Entrants: ({ entrants }) => entrants,
                }}
              />
              {pager(next)}
            </>
          )}
        </Loaded>
      </Section>
    </Page>
  );
}

function Create() {
  const navigate = useNavigate();
  const sources = useAccounts().data?.map(({ id, name }) => ({ value: id, label: name }));
  const rules = [...LOSS_FIELDS, ...SIZE_FIELDS].map(nestedIn('limits'));
  return (
    <Action<Draft, Schemas['Competition']>
      label="Create competition"
      verb="Create draft"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[
        { name: 'title', label: 'Title', required: true, half: true },
        { name: 'slug', label: 'Slug', required: true, half: true, hint: 'Such as spring-cup.' },
        { name: 'description', label: 'Description', kind: 'lines' },
        { name: 'starts_at', label: 'Starts', kind: 'datetime-local', required: true },
        { name: 'ends_at', label: 'Ends', kind: 'datetime-local', required: true },
        { name: 'symbols', label: 'Symbols', kind: 'list', required: true },
        {
          name: 'follows',
          label: 'Prices from',
          options: sources,
          hint: 'With none, a random walk. Entrants see its quotes, and nothing else of it.',
        },
        {
          name: 'ranking',
          label: 'Ranked by',
          options: ['return', 'return_over_drawdown'],
          required: true,
          half: true,
        },
        { name: 'max_entrants', label: 'Most entrants', kind: 'number', half: true },
        { name: 'vetted', label: 'Entrants wait until an operator admits them', kind: 'switch' },
        ...(rules as Fields<Draft>),
      ]}
      initial={{ symbols: ['EURUSD', 'XAUUSD'], max_entrants: 100, limits: { daily_loss: { lift_at_reset: true } } }}
      send={(body) => http.POST('/v1/competitions', { body })}
      onDone={({ slug }) => navigate(`/competitions/${slug}`)}
    />
  );
}

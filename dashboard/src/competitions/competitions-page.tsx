import { useNavigate } from 'react-router';
import { api, http, type BodyOf, type Schemas } from '../api/client';
import { useAccounts, useSession } from '../api/session';
import { State } from '../ui/badges';
import type { Field, Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Loaded, Page, Section, To } from '../ui/layout';
import { Rows, useCursor } from '../ui/rows';
import { draftFields, LIMIT_FIELDS, slugFor } from './fields';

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
                  Entrants: ({ entrants, waiting }) => (waiting > 0 ? `${entrants}, and ${waiting} waiting` : entrants),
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

const SLUG: Field = {
  name: 'slug',
  label: 'Name in links',
  hint: 'Such as spring-cup. Left empty, it is made from the title. It cannot be changed later.',
};

function Create() {
  const navigate = useNavigate();
  const terms: Field[] = draftFields(useAccounts().data);
  const limits = LIMIT_FIELDS.map((field, index) => ({
    ...field,
    section: index === 0 ? 'Limits for every entrant' : undefined,
  }));
  return (
    <Action<Omit<Draft, 'slug'> & { slug?: string }, Schemas['Competition']>
      label="Create competition"
      verb="Create draft"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[...terms.toSpliced(1, 0, SLUG), ...limits] as Fields<Draft>}
      initial={{ symbols: ['EURUSD', 'XAUUSD'], max_entrants: 100, limits: { daily_loss: { lift_at_reset: true } } }}
      send={(body) => http.POST('/v1/competitions', { body: { ...body, slug: body.slug ?? slugFor(body.title) } })}
      onDone={({ slug }) => navigate(`/competitions/${slug}`)}
    />
  );
}

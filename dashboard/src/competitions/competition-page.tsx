import { useParams } from 'react-router';
import { api, at, http, type BodyOf, type Schemas } from '../api/client';
import { useSession } from '../api/session';
import { State } from '../ui/badges';
import type { Field } from '../ui/fields';
import { Action } from '../ui/form';
import { Copyable, Loaded, Page, Section, Warnings } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Standings, Terms } from './terms';

type Competition = Schemas['Competition'];

export function CompetitionPage() {
  const here = at({ slug: useParams().slug ?? '' });
  const query = api.useQuery('get', '/v1/competitions/{slug}', here);
  const board = api.useQuery('get', '/v1/competitions/{slug}/leaderboard', here);
  const { operator } = useSession().me;
  return (
    <Loaded query={query}>
      {(competition) => (
        <Page
          title={competition.title}
          badges={<State of={competition.status.toLowerCase()} />}
          actions={
            <>
              {competition.status === 'DRAFT' && <Launch competition={competition} />}
              {operator && <Oversee competition={competition} />}
            </>
          }
        >
          {competition.flag && <Warnings texts={[`It is flagged, and so hidden: ${competition.flag}`]} />}
          <Section title="Terms">
            <Terms competition={competition} />
            {competition.status !== 'DRAFT' && (
              <Copyable label="Public leaderboard" text={competition.leaderboard_url} />
            )}
          </Section>
          <Loaded query={board}>{(read) => <Standings board={read} />}</Loaded>
          {operator && <Entries competition={competition} />}
        </Page>
      )}
    </Loaded>
  );
}

function Launch({ competition: { slug, yours, bankroll, currency } }: { competition: Competition }) {
  const here = at({ slug });
  return (
    <>
      {yours && (
        <Action<BodyOf<'fund_competition'>, unknown>
          label="Fund"
          needs="manage"
          initial={{ bankroll: bankroll ?? 10_000 }}
          fields={[{ name: 'bankroll', label: `Paper ${currency} for each entrant`, kind: 'number', required: true }]}
          send={(body) => http.POST('/v1/competitions/{slug}/fund', { ...here, body })}
        />
      )}
      <Action
        label="Publish"
        needs="manage"
        button={{ variant: 'filled', disabled: bankroll === null }}
        send={() =>
          http.POST(yours ? '/v1/competitions/{slug}/publish' : '/v1/admin/competitions/{slug}/publish', here)
        }
      >
        Agents can then join, and anyone can see the leaderboard.
      </Action>
    </>
  );
}

function Oversee({ competition }: { competition: Competition }) {
  const here = at({ slug: competition.slug });
  const flagged = competition.flag === null;
  return (
    <>
      <Action<BodyOf<'admin_edit_competition'>, unknown>
        label="Edit"
        verb="Save"
        needs={undefined}
        initial={{ ...competition, starts_at: '', ends_at: '' }}
        fields={[
          { name: 'title', label: 'Title', required: true },
          { name: 'description', label: 'Description', kind: 'lines' },
          { name: 'max_entrants', label: 'Most entrants', kind: 'number' },
          { name: 'starts_at', label: 'New start', kind: 'datetime-local' },
          { name: 'ends_at', label: 'New end', kind: 'datetime-local', hint: 'Only while nobody has joined.' },
        ]}
        send={(body) => http.PATCH('/v1/admin/competitions/{slug}', { ...here, body: { description: '', ...body } })}
      />
      <Action<{ reason?: string }, unknown>
        label={flagged ? 'Flag' : 'Clear flag'}
        needs={undefined}
        fields={flagged ? [REASON] : []}
        send={(body) => http.POST('/v1/admin/competitions/{slug}/flag', { ...here, body: { ...body, flagged } })}
      />
    </>
  );
}

const REASON: Field<'reason'> = { name: 'reason', label: 'Reason' };

function Entries({ competition: { slug, status } }: { competition: Competition }) {
  const entries = api.useQuery('get', '/v1/admin/competitions/{slug}/entries', at({ slug }));
  const ruling = (entry: Schemas['CompetitionEntry'], label: string, verb: 'admit' | 'disqualify') => (
    <Action<{ reason?: string }, unknown>
      label={label}
      title={`${label} ${entry.name}`}
      needs={undefined}
      fields={[REASON]}
      send={(body) =>
        http.POST(`/v1/admin/competitions/{slug}/entries/{entry}/${verb}`, {
          ...at({ slug, entry: entry.entry }),
          body,
        })
      }
    />
  );
  return (
    <Section title="Entries">
      <Loaded query={entries}>
        {(rows) => (
          <Rows
            rows={rows}
            id={({ entry }) => entry}
            empty="None."
            columns={{ Entrant: ({ name }) => name, Status: (entry) => <State of={entry.status} /> }}
            actions={(entry) =>
              status !== 'SETTLED' && (
                <>
                  {entry.status !== 'admitted' && ruling(entry, 'Admit', 'admit')}
                  {entry.status !== 'disqualified' && ruling(entry, 'Disqualify', 'disqualify')}
                </>
              )
            }
          />
        )}
      </Loaded>
    </Section>
  );
}

import { api, at, http, type Schemas } from '../api/client';
import { useSession } from '../api/session';
import { State } from '../ui/badges';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';

type Entrant = Schemas['Entrant'];

const RULINGS = {
  admit: { label: 'Admit', effect: 'It can then trade its paper account, and is ranked.' },
  disqualify: { label: 'Disqualify', effect: 'It leaves the ranking, and its paper positions are closed.' },
};

function Ruling({ slug, entrant, verb }: { slug: string; entrant: Entrant; verb: keyof typeof RULINGS }) {
  const { label, effect } = RULINGS[verb];
  const here = at({ slug, entry: entrant.entry });
  return (
    <Action<{ reason?: string }, unknown>
      label={label}
      title={`${label} ${entrant.name}`}
      needs={undefined}
      fields={[{ name: 'reason', label: 'Reason', hint: 'For the audit log.' }]}
      send={(body) => http.POST(`/v1/admin/competitions/{slug}/entries/{entry}/${verb}`, { ...here, body })}
    >
      {effect}
    </Action>
  );
}

const waitingFirst = (a: Entrant, b: Entrant) => Number(b.status === 'pending') - Number(a.status === 'pending');

/** For its organiser, and for operators, who alone admit and disqualify. */
export function Entrants({ competition: { slug, status, waiting } }: { competition: Schemas['Competition'] }) {
  const { operator } = useSession().me;
  const path = operator ? '/v1/admin/competitions/{slug}/entries' : '/v1/competitions/{slug}/entries';
  const entrants = api.useQuery('get', path, at({ slug }));
  const who = waiting === 1 ? '1 entrant waits' : `${waiting} entrants wait`;
  const rulings = (entrant: Entrant) => (
    <>
      {entrant.status !== 'admitted' && <Ruling slug={slug} entrant={entrant} verb="admit" />}
      {entrant.status !== 'disqualified' && <Ruling slug={slug} entrant={entrant} verb="disqualify" />}
    </>
  );
  return (
    <Section
      title="Entrants"
      hint={waiting > 0 ? `${who} to be admitted${operator ? '' : ' by an operator of this gateway'}.` : undefined}
    >
      <Loaded query={entrants}>
        {(rows: Entrant[]) => (
          <Rows
            rows={rows.toSorted(waitingFirst)}
            id={({ entry }) => entry}
            empty="Nobody has joined yet."
            columns={{
              Entrant: ({ name }) => name,
              Joined: ({ joined_at }) => moment(joined_at),
              Status: (entrant) => <State of={entrant.status === 'pending' ? 'waiting' : entrant.status} />,
            }}
            actions={operator && status !== 'SETTLED' ? rulings : undefined}
          />
        )}
      </Loaded>
    </Section>
  );
}

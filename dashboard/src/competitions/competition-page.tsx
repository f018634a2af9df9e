import { Alert } from '@mantine/core';
import { useParams } from 'react-router';
import { api, at, http, type BodyOf, type Schemas } from '../api/client';
import { useSession } from '../api/session';
import { State } from '../ui/badges';
import { Action } from '../ui/form';
import { Copyable, Loaded, Page, Section } from '../ui/layout';
import { EditDraft, Launch } from './draft';
import { Entrants } from './entrants';
import { asTyped, BASIC_FIELDS } from './fields';
import { HowToJoin } from './how-to-join';
import { Standings, Terms } from './terms';

type Competition = Schemas['Competition'];

export function CompetitionPage() {
  const query = api.useQuery('get', '/v1/competitions/{slug}', at({ slug: useParams().slug ?? '' }));
  const { operator } = useSession().me;
  const competition = query.data;
  if (!competition) {
    return (
      <Page title="Competition">
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    );
  }
  const { title, status, yours, flag, leaderboard_url } = competition;
  const isDraft = status === 'DRAFT';
  const actions = (
    <>
      {isDraft && yours ? <EditDraft competition={competition} /> : operator && <Edit competition={competition} />}
      {operator && <Flag competition={competition} />}
    </>
  );
  return (
    <Page title={title} badges={<State of={status.toLowerCase()} />} actions={actions}>
      <Loaded query={query}>{() => null}</Loaded>
      {flag && <Alert color="yellow">An operator has flagged it, so it is hidden and takes no entrants: {flag}</Alert>}
      {isDraft && <Launch competition={competition} readAtMs={query.dataUpdatedAt} />}
      <Section title="Terms">
        <Terms competition={competition} />
        {!isDraft && <Copyable label="Public leaderboard" text={leaderboard_url} />}
      </Section>
      {!isDraft && <Ranking competition={competition} />}
      {!isDraft && (yours || operator) && <Entrants competition={competition} />}
      <HowToJoin competition={competition} />
    </Page>
  );
}

function Ranking({ competition: { slug } }: { competition: Competition }) {
  const board = api.useQuery('get', '/v1/competitions/{slug}/leaderboard', at({ slug }));
  return <Loaded query={board}>{(read) => <Standings board={read} />}</Loaded>;
}

function Edit({ competition }: { competition: Competition }) {
  return (
    <Action<BodyOf<'admin_edit_competition'>, unknown>
      label="Edit"
      verb="Save"
      needs={undefined}
      onlyChanges
      initial={asTyped(competition)}
      fields={BASIC_FIELDS}
      send={(body) => http.PATCH('/v1/admin/competitions/{slug}', { ...at({ slug: competition.slug }), body })}
    >
      Its start and end can change only while nobody has joined.
    </Action>
  );
}

function Flag({ competition: { slug, flag } }: { competition: Competition }) {
  const flagged = flag === null;
  return (
    <Action<{ reason?: string }, unknown>
      label={flagged ? 'Flag' : 'Clear flag'}
      needs={undefined}
      fields={flagged ? [{ name: 'reason', label: 'Reason', hint: 'Its organiser sees it.' }] : []}
      send={(body) => http.POST('/v1/admin/competitions/{slug}/flag', { ...at({ slug }), body: { ...body, flagged } })}
    >
      {flagged ? 'It is hidden and takes no new entrants. It still runs and settles.' : 'It is shown again.'}
    </Action>
  );
}

import { Group, Text } from '@mantine/core';
import { counted } from '../../../src/wording/for-person';
import { at, http, type Schemas } from '../api/client';
import { useAccounts } from '../api/session';
import { StatusBadge } from '../hooks/labels';
import type { Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { Section, To } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Sentence } from '../ui/sentence';
import { useCopier } from './context';
import { atFormFields } from './copier-fields';
import { type Ending, ENDING_FIELDS, endingVerb } from './ending';
import { Example } from './example';
import {
  COPY_OPEN_FIELD,
  FIRST_TERMS,
  renamedTerms,
  termFields,
  termsBody,
  type TypedTerms,
  typedTerms,
} from './follower-fields';
import { describeSizing } from './sizing';
import { followerStatus } from './words';

type Follower = Schemas['Follower'];
type NewFollower = TypedTerms & { account: string; copy_open: boolean };

export function Followers() {
  const { copier } = useCopier();
  const isEnding = copier.status === 'ending';
  return (
    <Section title="Followers" actions={!isEnding && <AddFollower />}>
      <Rows
        rows={copier.followers}
        id={({ account }) => account}
        empty="None, so nothing is copied. Add an account as a follower."
        columns={{
          Account: ({ account, name }) => <To path={`/accounts/${account}`}>{name}</To>,
          Status: (follower) => <StatusBadge status={followerStatus(follower, copier)} />,
          Trades: (follower) => <Terms follower={follower} />,
        }}
        actions={(follower) => (
          <Group gap={6} wrap="nowrap" className="follower-actions">
            {!isEnding && follower.status !== 'ending' && <Changes follower={follower} />}
            <Remove follower={follower} />
          </Group>
        )}
      />
    </Section>
  );
}

function Terms({ follower }: { follower: Follower }) {
  const { sizing, reverse, copy_levels, max_lots, to_confirm, warnings } = follower;
  const parts = [
    describeSizing(sizing),
    `at most ${counted(max_lots, 'lot')}`,
    reverse && 'the other side',
    !copy_levels && 'without stop losses and take profits',
  ];
  // What is to be confirmed stands at the top of the page, with its button.
  const others = warnings.filter((warning) => !to_confirm.some(({ message }) => warning.includes(message)));
  return (
    <div className="prose">
      {parts.filter(Boolean).join(' · ')}
      {others.map((warning) => (
        <Text key={warning} size="sm" c="var(--mantine-color-yellow-light-color)">
          <Sentence text={warning} />
        </Text>
      ))}
    </div>
  );
}

function AddFollower() {
  const { copier, here } = useCopier();
  const taken = [copier.leader, ...copier.followers.flatMap((each) => (each.status === 'ending' ? [] : each.account))];
  const options = useAccounts()
    .data?.filter(({ id }) => !taken.includes(id))
    .map(({ id, name }) => ({ value: id, label: name }));
  const terms = termFields((terms, { account }) => (
    <Example terms={terms} leader={copier.leader} followers={account ? [String(account)] : []} />
  ));
  return (
    <Action<NewFollower, unknown>
      label="Add follower"
      needs="manage"
      button={{ disabled: !options?.length }}
      fields={
        [
          { name: 'account', label: 'Account', required: true, options },
          ...terms,
          COPY_OPEN_FIELD,
        ] as Fields<NewFollower>
      }
      initial={typedTerms(FIRST_TERMS)}
      send={({ account, copy_open, ...asked }) =>
        http
          .POST('/v1/copiers/{copier}/followers', { ...here, body: { account, copy_open, ...termsBody(asked) } })
          .catch(atFormFields(renamedTerms(asked)))
      }
    />
  );
}

function Changes({ follower }: { follower: Follower }) {
  const { copier, path } = useCopier();
  const { account, name, paused } = follower;
  const route = '/v1/copiers/{copier}/followers/{account}';
  const here = at({ ...path, account });
  const verb = paused ? 'Resume' : 'Pause';
  return (
    <>
      <Action<TypedTerms, unknown>
        label="Edit"
        title={`How ${name} follows`}
        verb="Save"
        onlyChanges
        needs="manage"
        fields={termFields((terms) => (
          <Example terms={terms} leader={copier.leader} followers={[account]} />
        ))}
        initial={typedTerms(follower)}
        send={(asked) =>
          http.PATCH(route, { ...here, body: termsBody(asked) }).catch(atFormFields(renamedTerms(asked)))
        }
      >
        A change holds for new trades. Open copies keep their size.
      </Action>
      <Action
        key={verb}
        label={verb}
        title={`${verb} copying to ${name}`}
        needs="manage"
        send={() => http.PATCH(route, { ...here, body: { paused: !paused } })}
      >
        {paused
          ? 'New trades are copied to it again. What the leader opened meanwhile is not, unless you bring it into line.'
          : 'It opens nothing more. Its open copies still close when the leader closes.'}
      </Action>
    </>
  );
}

function Remove({ follower: { account, name, status } }: { follower: Follower }) {
  const { copier, path } = useCopier();
  // The last follower of a deleted copier takes the copier with it, so that is chosen in the settings.
  if (copier.status === 'ending') return null;
  return (
    <Action<Ending, unknown>
      label={status === 'ending' ? 'Choose again' : 'Remove'}
      title={`Stop copying to ${name}`}
      verb={endingVerb('Remove')}
      needs="manage"
      color="red"
      fields={ENDING_FIELDS}
      send={(query) =>
        http.DELETE('/v1/copiers/{copier}/followers/{account}', { params: { path: { ...path, account }, query } })
      }
    >
      It opens nothing more for this copier.
    </Action>
  );
}

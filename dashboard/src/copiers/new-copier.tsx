import { Box } from '@mantine/core';
import { useNavigate } from 'react-router';
import { http, type Schemas } from '../api/client';
import { useAccounts, useMay, useSession } from '../api/session';
import type { Field, Fields } from '../ui/fields';
import { Form } from '../ui/form';
import { Hint, Loaded, Page, Section, To } from '../ui/layout';
import {
  atFormFields,
  FIRST_RULES,
  NAME_FIELD,
  renamedRules,
  ruleFields,
  rulesBody,
  type TypedRules,
  typedRules,
} from './copier-fields';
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

type Asked = TypedRules & TypedTerms & { name: string; leader: string; followers: string[]; copy_open: boolean };

export function NewCopierPage() {
  const accounts = useAccounts();
  const mayManage = useMay('manage');
  return (
    <Page title="New copier">
      <Box maw={720}>
        <Section title="Who copies whom">
          <Loaded query={accounts}>
            {(all) => {
              if (!mayManage) return <Hint>Only an owner or an admin can create a copier.</Hint>;
              if (all.length >= 2) return <NewCopierForm accounts={all} />;
              return (
                <Hint>
                  A copier needs two accounts: one that leads and one that follows. <To path="/">Add an account</To>{' '}
                  first. Paper accounts are enough to try it.
                </Hint>
              );
            }}
          </Loaded>
        </Section>
      </Box>
    </Page>
  );
}

function fieldsFor(accounts: Schemas['AccountRecord'][]): Field[] {
  const options = accounts.map(({ id, name }) => ({ value: id, label: name }));
  return [
    NAME_FIELD,
    {
      name: 'leader',
      label: 'Leader',
      required: true,
      options: [{ value: '', label: 'Choose an account' }, ...options],
      hint: 'The account that you trade. The copier only reads it, so an investor password is enough.',
    },
    {
      name: 'followers',
      label: 'Followers',
      kind: 'checks',
      required: true,
      options,
      except: 'leader',
      hint: 'Each keeps its own limits, and can be given its own size afterwards.',
    },
    ...termFields((terms, { leader, followers }) => (
      <Example terms={terms} leader={String(leader)} followers={Array.isArray(followers) ? followers : []} />
    )),
    COPY_OPEN_FIELD,
    ...ruleFields(({ leader }) => (leader ? [String(leader)] : [])).map((field) => ({ ...field, folded: true })),
  ];
}

function NewCopierForm({ accounts }: { accounts: Schemas['AccountRecord'][] }) {
  const { workspace } = useSession();
  const navigate = useNavigate();
  function create(asked: Asked) {
    const { name, leader, copy_open } = asked;
    const followers = asked.followers.map((account) => ({ account, ...termsBody(asked) }));
    return http
      .POST('/v1/copiers', {
        body: { ...rulesBody(asked), workspace: workspace.id, name, leader, followers, copy_open },
      })
      .catch(atFormFields({ ...renamedRules(asked), ...renamedTerms(asked), account: 'followers' }));
  }
  return (
    <Form<Asked, Schemas['Copier']>
      verb="Start copying"
      fields={fieldsFor(accounts) as Fields<Asked>}
      initial={{ ...typedRules(FIRST_RULES), ...typedTerms(FIRST_TERMS) }}
      send={create}
      onDone={({ id }) => navigate(`/copiers/${id}`, { replace: true })}
    />
  );
}

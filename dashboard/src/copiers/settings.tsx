import { Box } from '@mantine/core';
import { useNavigate } from 'react-router';
import { http } from '../api/client';
import { useMay } from '../api/session';
import { Action, Form } from '../ui/form';
import { Hint, Section } from '../ui/layout';
import { useCopier } from './context';
import {
  atFormFields,
  NAME_FIELD,
  renamedRules,
  ruleFields,
  rulesBody,
  type TypedRules,
  typedRules,
} from './copier-fields';
import { type Ending, ENDING_FIELDS, endingVerb } from './ending';

export function CopierSettings() {
  const { copier, here, path } = useCopier();
  const navigate = useNavigate();
  const mayManage = useMay('manage');
  const isEnding = copier.status === 'ending';
  const remove = (
    <Action<Ending, unknown>
      label={isEnding ? 'Choose again' : 'Delete'}
      title={`Delete ${copier.name}`}
      verb={endingVerb('Delete')}
      needs="manage"
      color="red"
      fields={ENDING_FIELDS}
      send={(query) => http.DELETE('/v1/copiers/{copier}', { params: { path, query } })}
      onDone={() => navigate('/copiers')}
    >
      It opens nothing more, on any follower.
    </Action>
  );
  return (
    <>
      {!isEnding && (
        <Section title="Settings" hint="They decide what is opened. A copy that is open is followed to its close.">
          {!mayManage && <Hint>Only an owner or an admin can change these.</Hint>}
          <Box component="fieldset" disabled={!mayManage} maw={560} miw={0} m={0} p={0} bd={0}>
            <Form<TypedRules, unknown>
              key={copier.id}
              page
              onlyChanges
              verb="Save"
              fields={[NAME_FIELD, ...ruleFields([copier.leader])]}
              initial={typedRules(copier)}
              send={(changes) =>
                http
                  .PATCH('/v1/copiers/{copier}', { ...here, body: rulesBody(changes) })
                  .catch(atFormFields(renamedRules(changes)))
              }
            />
          </Box>
        </Section>
      )}
      {isEnding && (
        <Section
          title="Its last copies"
          hint="An owner or an admin can close them now, or leave them."
          actions={remove}
        />
      )}
      {mayManage && !isEnding && (
        <Section title="Delete this copier" hint="You choose what becomes of its open copies." actions={remove} />
      )}
    </>
  );
}

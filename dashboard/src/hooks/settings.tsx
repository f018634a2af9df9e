import { Box } from '@mantine/core';
import { useNavigate } from 'react-router';
import { http } from '../api/client';
import { useMay } from '../api/session';
import { Action, Form } from '../ui/form';
import { Hint, Section } from '../ui/layout';
import { forgetDraft } from './builder/stored-draft';
import { useHook } from './context';
import { HOOK_FIELDS, settingsBody, type TypedSettings } from './hook-fields';
import { typedMove } from './move-fields';

export function HookSettings() {
  const { hook, here } = useHook();
  const navigate = useNavigate();
  const mayManage = useMay('manage');
  const remove = (
    <Action
      label="Delete"
      title={`Delete ${hook.name}`}
      needs="manage"
      color="red"
      send={() => http.DELETE('/v1/hooks/{hook}', here)}
      onDone={() => {
        forgetDraft(hook.id);
        return navigate('/hooks');
      }}
    >
      What it has opened stays open, and no alert can close it any more. Its managed stops go on until you release them
      on their positions.
    </Action>
  );
  return (
    <>
      <Section title="Settings">
        {!mayManage && <Hint>Only an owner or an admin can change these.</Hint>}
        <Box component="fieldset" disabled={!mayManage} maw={560} miw={0} m={0} p={0} bd={0}>
          <Form<TypedSettings, unknown>
            key={hook.id}
            page
            onlyChanges
            verb="Save"
            fields={HOOK_FIELDS}
            initial={{ ...hook, ...typedMove(hook.maxMove) }}
            send={(changes) => http.PATCH('/v1/hooks/{hook}', { ...here, body: settingsBody(changes) })}
          />
        </Box>
      </Section>
      {mayManage && (
        <Section
          title="Delete this hook"
          hint="Its URL stops working for good. Its alert log can still be read, from the Hooks page."
          actions={remove}
        />
      )}
    </>
  );
}

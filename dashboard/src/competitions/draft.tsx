import { Group, Text } from '@mantine/core';
import { useNavigate } from 'react-router';
import { at, http, type BodyOf, type Schemas } from '../api/client';
import { useAccounts } from '../api/session';
import { typedLimits } from '../limits/fields';
import type { Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { Section } from '../ui/layout';
import { asTyped, draftFields, LIMIT_FIELDS, withUnshown } from './fields';

type Competition = Schemas['Competition'];
type DraftEdit = BodyOf<'edit_competition'>;

function whyNotPublish({ bankroll, ends_at, yours }: Competition, nowMs: number): string | undefined {
  if (Date.parse(ends_at) <= nowMs) return 'Publish is off because its end has passed. Edit it, and set a later end.';
  if (bankroll !== null) return undefined;
  return yours
    ? 'Publish is off until it is funded. Choose how much paper money each entrant gets.'
    : 'Publish is off until its organiser has funded it.';
}

/** `readAtMs` is when the competition was last read. */
export function Launch({ competition, readAtMs }: { competition: Competition; readAtMs: number }) {
  const { slug, yours, bankroll, currency } = competition;
  const here = at({ slug });
  const obstacle = whyNotPublish(competition, readAtMs);
  return (
    <Section title="Not published yet">
      <Text size="sm">{obstacle ?? 'It is ready. Only its organiser and operators see it until it is published.'}</Text>
      <Group gap="xs">
        {yours && (
          <Action<BodyOf<'fund_competition'>, unknown>
            label={bankroll === null ? 'Fund' : 'Change bankroll'}
            verb="Fund"
            needs="manage"
            button={bankroll === null ? { variant: 'filled' } : undefined}
            initial={{ bankroll: bankroll ?? 10_000 }}
            fields={[{ name: 'bankroll', label: `Paper ${currency} for each entrant`, kind: 'number', required: true }]}
            send={(body) => http.POST('/v1/competitions/{slug}/fund', { ...here, body })}
          />
        )}
        <Action
          label="Publish"
          needs={yours ? 'manage' : undefined}
          button={{ variant: 'filled', disabled: obstacle !== undefined }}
          send={() =>
            http.POST(yours ? '/v1/competitions/{slug}/publish' : '/v1/admin/competitions/{slug}/publish', here)
          }
        >
          Agents can then join, and anyone can see the leaderboard. Its organiser can no longer edit or delete it.
        </Action>
      </Group>
    </Section>
  );
}

export function EditDraft({ competition }: { competition: Competition }) {
  const { slug, title, follows, limits } = competition;
  const here = at({ slug });
  const navigate = useNavigate();
  const save = (body: DraftEdit) => http.PATCH('/v1/competitions/{slug}', { ...here, body });
  return (
    <>
      <Action<DraftEdit, unknown>
        label="Edit"
        title="Edit the draft"
        verb="Save"
        needs="manage"
        onlyChanges
        initial={asTyped(competition)}
        fields={draftFields(useAccounts().data, follows)}
        send={save}
      />
      <Action<DraftEdit, unknown>
        label="Edit limits"
        title="Limits for every entrant"
        verb="Save"
        needs="manage"
        initial={{ limits: { daily_loss: { lift_at_reset: true }, ...typedLimits(limits) } }}
        fields={LIMIT_FIELDS as Fields<DraftEdit>}
        send={(body) => save({ limits: withUnshown(body.limits, limits) })}
      />
      <Action
        label="Delete"
        title={`Delete ${title}`}
        needs="manage"
        color="red"
        send={() => http.DELETE('/v1/competitions/{slug}', here)}
        onDone={() => navigate('/competitions', { replace: true })}
      >
        The draft is deleted for good.
      </Action>
    </>
  );
}

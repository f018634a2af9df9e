/** Choosing a prop firm's programme: first which, then a look at its rules and floors, and only then the change. */
import { Button, Modal, Text } from '@mantine/core';
import { useState } from 'react';
import { useAccount } from '../account/context';
import { answerOf, api, type BodyOf, http, type Schemas } from '../api/client';
import { useAccounts } from '../api/session';
import type { Field, Fields } from '../ui/fields';
import { Form } from '../ui/form';
import { localTime } from '../ui/format';
import { Loaded, Section } from '../ui/layout';
import { usualSizeNear } from './account-size';
import { PHASES, programmeName } from './describe';
import { Applied, ProgrammePreview } from './programme-preview';

type Limits = Schemas['Limits'];
type Preset = Schemas['LimitPreset'];
type Report = Schemas['LimitsReport'];
type Change = BodyOf<'change_account_limits'>;

interface Choice {
  preset: string;
  /** By programme, since each has phases of its own. */
  phases: Record<string, Change['phase']>;
  initial_balance: number;
  started_at?: string;
  also_accounts?: string[];
}

export function Programme({ limits }: { limits: Limits }) {
  const [isOpen, setIsOpen] = useState(false);
  const { from_preset: label } = limits;
  const choose = (
    <Button variant="default" onClick={() => setIsOpen(true)}>
      {label ? 'Change programme or phase' : 'Choose a programme'}
    </Button>
  );
  return (
    <Section title="Prop firm" actions={choose}>
      <Text size="sm">
        {label
          ? `The limits below started from ${programmeName(label)}, with its rules as of ${label.as_of}.`
          : "If this is a challenge or a funded account, its firm's rules can fill in the limits."}
      </Text>
      <Modal
        opened={isOpen}
        onClose={() => setIsOpen(false)}
        title="Choose a programme"
        size="lg"
        closeOnClickOutside={false}
      >
        <WithPresets limits={limits} />
      </Modal>
    </Section>
  );
}

function WithPresets({ limits }: { limits: Limits }) {
  const query = api.useQuery('get', '/v1/limit-presets', {}, { refetchInterval: false });
  return <Loaded query={query}>{(presets) => <Steps presets={presets as Preset[]} limits={limits} />}</Loaded>;
}

function Steps({ presets, limits }: { presets: Preset[]; limits: Limits }) {
  const { account, here } = useAccount();
  const others = (useAccounts().data ?? []).filter(({ id }) => id !== account.id);
  const [choice, setChoice] = useState<Choice>();
  const [tried, setTried] = useState<{ change: Change; report: Report }>();
  const send = (body: Change) => http.PATCH('/v1/accounts/{account}/limits', { ...here, body });
  const preset = presets.find(({ id }) => id === choice?.preset);

  if (tried && preset) {
    return (
      <Form<object, object>
        key="apply"
        verb="Apply these rules"
        send={() => send(tried.change)}
        result={() => <Applied report={tried.report} />}
      >
        <ProgrammePreview preset={preset} report={tried.report} onBack={() => setTried(undefined)} />
      </Form>
    );
  }

  const { from_preset: label, initial_balance, started_at } = limits;
  const first = choice ?? {
    preset: label?.id,
    phases: label && { [label.id]: label.phase },
    initial_balance: initial_balance ?? usualSizeNear(account.live?.balance),
    started_at,
  };
  async function tryOut(chosen: Choice) {
    const change = changeFor(chosen, limits);
    const report = (await answerOf(send({ ...change, test: true }))) as Report;
    setChoice(chosen);
    setTried({ change, report });
    return { data: report };
  }
  return (
    <Form<Choice, Report>
      key="choose"
      verb="Show its rules"
      fields={choiceFields(presets, others, account.live?.currency) as Fields<Choice>}
      initial={{ ...first, started_at: first.started_at && localTime(first.started_at) }}
      send={tryOut}
      result={() => null}
    >
      Nothing changes until you have seen the rules and the floors that they give.
    </Form>
  );
}

function choiceFields(
  presets: Preset[],
  others: Schemas['AccountRecord'][],
  currency: string | null | undefined,
): Field[] {
  return [
    {
      name: 'preset',
      label: 'Firm and programme',
      required: true,
      options: presets.map(({ id, name }) => ({ value: id, label: name })),
    },
    ...presets.map(({ id, phases }): Field => ({
      name: `phases.${id}`,
      label: 'Phase',
      required: true,
      options: phases.map(({ phase }) => ({ value: phase, label: PHASES[phase] })),
      when: ({ preset }) => preset === id,
    })),
    {
      name: 'initial_balance',
      label: `Account size, ${currency ?? 'money'}`,
      hint: 'What the firm started it with, not the balance now. Every floor follows from it.',
      kind: 'number',
      required: true,
    },
    { name: 'started_at', label: 'This phase began', kind: 'datetime-local', hint: 'If empty, with the account.' },
    {
      name: 'also_accounts',
      label: 'Apply it to these accounts too',
      hint: 'They must be of the same size.',
      kind: 'checks',
      options: others.map(({ id, name }) => ({ value: id, label: name })),
      when: () => others.length > 0,
    },
  ];
}

function changeFor({ preset, phases, initial_balance, started_at, also_accounts }: Choice, limits: Limits): Change {
  const phase = phases[preset];
  // A phase by itself keeps what the trader has changed in the programme's other rules.
  const isNextPhase = !also_accounts && limits.from_preset?.id === preset && limits.from_preset.phase !== phase;
  const [began, hadBegun] = [started_at, limits.started_at].map((time) => time && localTime(time));
  return {
    preset: isNextPhase ? undefined : preset,
    phase,
    initial_balance,
    // The field holds only minutes, so a start that was not touched is not sent.
    started_at: began === hadBegun ? undefined : (started_at ?? null),
    also_accounts,
  };
}

/** What a programme would do to each account, and what is known of its rules. */
import { Anchor, Button, Group, List, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { LOSS_RULES } from '../../../src/trading/limits';
import { capitalized, counted } from '../../../src/wording/for-person';
import { FLOOR_NAMES } from '../../../src/wording/status';
import type { Schemas } from '../api/client';
import { money } from '../ui/format';
import { Hint, To, Warnings } from '../ui/layout';
import { Sentence } from '../ui/sentence';
import { describeLimits } from './describe';
import { CALENDAR_PAGE } from './news-rules';

type Report = Schemas['LimitsReport'];

interface PreviewProps {
  preset: Schemas['LimitPreset'];
  report: Report;
  onBack: () => void;
}

export function ProgrammePreview({ preset, report: { accounts }, onBack }: PreviewProps) {
  const [first] = accounts;
  const rules = Object.entries(describeLimits(first?.limits ?? {}, first?.preview?.currency));
  return (
    <Stack>
      {accounts.map((outcome) => (
        <FloorsNow key={outcome.account} outcome={outcome} />
      ))}
      <Part title={`All limits of "${first?.name ?? ''}" afterwards`}>
        {rules.map(([label, text]) => (
          <List.Item key={label}>
            <b>{label}:</b> {text}
          </List.Item>
        ))}
      </Part>
      <Notes title="Take care" texts={preset.cautions} />
      <Notes title="Yours to keep: Fillgate does not enforce these" texts={preset.not_enforced} />
      <Notes title="Not verified" texts={preset.unverified} />
      <Part title={`Sources, as of ${preset.as_of}`}>
        {preset.sources.map((source) => (
          <List.Item key={source} className="wrap">
            <Anchor href={source} target="_blank" rel="noreferrer" underline="always" inherit>
              {source.replace('https://', '')}
            </Anchor>
          </List.Item>
        ))}
      </Part>
      <Hint>
        Firms change their rules, and some forbid automation or a VPS. Compare these floors with your firm's own.
      </Hint>
      <Group justify="flex-end">
        <Button variant="default" onClick={onBack}>
          Choose differently
        </Button>
      </Group>
    </Stack>
  );
}

function FloorsNow({ outcome: { name, preview, warnings } }: { outcome: Report['accounts'][number] }) {
  const floors = LOSS_RULES.flatMap((rule) => {
    const gauge = preview?.gauges[rule];
    return gauge ? { rule, ...gauge } : [];
  });
  return (
    <Stack gap="xs">
      <Part title={`The floors of "${name}" now`}>
        {preview && <List.Item>Equity: {money(preview.equity, preview.currency)}</List.Item>}
        {floors.map(({ rule, floor, breach_floor, left }) => (
          <List.Item key={rule}>
            <b>
              {capitalized(FLOOR_NAMES[rule])}: {money(breach_floor)}.
            </b>{' '}
            Fillgate closes at {money(floor)}, which leaves {money(left)}.
          </List.Item>
        ))}
      </Part>
      <Warnings texts={warnings} color={preview?.closes_now.length ? 'red' : 'yellow'} />
    </Stack>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack gap={4}>
      <Title order={3} className="wrap">
        {title}
      </Title>
      <List size="sm" spacing={2}>
        {children}
      </List>
    </Stack>
  );
}

function Notes({ title, texts }: { title: string; texts: string[] }) {
  if (texts.length === 0) return null;
  return (
    <Part title={title}>
      {texts.map((text) => (
        <List.Item key={text}>
          <Sentence text={text} />
        </List.Item>
      ))}
    </Part>
  );
}

export function Applied({ report: { accounts } }: { report: Report }) {
  const [first] = accounts;
  return (
    <Stack gap="sm" align="flex-start">
      <Text role="status">The rules now guard {counted(accounts.length, 'account')}.</Text>
      {first?.limits.news && (
        <Text>
          They have a news rule, which bars every entry while the calendar is out of date.{' '}
          <To path={CALENDAR_PAGE}>Check the calendar</To>
        </Text>
      )}
      {first && <To path={`/accounts/${first.account}/risk`}>See the floors and what is left</To>}
    </Stack>
  );
}

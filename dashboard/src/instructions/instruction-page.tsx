import { Group, Text } from '@mantine/core';
import { useParams } from 'react-router';
import { capitalized } from '../../../src/wording/for-person';
import { api, at, http, type Schemas } from '../api/client';
import { useFollowWorkspace, useMay } from '../api/session';
import { Sender } from '../requests/sender';
import { Form } from '../ui/form';
import { moment } from '../ui/format';
import { Facts, Hint, LoadedPage, Page, Section } from '../ui/layout';
import { Sentence } from '../ui/sentence';
import { AccountOutcomes, StateBadge } from './account-outcomes';

type Instruction = Schemas['Instruction'];

const TITLES: Partial<Record<Instruction['action'], string>> = {
  close: 'Close',
  close_all: 'Close everything',
  cancel: 'Cancel orders',
  modify: 'Change protection',
};

function titleOf({ action, words: { side, symbol } }: Instruction): string {
  const verb = TITLES[action] ?? (typeof side === 'string' ? capitalized(side) : 'Trade');
  if (typeof symbol !== 'string') return verb;
  return action === 'open' || action === 'close' ? `${verb} ${symbol}` : `${verb} on ${symbol}`;
}

/** One call and its outcome on each account. An instruction's `approval_url` leads here too. */
export function InstructionPage() {
  const { instruction = '' } = useParams();
  const query = api.useQuery('get', '/v1/instructions/{instruction}', at({ instruction }), {
    refetchInterval: ({ state }) => (state.data?.finished_at ? 10_000 : 1000),
  });
  useFollowWorkspace(query.data?.workspace);
  return (
    <LoadedPage title="Instruction" query={query}>
      {(read) => (
        <Page
          title={titleOf(read) + (read.approval_url ? '?' : '')}
          badges={<StateBadge state={read.state} isTest={read.test} />}
        >
          <Section title="Where it stands">
            <Text>
              <Sentence text={read.message} />
            </Text>
            <Facts
              facts={{
                From: <Sender request={read} />,
                Time: moment(read.created_at),
                ...(read.approve_by && { 'Open until': moment(read.approve_by) }),
                ...(read.note !== null && { Note: read.note }),
              }}
            />
          </Section>
          <AccountOutcomes of={read} />
          {read.approval_url && <Answers instruction={instruction} isOutOfDate={query.isError} />}
        </Page>
      )}
    </LoadedPage>
  );
}

function Answers({ instruction, isOutOfDate }: { instruction: string; isOutOfDate: boolean }) {
  const here = at({ instruction });
  if (!useMay('trade')) return <Hint>Only an owner or an admin can answer.</Hint>;
  return (
    <>
      <Hint>These figures are from when it was asked. No account trades more lots than it shows.</Hint>
      <Group justify="space-between">
        <Form
          verb="Decline"
          color="gray"
          send={() => http.POST('/v1/instructions/{instruction}/decline', here)}
          result={() => null}
        />
        <Form
          verb="Approve and send"
          disabled={isOutOfDate}
          send={() => http.POST('/v1/instructions/{instruction}/approve', here)}
          result={() => null}
        />
      </Group>
    </>
  );
}

/** "Bring into line": the orders are shown first, and only those that were shown are sent. */
import { Button, Group, Modal, Stack, Text, Title } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { groupBy } from '../../../src/trading/group-by';
import { counted } from '../../../src/wording/for-person';
import { answerOf, http, type Schemas } from '../api/client';
import { StatusBadge } from '../hooks/labels';
import { DELIVERY_STATUSES } from '../hooks/words';
import { CureButton, Failure } from '../ui/failure';
import { Form } from '../ui/form';
import { Hint, Loading } from '../ui/layout';
import { Sentence } from '../ui/sentence';
import { useCopier } from './context';

type Alignment = Schemas['CopierAlignment'];

/** The dialog belongs to the page, since a follower's button goes as soon as that follower is in line. */
export function useAlignment() {
  const { copier, here } = useCopier();
  const [opened, { open, close }] = useDisclosure();
  const call = (follower?: string, review?: string) =>
    http.POST('/v1/copiers/{copier}/alignment', { ...here, body: { follower, review } });
  // Not a query, which would be read again and change the orders while a person reviews them.
  const asked = useMutation({ mutationFn: (follower?: string) => answerOf(call(follower)) });
  const { data, error, variables: follower } = asked;
  const again = () => asked.mutate(follower);
  const review = data?.review;

  const dialog = (
    <Modal opened={opened} onClose={close} title="Bring into line" size="lg" closeOnClickOutside={false}>
      {asked.isPending && <Loading />}
      {error && <Failure error={error} retry={again} />}
      {data && !review && <Outcome alignment={data} />}
      {data && review && (
        <Form<object, Alignment>
          key={asked.submittedAt}
          verb={`Send ${counted(data.orders.length, 'order')}`}
          send={() => call(follower, review)}
          result={(sent) => (
            <Outcome alignment={sent}>
              <CureButton cure={{ label: 'See the log', path: `/copiers/${copier.id}/log` }} />
              <Button onClick={close}>Done</Button>
            </Outcome>
          )}
        >
          <Text size="sm">
            <Sentence text={data.message} />
          </Text>
          <Orders alignment={data} />
          <Group justify="space-between" gap="xs" wrap="nowrap">
            <Hint>If the accounts have changed since, look again.</Hint>
            <Button variant="subtle" flex="none" onClick={again}>
              Preview again
            </Button>
          </Group>
        </Form>
      )}
    </Modal>
  );

  function preview(only?: string) {
    asked.mutate(only);
    open();
  }
  return { preview, dialog };
}

function Outcome({ alignment, children }: { alignment: Alignment; children?: ReactNode }) {
  return (
    <Stack gap="sm">
      <Text role="status" size="sm" fw={500}>
        <Sentence text={alignment.message} />
      </Text>
      <Orders alignment={alignment} />
      <Group justify="flex-end" gap="xs" className="hidden-if-empty">
        {children}
      </Group>
    </Stack>
  );
}

function Orders({ alignment: { orders, left } }: { alignment: Alignment }) {
  const accounts = groupBy([...orders, ...left], ({ account }) => account);
  return [...accounts].map(([account, items]) => (
    <Stack key={account} gap={4} p="sm" bdrs="sm" bg="var(--page)" className="wrap">
      <Title order={3}>{items[0]?.name}</Title>
      {items.map((item, index) =>
        'summary' in item ? (
          <Order key={index} order={item} />
        ) : (
          <Hint key={index}>
            Left as it is{item.symbol && `, ${item.symbol}`}: <Sentence text={item.message} facts={{ account }} />
          </Hint>
        ),
      )}
    </Stack>
  ));
}

function Order({ order: { account, summary, state, message } }: { order: Schemas['AlignmentOrder'] }) {
  return (
    <div>
      <Group gap={6}>
        {state && <StatusBadge status={DELIVERY_STATUSES[state]} />}
        <Text size="sm">
          <Sentence text={summary} />
        </Text>
      </Group>
      {message && (
        <Hint>
          <Sentence text={message} facts={{ account }} />
        </Hint>
      )}
    </div>
  );
}

import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { counted } from '../../../src/wording/for-person';
import { answerOf, http } from '../api/client';
import type { operations } from '../api/schema';
import { Gaps } from '../performance/gaps';
import { moneyKind } from '../ui/badges';
import { saveCsv } from '../ui/csv';
import { Failure } from '../ui/failure';
import { PAGE_TRADES, readAllTrades, tradesCsv } from './trades-csv';

type Query = NonNullable<operations['list_trades']['parameters']['query']> & { from: string; to: string };

async function fileOf(query: Query) {
  const { trades, gaps } = await readAllTrades((before) =>
    answerOf(http.GET('/v1/trades', { params: { query: { ...query, before, limit: PAGE_TRADES } } })),
  );
  if (trades.length === 0) throw new Error('No trades match, so there is nothing to save.');
  const accounts = await answerOf(http.GET('/v1/accounts', { params: { query: { workspace: query.workspace } } }));
  const kinds = new Map(accounts.map((account) => [account.id, moneyKind(account)]));
  const name = `trades-${query.from}-to-${query.to}${gaps.length > 0 ? '-incomplete' : ''}`;
  const csv = tradesCsv(trades, (account) => kinds.get(account));
  return { count: trades.length, gaps, save: () => saveCsv(name, csv) };
}

/** A file that may lack trades is saved only after a warning, and says so in its name. */
export function ExportTrades({ query }: { query: Query }) {
  const { data: file, error, isPending, mutate, reset } = useMutation({ mutationFn: fileOf });
  const start = () => mutate(query, { onSuccess: ({ gaps, save }) => gaps.length === 0 && save() });
  const doubtful = file && file.gaps.length > 0 ? file : undefined;
  return (
    <>
      <Button variant="default" loading={isPending} onClick={start}>
        Export CSV
      </Button>
      <Modal opened={error !== null || doubtful !== undefined} onClose={reset} title="No file was saved">
        {error && <Failure error={error} />}
        {doubtful && (
          <Stack gap="sm">
            <Gaps gaps={doubtful.gaps} />
            <Text size="sm">The record has {counted(doubtful.count, 'matching trade')} so far.</Text>
            <Group justify="flex-end">
              <Button
                onClick={() => {
                  doubtful.save();
                  reset();
                }}
              >
                Save what there is
              </Button>
            </Group>
          </Stack>
        )}
      </Modal>
    </>
  );
}

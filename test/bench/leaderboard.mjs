/** The whole public leaderboard of a running competition, whose 1,000 entrants each hold a position. */
import { createHash, randomBytes } from 'node:crypto';
import { newId } from '../../dist/platform/ids.js';
import { accountClient, apiClient, bodyOf } from '../support/client.mjs';
import { seedPerson } from '../support/people.mjs';
import { atMost, get, latencies, round } from './measure.mjs';
import { ORDER } from './orders.mjs';

const ENTRANTS = 1000;

export async function leaderboard({ stack, floor }) {
  const organiser = await seedPerson(stack);
  const window = { starts_at: new Date().toISOString(), ends_at: new Date(Date.now() + 3_600_000).toISOString() };
  await bodyOf(
    organiser.post('/v1/competitions', {
      slug: 'cup',
      title: 'Cup',
      symbols: ['EURUSD'],
      max_entrants: ENTRANTS,
      ...window,
    }),
  );
  await bodyOf(organiser.post('/v1/competitions/cup/fund', { bankroll: 10_000 }));
  await bodyOf(organiser.post('/v1/competitions/cup/publish'));
  for (let nth = 0; nth < ENTRANTS; nth++) {
    const key = `fg_${randomBytes(32).toString('hex')}`;
    await stack.sql('INSERT INTO api_keys SET ?', [
      {
        id: newId('key'),
        workspace_id: stack.workspace,
        user_id: organiser.id,
        name: 'bench',
        ending: key.slice(-4),
        hash: createHash('sha256').update(key).digest('hex'),
        scopes: '["register"]',
        created_at: new Date(),
      },
    ]);
    const { account } = await bodyOf(apiClient(stack.url, key).post('/v1/competitions/cup/entries', {}));
    await bodyOf(accountClient(stack.url, key, account).placeOrder({ ...ORDER, volume: (1 + (nth % 100)) / 100 }));
  }

  const url = `${stack.url}/v1/public/competitions/cup?limit=${ENTRANTS}`;
  const { standings } = await bodyOf(apiClient(url).get());
  if (standings.length !== ENTRANTS) throw new Error(`The leaderboard has ${standings.length} entrants.`);
  const times = await latencies({ floor, leaderboard: () => get(url, {}) }, { blocks: 20, blockSize: 50 });
  const row = ({ medianMs, p99Ms }) => ({ 'median ms': round(medianMs), 'p99 ms': round(p99Ms) });
  return {
    figures: { floor: row(times.floor), leaderboard: row(times.leaderboard) },
    targets: { 'leaderboard of 1000 / floor': atMost(times.leaderboard.medianMs / times.floor.medianMs, 20) },
  };
}

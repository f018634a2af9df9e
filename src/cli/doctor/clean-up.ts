/** Undoing what a run of the contract left open, and nothing else. */
import { Clock } from '../../clock/clock.js';
import type { RequestView } from '../../orders/requests/request.views.js';
import { sum } from '../../trading/grid.js';
import { explain } from '../runtime/explain.js';
import { Breach, demand, lotsDealt, seeing, type Position, type Step, type Trial } from './trial.js';

const ATTEMPTS = 3;
const PAUSE_MS = 1000;

export const CLEAN_UP: Step = {
  name: 'Clean-up',
  async run(trial) {
    for (let attempt = 1; ; attempt++) {
      try {
        await undo(trial);
        return 'Nothing that it opened is left.';
      } catch (error) {
        const fix = `In MT5, close what has the magic number ${trial.magic} on ${trial.symbol.name}.`;
        if (attempt === ATTEMPTS) throw new Breach(explain(error), fix);
        await Clock.sleep(PAUSE_MS);
      }
    }
  },
};

async function undo(trial: Trial): Promise<void> {
  const requests = await ownRequests(trial);
  for (const { ticket } of await trial.pendingOrders()) await trial.trade('cancel_order', { order: ticket });
  for (const { ticket, volume } of await ownShare(trial, requests)) {
    await trial.trade('close_position', { position: ticket, volume, ...trial.dealing });
  }
  const after = await ownRequests(trial);
  const open = after.find(({ settled_at }) => settled_at === null);
  demand(!open, `Request ${open?.request ?? ''} is unresolved, and may yet trade.`);
  await seeing('everything closed', async () => {
    const left = [...(await trial.pendingOrders()), ...(await ownShare(trial, after))];
    return left.length === 0;
  });
  // A position that the list does not show yet would otherwise pass for one that is gone.
  const lots = sum(after.map(lotsDealt));
  demand(lots === 0, `It has bought ${lots} lots more than it has sold, and no position shows that.`);
}

/** From the record and not from memory, since a call that failed may have stored its request. */
async function ownRequests(trial: Trial): Promise<RequestView[]> {
  const { items } = await trial.read('list_requests', { limit: 200 });
  return Promise.all(items.filter(({ sent }) => sent.magic === trial.magic).map((each) => trial.outcomeOf(each)));
}

/** With netting, another's trade can have joined the position meanwhile. Only the lots bought here are closed. */
async function ownShare(trial: Trial, requests: RequestView[]): Promise<Position[]> {
  if (trial.isHedging) return trial.positions();
  const lots = sum(requests.map(lotsDealt));
  const [position] = await trial.read('list_positions');
  return position?.type === 'buy' && lots > 0 ? [{ ...position, volume: Math.min(lots, position.volume) }] : [];
}

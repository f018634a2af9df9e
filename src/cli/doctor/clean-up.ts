/** Undoing what a run of the contract left open, and nothing else. */
import { Clock } from '../../clock/clock.js';
import type { RequestView } from '../../orders/requests/request.views.js';
import { sum } from '../../trading/grid.js';
import { explain } from '../runtime/explain.js';
import {
  ContractViolation,
  demand,
  lotsDealt,
  seeing,
  type ListedPosition,
  type ContractStep,
  type ContractRun,
} from './contract-run.js';

const ATTEMPTS = 3;
const PAUSE_MS = 1000;

export const CLEAN_UP: ContractStep = {
  name: 'Clean-up',
  async run(doctor) {
    for (let attempt = 1; ; attempt++) {
      try {
        await undo(doctor);
        return 'Nothing that it opened is left.';
      } catch (error) {
        const fix = `In MT5, close what has the magic number ${doctor.magic} on ${doctor.symbol.name}.`;
        if (attempt === ATTEMPTS) throw new ContractViolation(explain(error), fix);
        await Clock.sleep(PAUSE_MS);
      }
    }
  },
};

async function undo(doctor: ContractRun): Promise<void> {
  const requests = await ownRequests(doctor);
  for (const { ticket } of await doctor.pendingOrders()) await doctor.trade('cancel_order', { order: ticket });
  for (const { ticket, volume } of await ownShare(doctor, requests)) {
    await doctor.trade('close_position', { position: ticket, volume, ...doctor.dealing });
  }
  const after = await ownRequests(doctor);
  const open = after.find(({ settled_at }) => settled_at === null);
  demand(!open, `Request ${open?.request ?? ''} is unresolved, and may yet trade.`);
  await seeing('everything closed', async () => {
    const left = [...(await doctor.pendingOrders()), ...(await ownShare(doctor, after))];
    return left.length === 0;
  });
  // A position that the list does not show yet would otherwise pass for one that is gone.
  const lots = sum(after.map(lotsDealt));
  demand(lots === 0, `It has bought ${lots} lots more than it has sold, and no position shows that.`);
}

/** From the record and not from memory, since a call that failed may have stored its request. */
async function ownRequests(doctor: ContractRun): Promise<RequestView[]> {
  const { items } = await doctor.read('list_requests', { limit: 200 });
  return Promise.all(items.filter(({ sent }) => sent.magic === doctor.magic).map((each) => doctor.outcomeOf(each)));
}

/** With netting, another's trade can have joined the position meanwhile. Only the lots bought here are closed. */
async function ownShare(doctor: ContractRun, requests: RequestView[]): Promise<ListedPosition[]> {
  if (doctor.isHedging) return doctor.positions();
  const lots = sum(requests.map(lotsDealt));
  const [position] = await doctor.read('list_positions');
  return position?.type === 'buy' && lots > 0 ? [{ ...position, volume: Math.min(lots, position.volume) }] : [];
}

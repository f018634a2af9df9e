import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { Position, Ticket } from '../../trading/records.js';
import { firstRiskOf, usesR } from '../../trading/risk-multiples.js';
import type { ModifyInstruction } from '../instructions/instruction.js';

/**
 * One R of each position, by its identifier, if the change is stated in R. It comes from the broker's history, so it
 * is known for a hand trade too, and after the stop has moved.
 */
export async function readFirstRisks(
  terminal: RemoteTerminal,
  instruction: ModifyInstruction,
  positions: readonly Position[],
): Promise<Map<Ticket, number>> {
  const risks = new Map<Ticket, number>();
  if (!usesR(instruction)) return risks;
  for (const position of positions) {
    const query = { position: position.identifier };
    const [deals, orders] = await Promise.all([
      terminal.call('historyDeals', { query }),
      terminal.call('historyOrders', { query }),
    ]);
    const risk = firstRiskOf(position, deals, orders);
    if (risk) risks.set(position.identifier, risk.toNumber());
  }
  return risks;
}

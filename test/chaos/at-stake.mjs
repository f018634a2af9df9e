/** What a paper account's positions and working orders put at stake, worked out with none of Fillgate's code. */

/** The runs trade gold and currency pairs. */
const contractSizeOf = (symbol) => (symbol === 'XAUUSD' ? 100 : 100_000);

const lotsOf = ({ volume, volume_current }) => volume ?? volume_current;
const cents = (amount) => Math.round(amount * 100) / 100;

/** On a netting account, a symbol's two sides cannot be open together. */
export function lotsAtStake(held, netting) {
  const hundredths = {};
  for (const each of held)
    (hundredths[each.symbol] ??= [0, 0])[Number(each.type.startsWith('buy'))] += Math.round(lotsOf(each) * 100);
  const add = (total, [sold, bought]) => total + (netting ? Math.max(sold, bought) : sold + bought);
  return Object.values(hundredths).reduce(add, 0) / 100;
}

/** From its opening price to its stop, in dollars. Below 0 for a stop in profit, and without bound for none. */
function lossAtStop(held) {
  const { symbol, type, price_open, sl } = held;
  if (!sl) return Infinity;
  const loss = (price_open - sl) * (type.startsWith('buy') ? 1 : -1) * lotsOf(held) * contractSizeOf(symbol);
  return symbol.startsWith('USD') ? loss / sl : loss;
}

/** The most that one of them loses at its stop, and what all lose together. */
export function moneyAtStake(held) {
  const losses = held.map(lossAtStop);
  return { ofOne: cents(Math.max(0, ...losses)), ofAll: cents(losses.reduce((total, loss) => total + loss, 0)) };
}

/** What a message would do that its author may not expect. */
import { sum } from '../../trading/grid.js';
import { coversAll } from '../../trading/levels.js';
import { FIELDS_OF } from '../messages/fillgate-names.js';
import type { BuilderChoices } from './builder.dto.js';
import type { Draft } from './draft.js';
import { isContracts, isPlot, isPrice, placeholdersIn, sampleOf } from './placeholders.js';

const HIGH_RISK_PERCENT = 5;

export function warningsOf(choices: BuilderChoices, draft: Draft): string[] {
  return [...new Set([...aboutAction(choices, draft), ...aboutLevels(choices, draft), ...aboutPlaceholders(draft)])];
}

function* aboutAction({ side }: BuilderChoices, { action, inStrategy, fields, leftOut }: Draft): Generator<string> {
  for (const name of leftOut) yield `The action ${action} does not take \`${name}\`, so it was left out.`;
  if (action === 'strategy' && side && side !== 'all') {
    yield '`side` was left out: the message follows the strategy both long and short.';
  }
  if (inStrategy && action !== 'strategy') {
    yield `This sends ${action} on every fill of the strategy, entries too. Leave \`action\` out to follow its position.`;
  }
  if (action === 'kill_switch') {
    yield 'The kill switch closes everything on the account, whoever opened it, and stops all trading until it is lifted.';
  }
  if (action === 'close_all' && !fields.tag)
    yield 'Without a `tag`, this closes all that the hook owns, on every symbol.';
}

function* aboutLevels({ size, sl, tp, ladder = [] }: BuilderChoices, { action }: Draft): Generator<string> {
  if (FIELDS_OF[action].includes('lots') && !sl) {
    yield 'There is no `sl`: if the alert that exits is lost, nothing at the broker limits the loss.';
  }
  if (size?.kind === 'risk_percent' && Number(size.value) > HIGH_RISK_PERCENT) {
    yield `Each trade risks ${Number(size.value)}% of the account. For one percent, write 1.`;
  }
  if (action === 'strategy' && [sl, tp, ...ladder].some((level) => level?.unit === 'price')) {
    yield 'A level in `price` is used for longs and shorts alike. Fill it from a plot that follows the side.';
  }
  if (ladder.length === 0 || !FIELDS_OF[action].includes('tp')) return;
  if (tp) yield '`tp` was left out: the `ladder` takes its place.';
  const parts = ladder.map((rung) => Number(rung.part));
  if (parts.every(Number.isFinite) && !coversAll(parts.map((part) => ({ part })))) {
    yield `The ladder's parts add up to ${sum(parts)}%. The rest runs on, and the broker holds no take-profit.`;
  }
}

function* aboutPlaceholders({ fields, inStrategy }: Draft): Generator<string> {
  const { event_id: _id, position: _position, ...chosen } = fields;
  for (const [path, name] of placeholdersUnder(chosen, [])) {
    const field = `\`${path.join('.')}\``;
    if (sampleOf(name, inStrategy) === undefined) {
      yield `${field} has a placeholder that TradingView does not fill in ${inStrategy ? "a strategy's" : "an indicator's"} alert.`;
    } else if (path[0] === 'tag') {
      yield '`tag` has a placeholder. It must come to 1 to 16 of A-Z a-z 0-9 _ -, the same for an entry and its exit.';
    } else if (isPlot(name)) {
      yield `${field} comes from a plot. An entry is refused if the plot has no value when the alert fires.`;
    } else if (isPrice(name) && path.at(-1) !== 'price' && path.at(-1) !== 'limit') {
      yield `${field} is not a price, but {{${name}}} gives one.`;
    } else if (isContracts(name) && path.at(-1) === 'lots') {
      yield `{{${name}}} counts the strategy's contracts, not lots. To convert them, set the target's lotsPerContract.`;
    }
  }
}

function* placeholdersUnder(value: unknown, path: string[]): Generator<[path: string[], name: string]> {
  if (typeof value === 'string') for (const name of placeholdersIn(value)) yield [path, name];
  if (typeof value !== 'object' || value === null) return;
  for (const [key, member] of Object.entries(value)) yield* placeholdersUnder(member, [...path, key]);
}

/** PineConnector's messages, translated: docs/alert-formats.md. */
import { createHash } from 'node:crypto';
import type { Field } from './field.js';
import type { LegacyUnits, Message, ModifyMessage, OpenMessage, Portion, Protection } from './message.js';
import type { Command } from './pineconnector-commands.js';
import { ENTRIES, SIZES, STOPS, TARGETS, readLine, type Line } from './pineconnector-line.js';
import { listed, refuse } from './problem.js';
import { TAG, compact, levelIn, portionIn, readComment, readSymbol, sizeIn } from './values.js';

export function readPineConnector(text: string, units: LegacyUnits): Message {
  const line = readLine(text);
  const comment = line.parameter('comment');
  const tag = comment.blank ? undefined : tagOf(comment.text(Infinity));
  return compact({ ...readTrade(line, units), tag, comment: readComment(comment) });
}

/**
 * PineConnector tells strategies apart by `comment=`, as lanes do by their tag. A comment that cannot be a tag ends in
 * a digest, so that two comments do not share a lane. Open lanes depend on this staying as it is.
 */
function tagOf(comment: string): string {
  if (TAG.test(comment)) return comment;
  const digest = createHash('sha256').update(comment).digest('hex').slice(0, 8);
  return `${comment.replace(/[^\w-]/g, '').slice(0, 7)}-${digest}`;
}

/** Scripts often add the same size and levels to every command. A close or a cancel has no use for them. */
function readTrade(line: Line, units: LegacyUnits): Message {
  const { command } = line;
  switch (command.action) {
    case 'open':
      return readOpen(command, line, units);
    case 'modify':
      return readModify(command, line, units);
    case 'close':
      return { ...command, symbol: readSymbol(line.symbol), portion: readPortion(command.portion, line) };
    case 'cancel':
      return { ...command, symbol: readSymbol(line.symbol) };
    case 'close_all':
      return command;
  }
}

function readOpen({ pending, ...command }: Command & { action: 'open' }, line: Line, units: LegacyUnits): OpenMessage {
  const symbol = readSymbol(line.symbol);
  const sized = pick(line, SIZES) ?? refuse(`An entry needs a size: ${namesOf(SIZES)}.`);
  const size = sizeIn(unitOf(sized, units, 'risk'), sized.field);
  const protection = readProtection(line, units);
  if (size.kind !== 'lots' && !protection.sl) {
    sized.field.refuse(`sizes by the loss at the stop, so it needs one: ${namesOf(STOPS)}.`);
  }
  if (!pending) {
    refuseStray(line, 'is for a pending order, such as buylimit. Remove it to trade at the market.');
    return { ...command, symbol, size, ...protection };
  }
  const level = pick(line, ENTRIES) ?? refuse(`A pending order needs its level: ${namesOf(ENTRIES)}.`);
  const entry = { type: pending, at: levelIn(unitOf(level, units, 'entry'), level.field) };
  return { ...command, symbol, size, entry, ...protection };
}

function readModify(command: Command & { action: 'modify' }, line: Line, units: LegacyUnits): ModifyMessage {
  const symbol = readSymbol(line.symbol);
  refuseStray(line, 'cannot move an order here. Replace the order, with a command such as cancellongbuylimit.');
  const protection = compact(readProtection(line, units));
  if (Object.keys(protection).length === 0) refuse('The command needs a new level, such as sl_pips= or tp_price=.');
  return { ...command, symbol, ...protection, fromMarket: command.only === 'positions' || undefined };
}

function refuseStray(line: Line, why: string): void {
  pick(line, ENTRIES)?.field.refuse(why);
}

function readPortion(kind: Portion['kind'] | undefined, line: Line): Portion | undefined {
  const percent = line.parameter('pct');
  if (kind === 'percent') {
    if (percent.given) return portionIn(kind, percent);
    refuse(
      "`closelongpct` and `closeshortpct` do not say how much to close: the share can be a setting of PineConnector's " +
        'EA. Add it as pct=50, or close lots with closelongvol or closeshortvol.',
    );
  }
  if (percent.given) percent.refuse('is only for closelongpct and closeshortpct.');
  if (!kind) return undefined;
  const lots = pick(line, SIZES);
  if (lots?.unit !== 'lots' && lots?.unit !== 'legacy') refuse('Give the lots to close in risk= or vol_lots=.');
  return portionIn(kind, lots.field);
}

function readProtection(line: Line, units: LegacyUnits): Protection {
  const level = (group: typeof STOPS | typeof TARGETS) => {
    const picked = pick(line, group);
    return picked && levelIn(unitOf(picked, units, 'levels'), picked.field);
  };
  const any = (...names: string[]) => names.some((name) => line.parameter(name).given);
  const pips = (name: string) => line.parameter(name).positive();
  const pipsOrNone = (name: string) => line.parameter(name).optional((field) => field.zeroOrMore());
  return {
    sl: level(STOPS),
    tp: level(TARGETS),
    trailing: any('traildist', 'trailstep', 'trailtrig')
      ? compact({ distance: pips('traildist'), step: pipsOrNone('trailstep'), start: pipsOrNone('trailtrig') })
      : undefined,
    breakEven: any('betrigger', 'beoffset')
      ? compact({ trigger: pips('betrigger'), offset: pipsOrNone('beoffset') })
      : undefined,
  };
}

interface Picked<Unit> {
  field: Field;
  unit: Unit;
}

/** The one parameter of a group that the message has. */
function pick<const Unit>(line: Line, group: Record<string, Unit>): Picked<Unit> | undefined {
  const [first, second] = Object.entries(group)
    .map(([name, unit]) => ({ field: line.parameter(name), unit }))
    .filter(({ field }) => field.given);
  if (first && second) first.field.refuse(`and \`${second.field.name}\` say the same thing. Keep one.`);
  return first;
}

const UNIT_CURES: Record<keyof LegacyUnits, string> = {
  risk: 'lots, risk_percent or risk_amount, or write vol_lots=, vol_pct_bal_loss= or vol_dollar=',
  levels: 'pips, price or percent, or write sl_pips=, sl_price=, sl_pct= and the same for tp',
  entry: 'pips, price or percent, or write entry_pips=, entry_price= or entry_pct=',
};

function unitOf<Setting extends keyof LegacyUnits>(
  { field, unit }: Picked<NonNullable<LegacyUnits[Setting]> | 'legacy'>,
  units: LegacyUnits,
  setting: Setting,
): NonNullable<LegacyUnits[Setting]> {
  if (unit !== 'legacy') return unit;
  return units[setting] ?? field.refuse(`has no unit. Set the hook's \`units.${setting}\` to ${UNIT_CURES[setting]}.`);
}

function namesOf(group: object): string {
  return `one of ${listed(Object.keys(group).map((name) => `${name}=`))}`;
}

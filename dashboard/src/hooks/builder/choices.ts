/** Turns a draft into what the gateway builds a message from, and puts each problem at its field. */
import type { BodyOf, Schemas } from '../../api/client';
import { readNumber } from '../../ui/typed-number';
import { actionOf, type Draft, partsOf, type TextName } from './draft';

export type Choices = BodyOf<'build_alert_message'>;
export type FieldName = TextName | 'accounts' | 'rungs' | `rungs.${number}.${'value' | 'part'}`;
export type Problems = Partial<Record<FieldName, string>>;

const NEEDED = 'This is needed.';

/** The choices are whole only if there are no problems. */
export function choicesOf(draft: Draft, targets: Schemas['HookTarget'][]): { choices: Choices; problems: Problems } {
  const problems: Problems = {};
  /** Words and placeholders go as text, for the gateway to judge. 1.000 is a price only in a unit of price. */
  const read = (field: FieldName, typed: string, unit?: string): string | number => {
    if (/[a-z{]/i.test(typed)) return typed.trim();
    const number = typed.trim()
      ? readNumber(typed, unit === 'price' || unit === 'distance' ? 'price' : 'number')
      : { problem: NEEDED };
    if (typeof number === 'number') return number;
    problems[field] = number.problem;
    return '';
  };
  const isGiven = (name: TextName) => draft[name].trim() !== '';
  const needed = (name: TextName, unit?: string) => read(name, draft[name], unit);
  const optional = (name: TextName, unit?: string) => (isGiven(name) ? needed(name, unit) : undefined);
  const text = (name: TextName) => (isGiven(name) ? draft[name].trim() : undefined);
  const level = <Unit extends string>(name: TextName, unit: Unit) =>
    isGiven(name) ? { unit, value: needed(name, unit) } : undefined;
  const rule = <Value>(kind: Draft['trailing'], value: () => Value) =>
    kind === 'off' ? undefined : { kind, value: kind === 'set' ? value() : undefined };

  const has = partsOf(draft);
  const { mode, entryType, entryUnit, trailingUnit, triggerUnit } = draft;
  const stop = has.levels ? level('sl', draft.slUnit) : undefined;
  const choices: Choices = {
    mode,
    src: text('src'),
    ...(actionOf(draft) !== 'strategy' && { action: draft.action }),
    ...(has.symbol && { symbol: text('symbol') }),
    ...(has.tag && { tag: text('tag') }),
    ...(has.side && { side: draft.side }),
    ...(has.heldSide && { side: draft.heldSide }),
    ...(has.size && isGiven('size') && { size: { kind: draft.sizeUnit, value: needed('size') } }),
    ...(has.portion && isGiven('portion') && { portion: { kind: draft.portionUnit, value: needed('portion') } }),
    ...(has.entry &&
      entryType !== 'market' && {
        entry: {
          type: entryType,
          at: { unit: entryUnit, value: needed('entryAt', entryUnit) },
          limit: entryType === 'stop_limit' ? needed('limit', 'price') : undefined,
          expires: text('expires'),
        },
      }),
    ...(has.levels && {
      sl: stop && { ...stop, bufferPips: stop.unit === 'price' ? optional('buffer') : undefined },
      tp: draft.rungs.length === 0 ? level('tp', draft.tpUnit) : undefined,
      ladder: draft.rungs.map(({ unit, value, part }, index) => ({
        unit,
        value: read(`rungs.${index}.value`, value, unit),
        part: read(`rungs.${index}.part`, part),
      })),
      trailing: rule(draft.trailing, () => ({
        distance: needed('distance', trailingUnit),
        unit: trailingUnit,
        step: optional('step'),
        start: optional('start', trailingUnit),
      })),
      breakEven: rule(draft.breakEven, () => ({
        trigger: optional('trigger', triggerUnit),
        unit: triggerUnit,
        offset: optional('offset'),
      })),
      closeAt: text('closeAt'),
    }),
    accounts: draft.accounts.map((id) => {
      const target = targets.find(({ account }) => account === id);
      if (!target) problems.accounts = "One of these is no longer among the hook's targets. Take it out.";
      return target?.shortName ?? id;
    }),
  };
  // Without one the gateway would make up another for each call, and the message would change while it is shown.
  if (!isGiven('src')) problems.src = NEEDED;
  return { choices, problems };
}

/** The field of the form that each name of an alert's syntax comes from. */
const FIELD_OF: [RegExp, FieldName][] = [
  [/^(lots|risk)\b/, 'size'],
  [/^portion\b/, 'portion'],
  [/^sl\.buffer_pips$/, 'buffer'],
  [/^sl\b/, 'sl'],
  [/^tp\./, 'tp'],
  [/^tp$/, 'rungs'],
  [/^entry\.limit$/, 'limit'],
  [/^entry\.expires$/, 'expires'],
  [/^entry\./, 'entryAt'],
  [/^trailing\.distance\b/, 'distance'],
  [/^trailing\.step$/, 'step'],
  [/^trailing\.start\b/, 'start'],
  [/^trailing$/, 'distance'],
  [/^break_even(\.trigger\b|$)/, 'trigger'],
  [/^break_even\.offset$/, 'offset'],
  [/^close_at$/, 'closeAt'],
  [/^symbol$/, 'symbol'],
  [/^tag$/, 'tag'],
  [/^src$/, 'src'],
];

/** The gateway's problems start with the name that they are about. Those that are about no one field are the `rest`. */
export function placeProblems(texts: string[]): { problems: Problems; rest: string[] } {
  const problems: Problems = {};
  const rest: string[] = [];
  for (const text of texts) {
    const [, name = '', fault] = /^`([^`]+)` (.*)$/s.exec(text) ?? [];
    const [, rung, member] = /^tp\[(\d+)]\.(\w+)$/.exec(name) ?? [];
    const field: FieldName | undefined = rung
      ? `rungs.${Number(rung)}.${member === 'part' ? 'part' : 'value'}`
      : FIELD_OF.find(([pattern]) => pattern.test(name))?.[1];
    if (!field || !fault) rest.push(text);
    else problems[field] = `${field === 'rungs' ? 'The ladder' : 'This'} ${fault.replace('`sl`', 'a stop loss')}`;
  }
  return { problems, rest };
}

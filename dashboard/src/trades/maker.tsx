import { SOURCE_NAMES } from '../../../src/wording/sources';
import type { Schemas } from '../api/client';
import { Named } from '../ui/sentence';

/** Who made a trade or a fill. A hook's or a copier's name leads to its page. */
export function Maker({ source: { kind, name, id, tag, magic } }: { source: Schemas['TradeSource'] }) {
  if (!id) return name;
  const label = tag ?? (magic && `magic ${magic}`);
  return (
    <>
      {SOURCE_NAMES[kind]}: <Named id={id} />
      {label && ` (${label})`}
    </>
  );
}

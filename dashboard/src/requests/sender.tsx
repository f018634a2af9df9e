import { hasName } from '../../../src/wording/ids';
import { SOURCE_NAMES } from '../../../src/wording/sources';
import type { Schemas } from '../api/client';
import { words } from '../ui/format';
import { Named } from '../ui/sentence';

const SOURCES: Record<string, string> = SOURCE_NAMES;

/** Where a request came from, and from whom if that has a name. */
export function Sender({ request: { source, actor } }: { request: Pick<Schemas['RequestView'], 'source' | 'actor'> }) {
  return (
    <span className="wrap">
      {SOURCES[source] ?? words(source)}
      {hasName(actor.id) && (
        <>
          : <Named id={actor.id} />
        </>
      )}
    </span>
  );
}

import type { Source } from '../../../src/trading/tag';
import { hasName } from '../../../src/wording/ids';
import type { Schemas } from '../api/client';
import { words } from '../ui/format';
import { Named } from '../ui/sentence';

const SOURCES: Record<string, string> = {
  rest: 'Program',
  mcp: 'AI app',
  cli: 'Command line',
  dashboard: 'Dashboard',
  kill_switch: 'Kill switch',
  hook: 'Alert',
  trigger: 'Trigger',
  copier: 'Copier',
  managed_stop: 'Managed stop',
  guard: "The account's limits",
} satisfies Record<Source, string>;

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

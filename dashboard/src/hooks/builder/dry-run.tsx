import { fillWithSamples } from '../../../../src/hooks/builder/placeholders';
import { http, type Schemas } from '../../api/client';
import { Action } from '../../ui/form';
import { AlertOutcome } from '../alert-outcome';
import { useHook } from '../context';

export function DryRun({ message: built, inStrategy }: { message: string | undefined; inStrategy: boolean }) {
  const { hook, here } = useHook();
  return (
    <Action<{ message: string }, Schemas['Alert']>
      label="Dry run"
      needs="manage"
      button={{ variant: 'filled' }}
      fields={[{ name: 'message', label: 'Message', kind: 'lines', required: true }]}
      initial={{ message: hook.format === 'fillgate' ? built : '' }}
      send={({ message }) => {
        const now = message.replace(/\{\{time(now)?\}\}/g, new Date().toISOString());
        return http.POST('/v1/hooks/{hook}/test', { ...here, body: { message: fillWithSamples(now, inStrategy) } });
      }}
      result={(alert) => <AlertOutcome alert={alert} />}
    >
      Shows what each account would do now, and trades nothing. Placeholders get samples: EURUSD for the ticker, 1 for a
      number.
    </Action>
  );
}

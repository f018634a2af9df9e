/** A symbol map cures later alerts only, so its page leads back to the alert that is to be sent again. */
import { type Cure, cureFor, type Facts } from '../../../src/wording/cures';

export function withWayBack(cure: Cure | null | undefined, { hook, alert }: Facts) {
  if (!cure?.path.includes('/symbol-maps?') || !hook || !alert) return cure;
  return { ...cure, path: `${cure.path}&${new URLSearchParams({ hook, alert })}` };
}

export function wayBackIn(search: URLSearchParams): Cure | undefined {
  const [hook, alert] = [search.get('hook'), search.get('alert')];
  const cure = hook && alert ? cureFor('delivery_failed', { hook, alert }) : undefined;
  return cure && { ...cure, label: 'Open the alert to resend it' };
}

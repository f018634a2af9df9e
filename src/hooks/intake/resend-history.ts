/** Finds every sending of one alert: the first, its resends, and resends of those. */
import type { EntityManager } from 'typeorm';
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import type { RequestReports } from '../../orders/requests/request-reports.js';
import type { Alert } from '../log/alert.entity.js';
import type { ResendAttempt } from './resend-rules.js';

type Link = Pick<Alert, 'id' | 'source' | 'originalId'>;

interface Sendings {
  hookId: string;
  alerts: string[];
  /** The id up to which the hook's alerts have been searched. They are committed in the order of their ids. */
  searchedTo: string;
}

const LINKS = 'SELECT id, source, original_id AS originalId FROM alerts';

export async function findSendings(manager: EntityManager, alert: Alert): Promise<Sendings> {
  let first = alert.id;
  let link: Link | undefined = alert;
  while (link?.source === 'resend' && link.originalId) {
    first = link.originalId;
    [link] = await manager.query<Link[]>(`${LINKS} WHERE id = ?`, [first]);
  }
  return withNewerSendings(manager, { hookId: alert.hookId, alerts: [first], searchedTo: first });
}

export async function withNewerSendings(
  manager: EntityManager,
  { hookId, alerts, searchedTo }: Sendings,
): Promise<Sendings> {
  const [newest] = await manager.query<{ id: string }[]>('SELECT MAX(id) AS id FROM alerts WHERE hook_id = ?', [
    hookId,
  ]);
  const resends = await manager.query<Link[]>(
    `${LINKS} FORCE INDEX (alerts_by_state)
     WHERE hook_id = ? AND state = 'accepted' AND id > ? AND source = 'resend' ORDER BY id`,
    [hookId, searchedTo],
  );
  const found = new Set(alerts);
  for (const { id, originalId } of resends) if (originalId && found.has(originalId)) found.add(id);
  return { hookId, alerts: [...found], searchedTo: newest?.id ?? searchedTo };
}

export async function attemptsOf(
  manager: EntityManager,
  requests: RequestReports,
  deliveries: readonly Delivery[],
): Promise<ResendAttempt[]> {
  const executed = await requests.succeededAmong(
    deliveries.flatMap(({ progress }) => progress.requests),
    manager,
  );
  return deliveries.map((delivery) => ({
    ...delivery,
    hasTraded: delivery.progress.requests.some((id) => executed.has(id)),
  }));
}

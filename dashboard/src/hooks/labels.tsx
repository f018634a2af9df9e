import { Badge, Code } from '@mantine/core';
import type { Schemas } from '../api/client';
import { askedBy, type Status } from './words';

export function StatusBadge({ status: { label, color } }: { status: Status }) {
  return <Badge color={color}>{label}</Badge>;
}

/** Such as "Buy EURUSD". A tag is the alert's own word, so it stands as code. */
export function Asked({ alert }: { alert: Pick<Schemas['Alert'], 'action' | 'side' | 'symbol' | 'tag'> }) {
  const { symbol, tag } = alert;
  return (
    <span className="wrap">
      {[askedBy(alert), symbol].filter(Boolean).join(' ')}
      {tag && <Code ml={6}>{tag}</Code>}
    </span>
  );
}

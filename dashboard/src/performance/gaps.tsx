import { Alert } from '@mantine/core';
import { counted } from '../../../src/wording/for-person';
import type { Schemas } from '../api/client';

const SHOWN_AT_ONCE = 3;

/** Why the record may lack trades. An account's name is shown as it is, so these are not put through `Sentence`. */
export function Gaps({ gaps = [] }: { gaps: Schemas['RecordGap'][] | undefined }) {
  if (gaps.length === 0) return null;
  const lines = gaps.map(({ account, message }) => <div key={account}>{message}</div>);
  return (
    <Alert color="yellow" title="Some trades may be missing" className="wrap">
      {lines.slice(0, SHOWN_AT_ONCE)}
      {lines.length > SHOWN_AT_ONCE && (
        <details className="fold">
          <summary>{counted(lines.length - SHOWN_AT_ONCE, 'more account')}</summary>
          {lines.slice(SHOWN_AT_ONCE)}
        </details>
      )}
    </Alert>
  );
}

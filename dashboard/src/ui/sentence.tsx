import { Anchor, Code, Text } from '@mantine/core';
import { Fragment, type ReactNode } from 'react';
import { Link, useLocation, useParams } from 'react-router';
import type { Facts } from '../../../src/wording/cures';
import { capitalized, namedIn, partsForPerson, textOfPart } from '../../../src/wording/for-person';
import { type Name, nounFor, phraseFor, prefixOf } from '../../../src/wording/ids';
import { useNames } from '../api/names';
import { moment } from './format';

const localTime = (time: Date) => moment(time.toISOString());

const GONE: Record<string, string> = {
  key: 'revoked',
  opk: 'revoked',
  con: 'disconnected',
  hk: 'deleted',
  chn: 'deleted',
  cpr: 'deleted',
};

function pageOf(id: string, known: Name | undefined, { account, hook }: Facts): string | undefined {
  switch (prefixOf(id)) {
    case 'acc':
      return known && !known.gone ? `/accounts/${id}` : undefined;
    case 'cpr':
      return known && !known.gone ? `/copiers/${id}` : undefined;
    case 'hk':
      return known && `/hooks/${id}${known.gone ? '/alerts' : ''}`;
    case 'alr':
      return hook && `/hooks/${hook}/alerts/${id}`;
    case 'ins':
      return `/instructions/${id}`;
    case 'req':
      return account && `/requests/${account}/${id}`;
    default:
      return undefined;
  }
}

function MaybeLink({ path, children }: { path: string | undefined; children: ReactNode }) {
  const { pathname } = useLocation();
  if (!path || path === pathname) return children;
  return (
    <Anchor component={Link} to={path} underline="always">
      {children}
    </Anchor>
  );
}

/** A message of the gateway, for a person. `facts` say whose alerts and requests it names, if not this page's. */
export function Sentence({ text, facts }: { text: string | null | undefined; facts?: Facts | null }) {
  const names = useNames(namedIn(text ?? ''));
  const about = { ...useParams<'account' | 'hook'>(), ...facts };
  return partsForPerson(text ?? '').map((part, index) => {
    const words = textOfPart(part, names, localTime);
    if (part.kind === 'code') return <Code key={index}>{words}</Code>;
    if (part.kind !== 'id') return <Fragment key={index}>{words}</Fragment>;
    return (
      <MaybeLink key={index} path={pageOf(part.id, names.get(part.id), about)}>
        {words}
      </MaybeLink>
    );
  });
}

/** A thing's name by itself, as in a table's cell. It leads to the thing's page, unless it is `plain`. */
export function Named({ id, plain, facts }: { id: string; plain?: boolean; facts?: Facts | null }) {
  const known = useNames([id]).get(id);
  const about = { ...useParams<'account' | 'hook'>(), ...facts };
  return (
    <>
      <MaybeLink path={plain ? undefined : pageOf(id, known, about)}>
        {known?.name ?? capitalized(phraseFor(id, undefined, localTime).replace(`the ${nounFor(id)}`, nounFor(id)))}
      </MaybeLink>
      {known?.gone && (
        <Text span inherit c="dimmed">
          {' '}
          ({GONE[prefixOf(id)] ?? 'removed'})
        </Text>
      )}
    </>
  );
}

import { useOutletContext } from 'react-router';
import { at, type Schemas } from '../api/client';
import { moneyKind } from '../ui/badges';

/** The account whose page this is. `named` goes in the title of every dialog that trades. */
export function useAccount() {
  const account = useOutletContext<Schemas['AccountStatus']>();
  const path = { account: account.id };
  return {
    account,
    path,
    here: at(path),
    named: `${account.name} (${moneyKind(account.live ?? account).toLowerCase()})`,
  };
}

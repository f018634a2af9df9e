import { useOutletContext } from 'react-router';
import { at, type Schemas } from '../api/client';

/** The copier whose page this is. */
export function useCopier() {
  const copier = useOutletContext<Schemas['Copier']>();
  return { copier, path: { copier: copier.id }, here: at({ copier: copier.id }) };
}

import { useOutletContext } from 'react-router';
import { at, type Schemas } from '../api/client';

/** The hook whose page this is. */
export function useHook() {
  const hook = useOutletContext<Schemas['Hook']>();
  return { hook, path: { hook: hook.id }, here: at({ hook: hook.id }) };
}

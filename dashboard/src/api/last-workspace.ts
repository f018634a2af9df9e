import { readLocalStorageValue } from '@mantine/hooks';
import type { Schemas } from './client';

export type KnownWorkspace = Pick<Schemas['Workspace'], 'id' | 'name' | 'scopes'>;

const key = 'last workspace';

/** The workspace that this browser showed last, kept until its person is signed out. */
export const lastWorkspace = {
  read: () => readLocalStorageValue<KnownWorkspace | undefined>({ key }),
  write: ({ id, name, scopes }: KnownWorkspace) => localStorage.setItem(key, JSON.stringify({ id, name, scopes })),
  forget: () => localStorage.removeItem(key),
};

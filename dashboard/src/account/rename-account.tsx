import { at, type BodyOf, http, type Schemas } from '../api/client';
import { Action } from '../ui/form';

export function RenameAccount({ account: { id, name } }: { account: Pick<Schemas['AccountRecord'], 'id' | 'name'> }) {
  return (
    <Action<BodyOf<'rename_account'>, unknown>
      label="Rename"
      title={`Rename ${name}`}
      needs="manage"
      fields={[{ name: 'name', label: 'Name', required: true }]}
      initial={{ name }}
      send={(body) => http.PATCH('/v1/accounts/{account}', { ...at({ account: id }), body })}
    >
      Its hooks, keys and AI apps keep working.
    </Action>
  );
}

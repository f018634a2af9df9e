/** Symbols are picked from the brokers' lists. They can be typed too, since a stopped account has no list. */
import { Autocomplete, type AutocompleteProps, TagsInput, type TagsInputProps } from '@mantine/core';
import { useQueries } from '@tanstack/react-query';
import { api, at } from '../api/client';

const MAX_OFFERED = 50;
const MAX_BROKERS_ASKED = 10;

interface OnAccounts {
  accounts: readonly string[];
}

function usePicker(accounts: readonly string[]) {
  const lists = useQueries({
    queries: accounts
      .slice(0, MAX_BROKERS_ASKED)
      .map((account) =>
        api.queryOptions('get', '/v1/accounts/{account}/symbols', at({ account }), { refetchInterval: false }),
      ),
  });
  const names = new Set(lists.flatMap(({ data = [] }) => data.map(({ name }) => name)));
  return { data: [...names], limit: MAX_OFFERED, autoCapitalize: 'none', spellCheck: false };
}

export function SymbolInput({ accounts, ...props }: AutocompleteProps & OnAccounts) {
  return <Autocomplete {...usePicker(accounts)} {...props} />;
}

export function SymbolsInput({ accounts, onChange, ...props }: TagsInputProps & OnAccounts) {
  // The library splits what is pasted, but not what stands in the field when it is left.
  const split = (tags: string[]) => [...new Set(tags.flatMap((tag) => tag.split(/\s*[,;]\s*/)).filter(Boolean))];
  return <TagsInput {...usePicker(accounts)} {...props} onChange={(tags) => onChange?.(split(tags))} />;
}

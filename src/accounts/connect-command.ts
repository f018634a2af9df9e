import { shellWord } from '../platform/shell-word.js';
import type { ConnectLinkQuery } from './accounts.dto.js';

/** Every value is quoted: a person will paste this into a shell, and an AI model may have chosen the server's name. */
export function connectCommand(workspace: string, { server, login }: ConnectLinkQuery): string {
  const options = Object.entries({ workspace, server, login }).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}`, shellWord(value)],
  );
  return ['fillgate', 'accounts', 'add', ...options].join(' ');
}

/** The dashboard's connect dialog, filled in. */
export function connectPath(workspace: string, { server, login }: ConnectLinkQuery): string {
  const query = new URLSearchParams({ workspace, ...(server && { server }), ...(login && { login }) });
  return `/app/connect?${query.toString()}`;
}

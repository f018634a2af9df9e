/** The settings that a terminal is launched with. Pure. */

export interface Mt5Credentials {
  login: string;
  server: string;
  password: string;
}

type Sections = Record<string, Record<string, string | number>>;

/** An ini reader drops spaces and quotes around a value, and the terminal would try what is left. */
const ALTERED_BY_READERS = /^[\s"']|[\s"']$/;

/** Without a password it is fit for `Config\common.ini`, which stays on disk. Python then gives the password. */
export function terminalIni({ login, server }: Omit<Mt5Credentials, 'password'>, password?: string): Buffer {
  return encodeIni({
    Common: {
      Login: login,
      ...(password !== undefined && !ALTERED_BY_READERS.test(password) && { Password: password }),
      Server: server,
      KeepPrivate: 0,
      NewsEnable: 0,
    },
    // `Api=1` would disable trading from Python. `Account=1` and `Profile=1` switch algo trading off at a login.
    Experts: { Enabled: 1, AllowLiveTrading: 1, AllowDllImport: 0, Account: 0, Profile: 0, Api: 0 },
    // Above the 5000 that one read may ask for. Deep charts take gigabytes.
    Charts: { MaxBars: 10_000 },
  });
}

/** Newer builds open two fixed ports for an assistant, which would be open to every local program. */
export function assistantIni(): Buffer {
  return encodeIni({ 'MCP.MetaEditor': { Enable: 0 }, 'MCP.MetaTrader': { Enable: 0 } });
}

/** Encoded as the terminal writes its own files. It silently ignores any other encoding. */
function encodeIni(sections: Sections): Buffer {
  const lines = Object.entries(sections).flatMap(([section, settings]) => [
    `[${section}]`,
    ...Object.entries(settings).map(([key, value]) => {
      if (/[\p{Cc}\p{Zl}\p{Zp}]/u.test(String(value))) throw new Error(`${key} holds a control character.`);
      return `${key}=${value}`;
    }),
  ]);
  return Buffer.from(`\uFEFF${lines.join('\r\n')}\r\n`, 'utf16le');
}

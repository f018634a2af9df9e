const TEXTS = new Map([
  [-1, 'Terminal: Call failed'],
  [-2, 'Terminal: Invalid params'],
  [-4, 'Terminal: Not found'],
  [-6, 'Terminal: Authorization failed'],
  [-10001, 'IPC send failed'],
  [-10002, 'IPC recv failed'],
  [-10003, 'IPC initialize failed, MetaTrader 5 x64 not found'],
  [-10004, 'No IPC connection'],
  [-10005, 'IPC timeout'],
]);

/** Makes the call return None or False, with this in `last_error()`. */
export class LastError extends Error {
  constructor(code) {
    super(TEXTS.get(code) ?? 'Terminal: Error');
    this.code = code;
  }
}

export function fail(code) {
  throw new LastError(code);
}

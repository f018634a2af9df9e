/**
 * The pairing string in the output of `fillgate host --json`, or nothing while it is not printed yet. The host's log
 * goes to the same stream, so the output as a whole is not one JSON value.
 */
export const pairingIn = (stdout) => /"pairing":\s*"([^"]+)"/.exec(stdout)?.[1];

// A worker outlives a Vitest that was terminated, and would keep its stack running. Vitest disarms process.exit.
globalThis.endsWithVitest ??= process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));

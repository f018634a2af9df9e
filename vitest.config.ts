import { defaultExclude, defineConfig } from 'vitest/config';

/** These replace a module, which must not stay replaced for other files. */
const MOCKING = ['src/host/mt5/terminal-process.test.ts'];

const ON_SERVERS = {
  globalSetup: 'test/support/global-setup.mjs',
  setupFiles: 'test/support/worker-setup.mjs',
  // Node loads the built program itself. Through Vite that is slow, and gives each of its modules a second copy.
  server: { deps: { external: [/\/dist\//] } },
  testTimeout: 120_000,
  hookTimeout: 180_000,
};
const SIMULATED = ['test/simulated/**/*.test.ts'];

export default defineConfig({
  // Stated here because tsconfig.json leaves tests out, and Nest needs both.
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  test: {
    // Outside the unit tests, each file runs a gateway, a host and a Redis of its own.
    maxWorkers: 3,
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{src,dashboard}/**/*.test.ts'],
          exclude: [...defaultExclude, ...MOCKING],
          testTimeout: 30_000,
          // Loading the libraries again for each file would take as long as the tests.
          isolate: false,
          sequence: { groupOrder: 0 },
        },
      },
      { extends: true, test: { name: 'mocking', include: MOCKING, testTimeout: 30_000, sequence: { groupOrder: 0 } } },
      {
        extends: true,
        test: {
          name: 'simulated',
          include: SIMULATED,
          ...ON_SERVERS,
          isolate: false,
          sequence: { groupOrder: 0 },
        },
      },
      {
        extends: true,
        test: {
          name: 'e2e',
          include: ['test/**/*.test.ts'],
          exclude: [...defaultExclude, ...SIMULATED],
          ...ON_SERVERS,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});

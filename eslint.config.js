import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import tseslint from 'typescript-eslint';

const nodeGlobals = Object.fromEntries(Object.getOwnPropertyNames(globalThis).map((name) => [name, 'readonly']));
const unusedVariables = ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }];

const message = 'Use Clock, from src/clock, so that tests can simulate the time.';
const TIMERS = ['setTimeout', 'setInterval'];
const TIME_READS = [
  ['Date', 'now'],
  ['performance', 'now'],
  ['process', 'hrtime'],
  ['process', 'uptime'],
  ['AbortSignal', 'timeout'],
];

export default defineConfig(
  globalIgnores(['dist', 'examples/typescript/dist', '.typeorm', 'coverage', 'dashboard/src/api/schema.d.ts']),
  js.configs.recommended,
  {
    languageOptions: { globals: nodeGlobals },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: { eqeqeq: ['error', 'always', { null: 'ignore' }], 'no-unused-vars': unusedVariables },
  },
  {
    name: 'TypeScript, tests included',
    files: ['**/*.{ts,tsx}'],
    extends: [tseslint.configs.recommended],
    rules: { '@typescript-eslint/no-unused-vars': unusedVariables },
  },
  { name: 'React', files: ['dashboard/src/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },
  {
    name: 'Source, with type information',
    files: ['src/**/*.ts', 'dashboard/src/**/*.{ts,tsx}', 'examples/**/*.ts'],
    ignores: ['**/*.test.ts', '**/*.fixture.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      // Entities are classes only to carry decorators. They have no methods, and their rows are plain objects.
      '@typescript-eslint/no-misused-spread': [
        'error',
        {
          allow: [
            'Account',
            'AccountRecord',
            'Copier',
            'Delivery',
            'ExitPlan',
            'Follower',
            'Host',
            'StoredFill',
            'StoredInstruction',
            'PulledOrder',
            'Review',
            'StoredRequest',
          ],
        },
      ],
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/no-explicit-any': 'error',
      // A Nest module is an empty class with a decorator.
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-unnecessary-condition': [
        'error',
        { allowConstantLoopConditions: 'only-allowed-literals' },
      ],
      '@typescript-eslint/no-unused-vars': unusedVariables,
      '@typescript-eslint/restrict-template-expressions': [
        'error',
        { allowNumber: true, allowAny: false, allowBoolean: false, allowNullish: false, allowRegExp: false },
      ],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    name: 'One clock',
    files: ['src/**/*.ts'],
    ignores: ['src/clock/**', '**/*.test.ts', '**/*.fixture.ts'],
    rules: {
      'no-restricted-globals': ['error', ...TIMERS.map((name) => ({ name, message }))],
      'no-restricted-properties': ['error', ...TIME_READS.map(([object, property]) => ({ object, property, message }))],
      'no-restricted-syntax': [
        'error',
        { selector: "NewExpression[callee.name='Date'][arguments.length=0]", message },
        { selector: "CallExpression[callee.object.name='DateTime'][arguments.length=0]", message },
        {
          selector: "NewExpression[callee.name='LRUCache'] > ObjectExpression > Property[key.name='max']",
          message: 'Use BoundedCache, which takes memory only for the entries that it has.',
        },
      ],
      'no-restricted-imports': [
        'error',
        { name: 'rxjs', importNames: ['timeout', 'timer', 'interval', 'delay'], message },
        ...['node:timers', 'node:timers/promises'].map((name) => ({ name, importNames: TIMERS, message })),
      ],
    },
  },
);

import { defineConfig } from 'vitest/config'

/** Matrices that repeat on every engine or look what another test does once. Only `npm run test:slow` runs them. */
const SLOW = ['test/**/*.slow.test.ts']

/** These need no agent CLI, browser or build, and together take under a minute. */
const QUICK = [
  'test/{detect,machines,actors,testing}/**/*.test.ts',
  'test/ui-bridge/{client,server,store}.test.ts',
  'test/features/{attention,replay}/*.test.ts',
  'test/inspector/*.test.ts',
  'test/io/settings/*.test.ts',
  'test/io/engines/*/*-translator.test.ts',
  'test/watch/runaways.test.ts',
]

const project = (name, include, exclude = []) => ({
  extends: true,
  test: { name, include, exclude: ['**/node_modules/**', ...exclude] },
})

export default defineConfig({
  test: {
    projects: [
      project('quick', QUICK, SLOW),
      project('built', ['test/**/*.test.ts'], [...QUICK, ...SLOW]),
      project('slow', SLOW),
    ],
    // These bound a hang. No test waits for them to pass, and a real agent CLI starts slowly on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    // Loading the source again for each file is slow, and no test mocks a module.
    isolate: false,
    // Node loads the built files faster than Vite would transform them again.
    server: { deps: { external: [/\/dist\/(?:cli-modules|actors|testing)\//, /\/scripts\/generators\//] } },
  },
})

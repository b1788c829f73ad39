import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['**/node_modules/**'],
    // These bound a hang. No test waits for them to pass, and a real agent CLI starts slowly on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    // Loading the source again for each file is slow, and no test mocks a module.
    isolate: false,
    // Node loads the built files faster than Vite would transform them again.
    server: { deps: { external: [/\/dist\/(?:cli|actors|testing)\//, /\/scripts\/generators\//] } },
  },
})

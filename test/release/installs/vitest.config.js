import { defineConfig } from 'vitest/config'

// These download and build, so `npm test` leaves them to `npm run test:installs`.
export default defineConfig({
  test: { include: ['test/release/installs/*.install.ts'], testTimeout: 900_000, hookTimeout: 900_000, maxWorkers: 2 },
})

import { expect, test } from 'vitest'
import { isServiceCommand } from '../../../src/detect/command/is-service-command.js'
import { runsCommand } from '../../../src/detect/command/read-command-line.js'

test.each([
  'npm run dev',
  'cd web && PORT=3000 nohup npm start > log 2>&1 &',
  'pnpm --filter web dev',
  'yarn test:watch',
  'vite --port 4000',
  'npx -y vite@latest preview',
  './node_modules/.bin/tsc -w',
  'npm test -- --watch',
  'python3 -u -m http.server 8000',
  'uv run uvicorn app:app',
  'python manage.py runserver',
  'bundle exec rails s',
  'cargo watch -x check',
  'docker compose up',
  'tail -f app.log | grep ERROR',
  `bash -lc 'next dev'`,
])('%s is a service', (command) => {
  expect(isServiceCommand(command)).toBe(true)
})

test.each([
  'gh run watch 17',
  'gh pr checks --watch',
  'npm run build',
  'npm run build:dev',
  'npm run dev:setup',
  'npm install serve',
  'npm test -- --watch=false',
  'vite build',
  'tsc -p .',
  'docker compose up -d',
  'timeout 30 npm run dev',
  'echo "npm run dev"',
  'sleep 60',
  'npm run "dev',
])('%s is a job', (command) => {
  expect(isServiceCommand(command)).toBe(false)
})

test('the full check is recognised inside a line, but not with narrower arguments', () => {
  expect(runsCommand('cd app && timeout 1h npm run test 2>&1 | tail', 'npm test')).toBe(true)
  expect(runsCommand('npm test -- one.test.ts', 'npm test')).toBe(false)
  expect(runsCommand('make lint', 'make lint && make test')).toBe(false)
})

import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { GENERATED_FILES } from '../../scripts/generators/generated-files.mjs'

test.each(Object.entries(GENERATED_FILES))('%s is what the source gives', async (file, make) => {
  const cure = 'If this change is meant, and breaks no user, run `npm run generate`'
  expect(await make(), cure).toBe(readFileSync(file, 'utf8'))
})

test.each(['package-lock.json', 'test/engines/package-lock.json'])('%s names no registry', (file) => {
  const packages = Object.entries<{ resolved?: string }>(JSON.parse(readFileSync(file, 'utf8')).packages)
  expect(packages.length).toBeGreaterThan(1)
  expect(packages.filter(([, { resolved }]) => resolved).map(([name]) => name)).toEqual([])
})

import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { build } from 'vite'
import { expect, test } from 'vitest'

test('the checked-in schema is the one that the source gives (`npm run schema` rewrites it)', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['scripts/protocol-schema.mjs', '--print'])
  expect(JSON.parse(readFileSync('docs/bridge.schema.json', 'utf8'))).toEqual(JSON.parse(stdout))
})

test('the client bundles for a browser with no Node module and no validator', async () => {
  const modules: string[] = []
  await build({
    configFile: false,
    logLevel: 'silent',
    plugins: [{ name: 'list-modules', moduleParsed: ({ id }) => void modules.push(id) }],
    build: { write: false, lib: { entry: 'src/ui-bridge/client/index.ts', formats: ['es'] } },
  })
  const foreign = modules.filter((id) => /node_modules|node:|browser-external/.test(id))
  expect(foreign.map((id) => id.replace(/.*node_modules\//, ''))).toEqual(['ws/browser.js'])
})

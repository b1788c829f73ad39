import { expect, onTestFinished, test, vi } from 'vitest'
import { createSupervisor } from '../src/index.js'
import { scriptedEngine } from '../src/testing/index.js'
import { engineSandbox } from './support/engine-sandbox.js'

test('a folder that starts with ~ is in the home folder', async () => {
  const { root, cwd, data } = engineSandbox()
  vi.stubEnv('HOME', root)
  const bide = await createSupervisor({ dataDir: data, engines: [scriptedEngine()] })
  onTestFinished(() => bide.close().finally(() => vi.unstubAllEnvs()))
  expect(await bide.create({ cwd: '~/project' })).toMatchObject({ cwd })
  await expect(bide.create({ cwd: '~project' })).rejects.toMatchObject({ code: 'no_such_folder' })
})

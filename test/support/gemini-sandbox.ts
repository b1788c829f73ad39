import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { engineSandbox, type EngineSandbox } from './engine-sandbox.js'
import { geminiFormat } from './gemini-format.js'
import { startModelMock, type ModelMock, type Script } from './model-mock.js'

/** A sandbox in which the real Gemini CLI talks to a scripted model, for a user who trusts the project's folder. */
export async function geminiSandbox(
  script: Script,
  { trusted = true, settings = {} }: { trusted?: boolean; settings?: object } = {},
): Promise<EngineSandbox & { model: ModelMock }> {
  const model = await startModelMock(geminiFormat, script)
  onTestFinished(() => model.close())
  const sandbox = engineSandbox('gemini')
  const save = (name: string, value: object): void =>
    writeFileSync(join(sandbox.home, '.gemini', name), JSON.stringify(value))
  mkdirSync(join(sandbox.home, '.gemini'))
  // With a model named, no routing call comes before each turn.
  save('settings.json', {
    model: { name: 'gemini-2.5-flash' },
    privacy: { usageStatisticsEnabled: false },
    ...settings,
  })
  if (trusted) save('trustedFolders.json', { [sandbox.cwd]: 'TRUST_FOLDER' })
  Object.assign(sandbox.env, { GOOGLE_GEMINI_BASE_URL: model.url, GEMINI_API_KEY: 'dummy-key' })
  return { ...sandbox, model }
}

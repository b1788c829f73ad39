import { onTestFinished } from 'vitest'
import { anthropicFormat } from './anthropic-format.js'
import { engineSandbox, type EngineSandbox } from './engine-sandbox.js'
import { startModelMock, type ModelMock, type Script } from './model-mock.js'

/** A sandbox in which the real Claude Code CLI talks to a scripted model. It lasts until the test ends. */
export async function claudeSandbox(script: Script): Promise<EngineSandbox & { model: ModelMock }> {
  const model = await startModelMock(anthropicFormat, script)
  onTestFinished(() => model.close())
  const sandbox = engineSandbox('claude')
  Object.assign(sandbox.env, {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'dummy-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  })
  return { ...sandbox, model }
}

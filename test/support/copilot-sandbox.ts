import { onTestFinished } from 'vitest'
import { engineSandbox, type EngineSandbox } from './engine-sandbox.js'
import { startModelMock, type ModelMock, type Script } from './model-mock.js'
import { openaiChatFormat } from './openai-chat-format.js'

const format = openaiChatFormat({
  shell: (command, background) => [
    'bash',
    { command, description: 'Runs a command', ...(background ? { mode: 'async' } : { initial_wait: 120 }) },
  ],
  mcp: (server, tool) => `${server}-${tool}`,
})

/** A sandbox in which the real Copilot CLI, in its offline mode, talks to a scripted model. */
export async function copilotSandbox(script: Script): Promise<EngineSandbox & { model: ModelMock }> {
  const model = await startModelMock(format, script)
  onTestFinished(() => model.close())
  const sandbox = engineSandbox('copilot')
  Object.assign(sandbox.env, {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: model.url,
    COPILOT_PROVIDER_API_KEY: 'dummy-key',
    COPILOT_MODEL: 'mock',
  })
  return { ...sandbox, model }
}

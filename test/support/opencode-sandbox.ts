import { onTestFinished } from 'vitest'
import { engineSandbox, type EngineSandbox } from './engine-sandbox.js'
import { startModelMock, type ModelMock, type Script } from './model-mock.js'
import { openaiChatFormat } from './openai-chat-format.js'

/** At these prices, in dollars a million tokens, each call of the mock costs $0.002. */
const PRICED = {
  limit: { context: 200_000, output: 8000 },
  cost: { input: 1, output: 10 },
  modalities: { input: ['text', 'image'], output: ['text'] },
}

const format = openaiChatFormat({
  // OpenCode has no background option, so a model uses the shell's.
  shell: (command, background) => [
    'bash',
    { command: background ? `(${command}) > /dev/null 2>&1 &` : command, description: 'Runs a command' },
  ],
  mcp: (server, tool) => `${server}_${tool}`,
})

/** A sandbox in which the real OpenCode talks to a scripted model: `mock/priced`, or `mock/unpriced` if chosen. */
export async function opencodeSandbox(script: Script, config = {}): Promise<EngineSandbox & { model: ModelMock }> {
  const model = await startModelMock(format, script)
  onTestFinished(() => model.close())
  const sandbox = engineSandbox('opencode')
  const options = { baseURL: model.url, apiKey: 'dummy-key' }
  const mock = { npm: '@ai-sdk/openai-compatible', options, models: { priced: PRICED, unpriced: {} } }
  Object.assign(sandbox.env, {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ model: 'mock/priced', provider: { mock }, autoupdate: false, ...config }),
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    // It would install its plugin library in the background.
    npm_config_offline: 'true',
  })
  return { ...sandbox, model }
}

import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { engineSandbox, type EngineSandbox } from './engine-sandbox.js'
import { startModelMock, type ModelMock, type Script } from './model-mock.js'
import { openaiChatFormat } from './openai-chat-format.js'

const format = openaiChatFormat({
  shell: (command, is_background) => ['run_shell_command', { command, is_background }],
  mcp: (server, tool) => `mcp__${server}__${tool}`,
})

/** A sandbox in which the real Qwen Code talks to a scripted model. Its own side calls of the model are off. */
export async function qwenSandbox(script: Script): Promise<EngineSandbox & { model: ModelMock }> {
  const model = await startModelMock(format, script)
  onTestFinished(() => model.close())
  const sandbox = engineSandbox('qwen')
  const settings = {
    general: { enableAutoUpdate: false },
    privacy: { usageStatisticsEnabled: false },
    security: { auth: { selectedType: 'openai' } },
    tools: { approvalMode: 'default' },
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
    ui: { enableFollowupSuggestions: false },
    model: { generationConfig: { modalities: { image: true } } },
  }
  mkdirSync(join(sandbox.home, '.qwen'))
  writeFileSync(join(sandbox.home, '.qwen', 'settings.json'), JSON.stringify(settings))
  Object.assign(sandbox.env, { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: 'dummy-key', OPENAI_MODEL: 'mock' })
  return { ...sandbox, model }
}

import { claudeSandbox } from './claude-sandbox.js'
import { askToRun, codexSandbox } from './codex-sandbox.js'
import { copilotSandbox } from './copilot-sandbox.js'
import type { EngineSandbox } from './engine-sandbox.js'
import { geminiSandbox } from './gemini-sandbox.js'
import type { Action, ModelMock, Script } from './model-mock.js'
import { opencodeSandbox } from './opencode-sandbox.js'
import { qwenSandbox } from './qwen-sandbox.js'

type Sandbox = Promise<EngineSandbox & { model: ModelMock }>

export interface RealEngine {
  name: string
  sandbox(script: Script): Sandbox
  /** One whose user has it ask before a command that writes, and the action that makes it ask. */
  askingSandbox(script: Script): Sandbox
  guarded(command: string): Action
}

const shell = (command: string): Action => ({ shell: command })

/** The four real CLIs, each set up as its user would. */
export const realEngines: RealEngine[] = [
  { name: 'claude', sandbox: claudeSandbox, askingSandbox: claudeSandbox, guarded: shell },
  { name: 'codex', sandbox: codexSandbox, askingSandbox: (script) => codexSandbox(script, ''), guarded: askToRun },
  { name: 'gemini', sandbox: geminiSandbox, askingSandbox: geminiSandbox, guarded: shell },
  {
    name: 'opencode',
    sandbox: opencodeSandbox,
    askingSandbox: (script) => opencodeSandbox(script, { permission: { bash: 'ask' } }),
    guarded: shell,
  },
]

/** Only the slow tests have these installed. */
export const slowEngines: RealEngine[] = [
  { name: 'qwen', sandbox: qwenSandbox, askingSandbox: qwenSandbox, guarded: shell },
  { name: 'copilot', sandbox: copilotSandbox, askingSandbox: copilotSandbox, guarded: shell },
]

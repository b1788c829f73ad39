import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { engineSandbox, type EngineSandbox } from './engine-sandbox.js'
import { startModelMock, type Action, type ModelMock, type Script } from './model-mock.js'
import { responsesFormat } from './responses-format.js'

/** Not every machine lets Codex's own sandbox start, and inside it a test cannot see a command's process. */
export const NO_SANDBOX = 'sandbox_mode = "danger-full-access"'

/**
 * A sandbox in which the real Codex CLI talks to a scripted model. It lasts until the test ends.
 * `config` opens its config.toml. Pass '' for Codex's own read-only sandbox, which `askToRun` needs.
 */
export async function codexSandbox(
  script: Script,
  config = NO_SANDBOX,
): Promise<EngineSandbox & { model: ModelMock; configFile: string }> {
  const model = await startModelMock(responsesFormat, script)
  onTestFinished(() => model.close())
  const sandbox = engineSandbox('codex')
  const configFile = join(sandbox.home, '.codex', 'config.toml')
  mkdirSync(join(sandbox.home, '.codex'))
  writeFileSync(
    configFile,
    `model_provider = "mock"
check_for_update_on_startup = false
allow_login_shell = false
analytics.enabled = false
features.plugins = false
${config}

[model_providers.mock]
name = "mock"
base_url = "${model.url}/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"
request_max_retries = 0
`,
  )
  sandbox.env.MOCK_API_KEY = 'dummy-key'
  return { ...sandbox, model, configFile }
}

/** A command that Codex runs only with permission. */
export function askToRun(cmd: string): Action {
  const input = { cmd, sandbox_permissions: 'require_escalated', justification: 'It writes.', yield_time_ms: 30_000 }
  return { tool: 'exec_command', input }
}

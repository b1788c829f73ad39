import type { EngineCheck } from '../../../actors/contract/engine.js'
import { findProgram } from '../../files.js'
import { lastWords } from './describe-exit.js'
import { runProgram } from './run-program.js'

/** The releases that the tests run, by program. A newer one may send what Bide does not know. */
export const TESTED_VERSIONS = {
  claude: '2.1.358',
  codex: '0.177.3',
  gemini: '0.72.0',
  opencode: '1.19.5',
  qwen: '0.24.4',
  copilot: '1.0.102',
}

/** Whether a program is installed and runs. If so, `checkLogin` says what it can without calling a model. */
export async function checkVersion(
  name: keyof typeof TESTED_VERSIONS,
  installHint: string,
  env: Record<string, string>,
  checkLogin?: (program: string) => Promise<Pick<EngineCheck, 'loggedIn' | 'problem'>>,
): Promise<EngineCheck> {
  const program = findProgram(name, env)
  if (!program) return { installed: false, problem: `${name} is not on the PATH. ${installHint}` }
  const { ok, stdout, stderr } = await runProgram(program, ['--version'], env)
  if (!ok) return { installed: true, problem: `${name} --version failed${lastWords(stderr)}. ${installHint}` }
  const version = /\d+\.\d+\.\d+(?:[-+][\w.-]*\w)?/.exec(stdout)?.[0]
  const tested = TESTED_VERSIONS[name]
  const isNewer = (version?.split(/[-+]/)[0] ?? '').localeCompare(tested, 'en', { numeric: true }) > 0
  return { installed: true, version, ...(isNewer && { newerThan: tested }), ...(await checkLogin?.(program)) }
}

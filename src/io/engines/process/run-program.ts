import { execFile } from 'node:child_process'
import type { EngineCheck } from '../../../actors/contract/engine.js'
import { findProgram } from '../../files.js'
import { lastWords } from './describe-exit.js'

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

/** Gemini CLI has taken over half of this to print its version on a busy machine. */
const TIMEOUT_MS = 60_000

/** Runs a short command, such as `--version`, with no input. It never rejects. */
export function runProgram(
  program: string,
  args: string[],
  env: Record<string, string>,
): Promise<{ ok: boolean; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const child = execFile(
      program,
      args,
      { env, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' },
      (error, stdout, stderr) => {
        const cause = error?.killed ? `it gave no answer in ${TIMEOUT_MS / 1000} s` : stderr || (error?.message ?? '')
        resolve({ ok: !error, stdout, stderr: cause })
      },
    )
    child.stdin?.end()
  })
}

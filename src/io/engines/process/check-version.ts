import type { EngineCheck } from '../../../actors/contract/engine.js'
import { lastWords } from './describe-exit.js'
import { findProgram } from './find-program.js'
import { runProgram } from './run-program.js'

/** Whether a program is installed and runs. If so, `checkLogin` says what it can without calling a model. */
export async function checkVersion(
  name: string,
  installHint: string,
  env: Record<string, string>,
  checkLogin?: (program: string) => Promise<Pick<EngineCheck, 'loggedIn' | 'problem'>>,
): Promise<EngineCheck> {
  const program = findProgram(name, env)
  if (!program) return { installed: false, problem: `${name} is not on the PATH. ${installHint}` }
  const { ok, stdout, stderr } = await runProgram(program, ['--version'], env)
  if (!ok) return { installed: true, problem: `${name} --version failed${lastWords(stderr)}. ${installHint}` }
  return { installed: true, version: /\d+\.\d+\.\d+\S*/.exec(stdout)?.[0], ...(await checkLogin?.(program)) }
}

import type { EngineCheck } from '../../../actors/contract/engine.js'
import { lastWords } from '../process/describe-exit.js'
import { findProgram } from '../process/find-program.js'
import { runProgram } from '../process/run-program.js'

/** Whether a program is installed and runs. ACP has no way to ask about a login short of calling the model. */
export async function checkVersion(
  name: string,
  installHint: string,
  env: Record<string, string>,
): Promise<EngineCheck> {
  const program = findProgram(name, env)
  if (!program) return { installed: false, problem: `${name} is not on the PATH. ${installHint}` }
  const { ok, stdout, stderr } = await runProgram(program, ['--version'], env)
  if (!ok) return { installed: true, problem: `${name} --version failed${lastWords(stderr)}. ${installHint}` }
  return { installed: true, version: /\d+\.\d+\.\d+\S*/.exec(stdout)?.[0] }
}

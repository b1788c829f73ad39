import { execFile } from 'node:child_process'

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

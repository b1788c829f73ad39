import { execFile } from 'node:child_process'

const TIMEOUT_MS = 30_000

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
      (error, stdout, stderr) => resolve({ ok: !error, stdout, stderr: stderr || (error?.message ?? '') }),
    )
    child.stdin?.end()
  })
}

import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'
import type { EngineSandbox } from './engine-sandbox.js'

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))

export interface BideResult {
  code: number | null
  stdout: string
  stderr: string
}

export interface RunningBide {
  child: ChildProcessWithoutNullStreams
  done: Promise<BideResult>
  /** Resolves with the `nth` whole line of either stream that matches, and rejects if the command ends without one. */
  printed(pattern: RegExp, nth?: number): Promise<string>
}

interface Place extends Pick<EngineSandbox, 'cwd' | 'data' | 'env'> {
  /** Another way to start it, such as an installed copy. */
  program?: string[]
}

/** Starts the built `bide` in a sandbox. If it still runs when the test ends, it is killed. */
export function startBide({ cwd, data, env, program }: Place, args: string[], input = ''): RunningBide {
  const [file = '', ...first] = program ?? [process.execPath, MAIN]
  const child = spawn(file, [...first, ...args], { cwd, env: { BIDE_DATA: data, ...env } })
  const output = { stdout: '', stderr: '' }
  const changes = new EventTarget()
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] += text
      changes.dispatchEvent(new Event('change'))
    })
  }
  child.stdin.on('error', () => {}).end(input)
  let ended = false
  const done = once(child, 'close').then(() => {
    ended = true
    changes.dispatchEvent(new Event('change'))
    return { code: child.exitCode, ...output }
  })
  onTestFinished(async () => {
    child.kill('SIGKILL')
    await done
  })
  const printed = async (pattern: RegExp, nth = 1): Promise<string> => {
    for (;;) {
      const lines = Object.values(output).flatMap((text) => text.split('\n').slice(0, -1))
      const line = lines.filter((text) => pattern.test(text))[nth - 1]
      if (line !== undefined) return line
      if (ended) throw new Error(`bide ended without printing ${pattern}:\n${output.stdout}${output.stderr}`)
      await once(changes, 'change')
    }
  }
  return { child, done, printed }
}

export function runBide(place: Place, args: string[], input?: string): Promise<BideResult> {
  return startBide(place, args, input).done
}

/** The values that a command printed under `--json`. */
export function jsonLines<Value = Record<string, unknown>>(stdout: string): Value[] {
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
}

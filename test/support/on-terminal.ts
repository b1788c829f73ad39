import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { resolve } from 'node:path'
import { onTestFinished } from 'vitest'
import type { EngineSandbox } from './engine-sandbox.js'

/** The `script` of macOS takes other arguments. */
export const HAS_TERMINAL = process.platform === 'linux'

export interface Terminal {
  screen(): string
  type(keys: string): void
  exitCode: Promise<number | null>
}

/** Starts the built `bide` on a pseudo-terminal. */
export function onTerminal({ cwd, data, env }: Pick<EngineSandbox, 'cwd' | 'data' | 'env'>, args: string[]): Terminal {
  const words = [process.execPath, resolve('dist/cli/main.js'), '--data', data, ...args]
  const line = words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ')
  const script = spawn('/usr/bin/script', ['-qec', line, '/dev/null'], { cwd, env: { ...env, NO_COLOR: '1' } })
  onTestFinished(() => void script.kill())
  let screen = ''
  script.stdout.on('data', (text) => (screen += text))
  return {
    screen: () => screen,
    type: (keys) => void script.stdin.write(keys),
    exitCode: once(script, 'close').then(() => script.exitCode),
  }
}

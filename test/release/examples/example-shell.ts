import { execFile } from 'node:child_process'
import { symlinkSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { EngineSandbox } from '../../support/engine-sandbox.js'
import type { BideResult } from '../../support/run-bide.js'

/** Runs an example's text, with `flags` put before those of each `bide`. */
export type ExampleShell = (text: string, flags?: string) => Promise<BideResult>

/** A shell that has the built `bide` on its PATH. */
export function exampleShell({ root, cwd, env }: Pick<EngineSandbox, 'root' | 'cwd' | 'env'>): ExampleShell {
  symlinkSync(resolve('dist/cli/main.js'), join(root, 'bide.js'))
  writeFileSync(join(root, 'bin/bide'), `#!/bin/sh\nexec node ${root}/bide.js $FLAGS "$@"\n`, { mode: 0o755 })
  return (text, flags = '') =>
    new Promise((done) => {
      const options = { cwd, env: { ...env, FLAGS: flags } }
      const child = execFile('bash', ['-o', 'pipefail', '-c', text], options, (_, stdout, stderr) =>
        done({ code: child.exitCode, stdout, stderr }),
      )
      child.stdin?.end()
    })
}

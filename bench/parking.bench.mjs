// What parking saves with the four real agent CLIs. Their sandboxes and mock models are the tests', so Vitest runs it.
import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { startVitest } from 'vitest/node'
import { printMachine } from './support/figures.mjs'

const root = fileURLToPath(new URL('..', import.meta.url))

if (process.platform !== 'linux') {
  console.log('This benchmark reads /proc, so it is skipped on this system.')
} else if (!existsSync(`${root}test/engines/node_modules`)) {
  console.log('The agent CLIs are not installed, so parking is skipped. `npm test` installs them.')
} else {
  printMachine()
  const include = ['bench/support/park-engines.mjs']
  await startVitest('test', [], { root, include, run: true, reporters: 'dot', disableConsoleIntercept: true })
}

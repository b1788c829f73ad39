import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { startVitest } from 'vitest/node'
import { printMachine } from './figures.mjs'

const root = fileURLToPath(new URL('../..', import.meta.url))

/** Runs a benchmark of the real agent CLIs. Their sandboxes and mock models are the tests', so Vitest runs it. */
export async function withEngines(file) {
  if (process.platform !== 'linux') return console.log('This benchmark reads /proc, so it is skipped on this system.')
  if (!existsSync(`${root}test/engines/node_modules`))
    return console.log('The agent CLIs are not installed, so this is skipped. `npm test` installs them.')
  printMachine()
  const options = { root, config: false, include: [file], run: true, reporters: 'dot', disableConsoleIntercept: true }
  await startVitest('test', [], options)
}

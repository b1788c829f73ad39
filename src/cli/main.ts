#!/usr/bin/env node
import { asksForJson } from './asks-for-json.js'
import { reportFailure } from './report-failure.js'
import { runCommandLine } from './run-command-line.js'

const args = process.argv.slice(2)
const fail = (error: unknown): number => reportFailure(error, asksForJson(args))

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    // The reader has gone, as `head` does, or the terminal has. Neither is a failure of the command.
    if (error.code !== 'EPIPE' && error.code !== 'EIO') process.exit(stream === process.stdout ? fail(error) : 1)
    if (stream === process.stdout) process.exit()
  })
}
process.on('uncaughtException', (error) => process.exit(fail(error)))

try {
  await runCommandLine(args)
} catch (error) {
  process.exitCode = fail(error)
}

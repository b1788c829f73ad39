#!/usr/bin/env node
import { reportFailure } from './report-failure.js'
import { runCommandLine } from './run-command-line.js'

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    // The reader has gone, as `head` does, or the terminal has. Neither is a failure of the command.
    if (error.code !== 'EPIPE' && error.code !== 'EIO')
      process.exit(stream === process.stdout ? reportFailure(error) : 1)
    if (stream === process.stdout) process.exit()
  })
}
process.on('uncaughtException', (error) => process.exit(reportFailure(error)))

try {
  await runCommandLine(process.argv.slice(2))
} catch (error) {
  process.exitCode = reportFailure(error)
}

#!/usr/bin/env node
import { BideError } from '../actors/contract/bide-error.js'
import { asksForJson, reportFailure } from './cli.js'
import { plumbing } from './plumbing.js'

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

runCommandLine(args).catch((error: unknown) => (process.exitCode = fail(error)))

/** Runs one command line. A command sets `process.exitCode`, or throws. */
async function runCommandLine(args: string[]): Promise<void> {
  if (process.platform === 'win32')
    throw new BideError(
      'unsupported',
      'On Windows, use WSL: run `wsl --install`, and install Bide and your agent inside it.',
    )
  const [first = '', ...rest] = args
  if (Object.hasOwn(plumbing, first)) return plumbing[first]?.(rest)
  const { buildProgram } = await import('./program.js')
  const wanted = commandNameIn(args)
  const program = await buildProgram(args, (name) => name === wanted)
  await program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' })
}

/** After a `--help` there is none, because that asks for the list of commands. */
function commandNameIn(args: string[]): string | undefined {
  return args.find(
    (arg, index) => !['--json', 'help'].includes(arg) && !arg.startsWith('--data') && args[index - 1] !== '--data',
  )
}

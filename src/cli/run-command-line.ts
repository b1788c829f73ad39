import { plumbing } from './registry.js'

/** Runs one command line. A command sets `process.exitCode`, or throws. */
export async function runCommandLine(args: string[]): Promise<void> {
  const [first = '', ...rest] = args
  const direct = Object.hasOwn(plumbing, first) ? await plumbing[first]?.() : undefined
  if (direct) return direct(rest)
  const { buildProgram } = await import('./build-program.js')
  const wanted = commandNameIn(args)
  const program = await buildProgram(args, (name) => name === wanted)
  await program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' })
}

/** After a `--help` there is none, because that asks for the list of all. */
function commandNameIn(args: string[]): string | undefined {
  return args.find(
    (arg, index) => !['--json', 'help'].includes(arg) && !arg.startsWith('--data') && args[index - 1] !== '--data',
  )
}

import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { expect } from 'vitest'
import { everyCommand } from '../../../scripts/generators/every-command.mjs'
import { needProgram } from '../../support/need-program.js'

/** Programs that only feed or surround an example. */
const PLAIN = ['tail', 'echo']
const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'))

/** Checks one command of an example without running it. Bide's are parsed by the real command line, with no action. */
export async function checkCommand([program = '', ...args]: string[]): Promise<void> {
  if (basename(program) === 'bide') return parseBide(args)
  if (basename(program) === 'node') return checkCommand(args)
  if (program === 'npm') return checkNpm(args)
  if (program === 'npx') return checkVitest(args)
  if (program === 'nats-server') return checkFlags(program, args)
  if (!PLAIN.includes(program)) throw new Error(`Nothing checks an example that runs ${program}.`)
}

async function parseBide(args: string[]): Promise<void> {
  const commands = await everyCommand()
  for (const { command } of commands) if (command.commands.length === 0) command.action(() => {})
  await commands[0].command.parseAsync(args, { from: 'user' })
}

async function checkNpm(args: string[]): Promise<void> {
  const [verb = '', ...rest] = args.filter((word) => word !== '-s' && word !== '--silent')
  // `npm run test:installs` does these for real.
  if (verb === 'install' || verb === 'pack') return
  const [script = '', ...more] = (verb === 'run' ? rest : [verb, ...rest]).filter((word) => word !== '--')
  expect(Object.keys(scripts)).toContain(script)
  if (script === 'start' && more.length > 0) await parseBide(more)
  if (script === 'bench') expect(more.filter((name) => !existsSync(`bench/${name}.bench.mjs`))).toEqual([])
}

function checkVitest([tool, verb, filter = '']: string[]): void {
  expect([tool, verb]).toEqual(['vitest', 'run'])
  expect(readdirSync(dirname(filter)).filter((name) => name.startsWith(basename(filter)))).not.toEqual([])
}

function checkFlags(program: string, args: string[]): void {
  const help = execFileSync(needProgram(program), ['--help'], { encoding: 'utf8' })
  for (const flag of args.filter((word) => word.startsWith('-'))) expect(help).toContain(flag)
}

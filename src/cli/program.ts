import { Command, type ErrorOptions, type ParseOptionsResult } from 'commander'
import { readVersion } from '../daemon/version.js'
import { asksForJson, createCli, usageError } from './cli.js'
import { type Entry, registry } from './registry.js'

const GROUPS: Entry['group'][] = ['Start', 'Look', 'Answer', 'Steer', 'Keep', 'Set up', 'Try the rules']

/** What `bide --help` lists, in the order of a first day. With them it fits a screen of 24 lines. */
const FIRST_COMMANDS = 'demo doctor run new ls inbox open top log why send approve deny stop batch report merge'.split(
  ' ',
)

/** No flag has a space in its name, so "- first item" is a text although it starts with a dash. */
const DASHED_TEXT = /^-[^=\s]*\s/

class BideCommand extends Command {
  override createCommand(name?: string): Command {
    return new BideCommand(name)
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const parsed = super.parseOptions(args)
    while (this.commands.length === 0 && DASHED_TEXT.test(parsed.unknown[0] ?? '')) {
      const [text = '', ...rest] = parsed.unknown
      const more = super.parseOptions(rest)
      parsed.operands.push(text, ...more.operands)
      parsed.unknown = more.unknown
    }
    return parsed
  }

  override error(message: string, options?: ErrorOptions): never {
    if (options?.code === 'commander.excessArguments') throw usageError(excessOf(this))
    const cause = message.replace(/^error: /, '').replace(/\s*\n\((.*)\)/, (_, hint: string) => ` (d${hint.slice(1)})`)
    const sentence = cause.charAt(0).toUpperCase() + cause.slice(1).replace(/\.$/, '')
    throw usageError(`${sentence}; see \`${pathOf(this)} --help\`.`)
  }
}

function excessOf(command: Command): string {
  const { parent, args, registeredArguments } = command
  const extra = args[registeredArguments.length]
  // An unknown subcommand arrives as an argument of the default one.
  if (parent?.parent && parent.args[0] !== command.name())
    return `Unknown command '${extra}'; see \`${pathOf(parent)} --help\`.`
  const cure = registeredArguments.length > 1 ? 'put a text in quotes, or see' : 'see'
  return `The argument '${extra}' is one too many; ${cure} \`${pathOf(command)} --help\`.`
}

/** An unset shell variable must not turn a script loose on the usual folder's sessions. */
function parseDataFolder(text: string): string {
  if (text === '') throw usageError('--data is empty; give a folder, or leave the flag out for the usual one.')
  return text
}

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name()
}

/** Defines the commands that are `wanted`. With none, it lists them all, for the help or for a suggestion. */
export async function buildProgram(args: string[], wanted: (name: string) => boolean): Promise<Command> {
  const program = new BideCommand('bide')
    .description('A supervisor for coding agents that tells done from waiting from needs-you.')
    .option('--json', 'print one JSON value a line, and nothing else on stdout')
    .option('--data <dir>', 'the data folder (or BIDE_DATA)', parseDataFolder)
    .version(
      asksForJson(args) ? JSON.stringify({ version: readVersion() }) : readVersion(),
      '-V, --version',
      'print the version',
    )
    .helpOption('-h, --help', 'show this help')
    .helpCommand('help [command]', 'show the help of a command')
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    // Commander has shown the help or the version. It exits with 1 where that stands for a usage error.
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  if (!args.includes('--all')) program.helpInformation = () => shortHelp(program)
  const cli = createCli(args, () => program.opts())
  const all = Object.entries(registry)
  const chosen = all.filter(([name]) => wanted(name))
  for (const group of GROUPS) {
    for (const [name, entry] of (chosen.length > 0 ? chosen : all).filter(([, each]) => each.group === group)) {
      const command = program.command(name).helpGroup(`${group}:`).summary(entry.summary).description(entry.summary)
      command.addHelpText('afterAll', examplesText(entry.examples))
      if (wanted(name)) (await entry.load())(command, cli)
    }
  }
  return program
}

function shortHelp(program: Command): string {
  return `Usage: bide [--json] [--data <dir>] <command>

${program.description()}

${FIRST_COMMANDS.map((name) => `  ${name.padEnd(9)}${registry[name]?.summary}`).join('\n')}

Example: bide run "build it and tell me when it's green"
\`bide COMMAND --help\` explains one command, and \`bide help --all\` lists all.
`
}

function examplesText(examples: string[]): string {
  return `\nExample${examples.length > 1 ? 's' : ''}:\n${examples.map((line) => `  ${line}`).join('\n')}`
}

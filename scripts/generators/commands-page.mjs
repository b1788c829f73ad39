import { EXIT_CODES } from '../../dist/cli-modules/run/run-outcome.js'
import { argumentTerm, everyCommand } from './every-command.mjs'
import { SESSION_ROW } from './json-shapes.mjs'
import { markdownTable } from './markdown-table.mjs'

const INTRODUCTION = `# Commands

<!-- Generated from src/cli and scripts/generators by \`npm run generate\`. -->

\`bide --help\` lists the first commands to learn, and with \`--all\` every one.
\`bide COMMAND --help\` shows the same flags and examples. A session is named by its name, or by any unique start of its
id. A duration has a unit, as in \`90s\`, \`45m\` or \`1h30m\`. [Servers](servers.md#with-and-without-a-daemon) says which
commands start a daemon, and [Settings](settings.md) lists the variables.`

const EXITS = `## Exit codes

A command exits with 0 when it did what was asked, 2 when the command line or a setting is wrong, and 1 on any other
failure. The error is one sentence on stderr. \`doctor\` also exits with 1 when no engine is ready, and \`daemon status\`
when no daemon runs. [\`bide run\`](servers.md#bide-run-in-a-script) tells how its session ended:`

const JSON_OUTPUT = `## JSON output

With \`--json\`, stdout holds one JSON value a line and nothing else. A later release may add fields. A type with a capital,
such as \`Row\`, is defined in [the bridge's schema](bridge.schema.json), and its times are in milliseconds since the epoch.

An error goes to stderr as one line, \`{"type":"error","code":"unknown_session","message":"…"}\`. Its \`code\` is a stable
\`ErrorCode\`, and the exit code is the same as without the flag. Notes and progress for a person may come before it.

Several commands print a *session row*:`

export async function commandsPage() {
  const [{ command: program }, ...commands] = await everyCommand()
  const top = commands.filter(({ command }) => command.parent === program)
  const groups = [...new Set(top.map(({ entry }) => entry.group))]
  const inGroup = (group) => top.filter(({ entry }) => entry.group === group)
  const link = ({ command }) => `[\`${command.name()}\`](#bide-${command.name()})`
  const parts = [
    INTRODUCTION,
    markdownTable(
      ['To', 'Commands'],
      groups.map((group) => [group, inGroup(group).map(link).join(', ')]),
    ),
    markdownTable(
      ['For every command', 'Meaning'],
      program.options.map((option) => inputRow(option.flags, option)),
    ),
    EXITS,
    exitsTable(),
    JSON_OUTPUT,
    markdownTable(
      ['Field', 'Holds'],
      Object.entries(SESSION_ROW).map(([name, text]) => [`\`${name}\``, text]),
    ),
    ...groups.flatMap((group) => [`## ${group}`, ...inGroup(group).flatMap(section)]),
  ]
  return `${parts.join('\n\n')}\n`
}

function exitsTable() {
  const reasonsOf = (code) => Object.keys(EXIT_CODES).filter((reason) => EXIT_CODES[reason] === code)
  const codes = [...new Set(Object.values(EXIT_CODES))]
  return markdownTable(
    ['Code', '`reason`'],
    codes.map((code) => [`${code}`, `\`${reasonsOf(code).join('`, `')}\``]),
  )
}

function section({ command, path, entry }) {
  const subcommands = command.commands.flatMap((child) => [
    [`\`${[child.name(), ...child.registeredArguments.map(argumentTerm)].join(' ')}\``, child.description()],
    ...inputsOf(child, `${child.name()} `).filter(([, meaning]) => meaning !== ''),
  ])
  const rows = [...inputsOf(command), ...subcommands]
  return [
    `### ${path}`,
    `${entry.summary}.`,
    ['```sh', ...entry.examples, '```'].join('\n'),
    ...(rows.length > 0 ? [markdownTable(['Takes', 'Meaning'], rows)] : []),
    `With \`--json\`: ${entry.json}`,
  ]
}

function inputsOf({ registeredArguments, options }, prefix = '') {
  return [
    ...registeredArguments.map((argument) => inputRow(argumentTerm(argument), argument)),
    ...options.filter(({ hidden }) => !hidden).map((option) => inputRow(prefix + option.flags, option)),
  ]
}

function inputRow(term, { description, argChoices, defaultValue }) {
  const choices = argChoices ? `: ${argChoices.map((choice) => `\`${choice}\``).join(', ')}` : ''
  return [`\`${term}\``, description + choices + (defaultValue === undefined ? '' : ` (default: ${defaultValue})`)]
}

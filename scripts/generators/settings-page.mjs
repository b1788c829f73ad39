import { z } from 'zod'
import { settingsSchema } from '../../dist/actors/contract/settings.js'
import { markdownTable } from './markdown-table.mjs'

const BEFORE = `# Settings

<!-- Generated from src/actors/contract/settings.ts and scripts/generators by \`npm run generate\`. -->

\`\`\`sh
bide config                                              # every setting, with its value and its source
bide config set waitingPeriodMinutes 45                  # in the config file and in a running daemon
bide config set --session fix-login autoNudgeEnabled on  # for one session
BIDE_WAITING_PERIOD_MINUTES=90 bide new "Run the slow tests"
\`\`\`

## Where a value comes from

The first of these that sets it wins.

1. The session's own settings: \`bide config set --session\`, and the \`--set\` flags and then the variables of the \`run\` or
   \`new\` that started it.
2. A change to the running daemon, by \`bide config set\` or the console. It is also written to the config file.
3. The \`--set\` flags of \`bide serve\`.
4. The variables that the daemon was started with.
5. The config file, as it was when the daemon started. After you edit it, run \`bide daemon restart\`.
6. The default.

A setting's variable is its name in capitals after \`BIDE_\`, as in the example. An empty variable counts as unset. In a flag
or a variable, write a list with commas, and \`none\` for no value. An unknown name, an unknown \`BIDE_\` variable or a value out
of range is refused with exit code 2, and the error says where it stands. [The library](embedding.md) reads only its
\`settings\` option.

The config file is YAML, and may also be called \`config.yml\`.
\`bide config path\` prints where it is, and \`bide config set\` keeps your comments.

\`\`\`yaml
waitingPeriodMinutes: 45
autoNudgeEnabled: true
mutedCards: [long_wait]
\`\`\`

## The settings`

const AFTER = `## Places and other variables

| Variable | Meaning | On Linux | On macOS |
| --- | --- | --- | --- |
| \`BIDE_DATA\` | The data folder. \`--data\` outranks it. | \`$XDG_STATE_HOME/bide\`, or \`~/.local/state/bide\` | \`~/Library/Application Support/bide\` |
| \`BIDE_CONFIG\` | The config file. | \`$XDG_CONFIG_HOME/bide/config.yaml\`, or \`~/.config/bide/config.yaml\` | \`~/Library/Preferences/bide/config.yaml\` |

| Variable | Meaning |
| --- | --- |
| \`BIDE_DEBUG\` | When set, an error is printed with its stack. |
| \`BROWSER\` | The program that opens the console, or \`none\`. |
| \`NO_COLOR\` | When set, there is no colour on a terminal either. |
| \`BIDE_SESSION\` | Set by Bide for an agent and its commands: the id of their session. |`

export function settingsPage() {
  const rows = Object.entries(z.toJSONSchema(settingsSchema).properties).map(([name, schema]) => [
    `\`${name}\``,
    [schema.default ?? []].flat().join(', ') || 'none',
    valuesOf(schema),
    schema.description,
  ])
  return `${[BEFORE, markdownTable(['Setting', 'Default', 'Values', 'Meaning'], rows), AFTER].join('\n\n')}\n`
}

function valuesOf(schema) {
  if (schema.anyOf) return valuesOf(schema.anyOf[0])
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(', ')
  if (schema.type === 'array') return schema.items.enum ? `a list of ${valuesOf(schema.items)}` : 'a list'
  if (schema.type === 'boolean') return 'true, false'
  if (schema.type === 'string') return schema.format === 'uri' ? 'an http or https URL' : 'a text'
  if (schema.exclusiveMinimum !== undefined) return `above ${schema.exclusiveMinimum}`
  if (schema.maximum !== undefined) return `${schema.minimum} to ${schema.maximum}`
  throw new Error(`The settings page has no words for ${JSON.stringify(schema)}; add them to valuesOf.`)
}

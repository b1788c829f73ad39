import { BideError } from '../../actors/contract/bide-error.js'
import type { WorktreeDiff } from '../../actors/contract/task-views.js'
import { formatChanges } from '../../detect/task-words.js'
import { spellOut } from '../../detect/unseen-characters.js'
import type { Cli } from '../cli.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT, SESSIONS_ARGUMENT } from '../session-action.js'
import { sessionRow } from '../text/session-text.js'
import { type Colour, formatTable, oneLine, plainText } from '../text/terminal-text.js'
import { makeLasting, withDaemon } from '../with-daemon.js'
import { shellWord } from '../../detect/command/shell-word.js'

const LINE_COLOURS: [RegExp, Colour][] = [
  [/^(diff |\+\+\+ |--- )/, 'bold'],
  [/^@@/, 'cyan'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
]

function formatStat({ files, changes }: WorktreeDiff, { paint }: Cli): string {
  const rows = files.map(({ path, from, added, removed }) => [
    added === null ? 'binary' : `${paint('green', `+${added}`)} ${paint('red', `-${removed}`)}`,
    oneLine(spellOut(from === undefined ? path : `${from} => ${path}`), 4096),
  ])
  return `${formatTable(rows)}\n${formatChanges(changes)}`
}

/** What is to be merged has nothing taken out of it. */
export function formatPatch({ patch }: WorktreeDiff, { paint }: Cli): string {
  const lines = patch.replace(/\n$/, '').split(/\r?\n/).map(spellOut)
  const painted = lines.map((line) => {
    const [, colour] = LINE_COLOURS.find(([start]) => start.test(line)) ?? []
    return colour ? paint(colour, line) : line
  })
  return painted.join('\n')
}

export const diff: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .option('--stat', 'only the files, with their added and removed lines')
    .action(async (session: string, { stat }: { stat?: boolean }) => {
      const found = await withDaemon(cli, 'read', (bide) => bide.diff({ session, stat }))
      const isEmpty = found.changes.files === 0
      cli.print(found, isEmpty ? '' : (stat ? formatStat : formatPatch)(found, cli))
      if (isEmpty && !cli.json) cli.note('Nothing differs from its base.')
      const whole = found.command.map(shellWord).join(' ')
      if (found.isCut) cli.note(`This is only the start; see it whole with: ${plainText(whole)}`)
    })
}

/** One session that fails does not keep the next from its turn. */
function oneAtATime(action: 'merge' | 'discard'): Define {
  return (command, cli) => {
    command.argument(...SESSIONS_ARGUMENT).action((names: string[]) =>
      withDaemon(cli, 'read', async (bide, daemon) => {
        // A mistyped name changes nothing.
        for (const view of await Promise.all(names.map((session) => bide.get({ session })))) {
          if (action === 'merge' && view.task?.check && process.stderr.isTTY)
            cli.note(cli.paintNote('dim', `Merging ${oneLine(view.name)}, and running its check…`))
          const { outcome, text, session } = await bide[action]({ session: view.id }).catch((error: unknown) => {
            if (!(error instanceof BideError) || error.code !== 'refused') throw error
            return { outcome: 'refused', text: error.message, session: view } as const
          })
          const isDone = outcome === 'merged' || outcome === 'discarded'
          cli.print({ ...sessionRow(session), outcome, text }, isDone ? plainText(text) : '')
          if (isDone) continue
          process.exitCode = 1
          cli.note(`bide: ${plainText(text)}`)
          if (outcome === 'sent_back') await makeLasting(cli, daemon)
        }
      }),
    )
  }
}

export const merge = oneAtATime('merge')
export const discard = oneAtATime('discard')

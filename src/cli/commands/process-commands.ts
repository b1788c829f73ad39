import { existsSync } from 'node:fs'
import type { Bide } from '../../actors/contract/api.js'
import type { CommandView } from '../../actors/contract/views.js'
import type { Cli } from '../cli.js'
import type { Define } from '../registry.js'
import { formatDuration, formatTable, oneLine, plainText } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

const HEADING = ['ID', 'SESSION', 'AGE', 'CPU', 'MEMORY', 'STATE', 'COMMAND']

export const ps: Define = (command, cli) => {
  command
    .argument('[session]', 'only this one: its name, or any unique start of its id')
    .action(async (session?: string) => {
      const none = (): void => (cli.json ? undefined : cli.note('No command is running.'))
      if (session === undefined && !existsSync(cli.dataDir)) return none()
      await withDaemon(cli, 'read', async (bide) => {
        const commands = await bide.commands({ session })
        if (commands.length === 0) return none()
        if (!cli.json) return cli.print(null, await describe(commands, bide, cli))
        for (const row of commands) cli.print({ ...row, startedAt: new Date(row.startedAt).toISOString() }, '')
      })
    })
}

async function describe(commands: CommandView[], bide: Bide, { paint }: Cli): Promise<string> {
  const ids = [...new Set(commands.map(({ session }) => session))]
  const sessions = await Promise.all(ids.map((session) => bide.get({ session }).catch(() => undefined)))
  const rows = commands.map(({ id, session, startedAt, cpuShare, memoryMb, leftover, command }) => {
    const owner = sessions[ids.indexOf(session)]
    const state = leftover ? 'leftover' : 'running'
    return [
      id,
      oneLine(owner?.name ?? session, 28),
      formatDuration(Date.now() - startedAt),
      cpuShare === null ? '-' : `${Math.round(cpuShare * 100)}%`,
      memoryMb === null ? '-' : `${memoryMb} MB`,
      owner?.cards.some((card) => card.id === id) ? paint('yellow', `${state}, runaway`) : state,
      oneLine(command),
    ]
  })
  return formatTable([HEADING.map((cell) => paint('dim', cell)), ...rows], process.stdout.columns)
}

export const kill: Define = (command, cli) => {
  command.argument('<command-id>', 'as `bide ps` shows it').action(async (id: string) => {
    const { outcome, text } = await withDaemon(cli, 'read', async (bide, daemon) => {
      const stopped = await bide.stopCommand({ id })
      if (daemon.isOwn && stopped.outcome !== 'gone') {
        cli.note('No daemon is running; `bide daemon start` picks the session up, so that its agent can go on.')
      }
      return stopped
    })
    cli.print({ id, outcome, text }, plainText(text))
    if (outcome === 'partial') process.exitCode = 1
  })
}

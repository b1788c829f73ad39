import { Option } from 'commander'
import type { Schedule } from '../../actors/contract/views.js'
import { parseDuration } from '../input/parse-duration.js'
import { readText } from '../input/read-text.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { formatDuration } from '../text/format-duration.js'
import { formatDeadline } from '../text/format-time.js'
import { oneLine } from '../text/one-line.js'
import { usageError } from '../usage-error.js'
import { withDaemon } from '../with-daemon.js'

interface Flags {
  every?: number
  cron?: string
  timeZone?: string
  clear?: boolean
}

export const schedule: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .argument('[prompt]', 'what it is told at each wake, or - to read that from stdin')
    .option('--every <duration>', 'wake it at this interval, such as 30m', (text) => parseDuration(text, '--every'))
    .addOption(new Option('--cron <line>', 'wake it by a cron line, such as "0 9 * * 1-5"').conflicts('every'))
    .addOption(new Option('--time-zone <zone>', "the cron line's zone (default: the daemon's)").conflicts('every'))
    .addOption(new Option('--clear', 'remove its schedule').conflicts(['every', 'cron']))
    .action(async (session: string, argument: string | undefined, { every: everyMs, cron, timeZone, clear }: Flags) => {
      const sets = everyMs !== undefined || cron !== undefined
      if (!sets && (argument ?? timeZone) !== undefined)
        throw usageError('Say when to wake it, with --every or --cron.')
      if (everyMs !== undefined && everyMs < 1000) throw usageError('--every is under a second; it must be 1s or more.')
      const prompt = argument === undefined ? undefined : await readText(argument, 'prompt')
      const view = await withDaemon(cli, sets ? 'wake-after' : 'read', (bide) =>
        sets || clear ? bide.schedule({ session, everyMs, cron, timeZone, prompt }) : bide.get({ session }),
      )
      const isAsleep = view.status === 'stopped' || view.status === 'archived'
      cli.print({ id: view.id, schedule: view.schedule }, `${oneLine(view.name)} ${describe(view.schedule)}`)
      if (view.schedule && isAsleep) cli.note(`It is ${view.status}, so it is not woken until you send it a message.`)
    })
}

function describe(plan: Schedule | null): string {
  if (!plan) return 'has no schedule.'
  const zone = plan.timeZone ? ` in ${plan.timeZone}` : ''
  const when = plan.everyMs === null ? `by "${plan.cron}"${zone}` : `every ${formatDuration(plan.everyMs)}`
  return oneLine(`wakes ${when}, next at ${formatDeadline(plan.nextAt)}: ${plan.prompt}`, 300)
}

import { randomBytes } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { Option } from 'commander'
import type { Results } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Origin, Schedule } from '../../actors/contract/views.js'
import { parseDuration, readText } from '../arguments.js'
import { fileProblem, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { SEEN } from '../session-commands.js'
import { formatDeadline, formatDuration, oneLine } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

const RECEIPTS: Record<Results['send']['delivery'], string> = {
  now: 'Sent.',
  next_step: 'Sent; the agent reads it at its next step.',
  next_turn: 'Queued; this engine reads it when its turn ends. Until then `bide unsend` takes it back.',
  after_request: 'Queued; it waits until you have answered the request that `bide inbox` shows.',
  answer: 'Sent, as the answer to its request.',
  repeat: 'It was already sent under this --client-id.',
}

/** In base64. No file is read past the limit. */
async function readPictures(files: string[]): Promise<string[]> {
  // Only now, because that module loads the validator.
  const { MAX_PICTURE_BYTES } = await import('../../actors/contract/params.js')
  const read = (file: string): Promise<Buffer> =>
    buffer(createReadStream(file, { end: MAX_PICTURE_BYTES })).catch((error: unknown) => {
      throw usageError(`--image ${file} cannot be read (${fileProblem(error)}); give the path of a picture.`)
    })
  const pictures = await Promise.all(files.map(read))
  if (Buffer.concat(pictures).length <= MAX_PICTURE_BYTES) return pictures.map((bytes) => bytes.toString('base64'))
  const cure = 'scale them down, or send one at a time'
  throw new BideError('too_large', `A message takes ${MAX_PICTURE_BYTES / 2 ** 20} MB of pictures; ${cure}.`)
}

export const send: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .argument('[text]', 'the message, or - to read it from stdin')
    .option('--image <file>', 'a picture to send with it; give it again for more', (file, files: string[] = []) => [
      ...files,
      file,
    ])
    .option(SEEN[0], `${SEEN[1]}; with \`nothing\`, it answers no request`)
    .option('--client-id <id>', 'your own id for it; a retry with the same one is the same message')
    .addOption(
      new Option('--origin <origin>', 'remote sends the outcome to the remote notifier').choices(['local', 'remote']),
    )
    .action(
      async (
        session: string,
        argument: string | undefined,
        flags: { image?: string[]; clientId?: string; seen?: string; origin?: Origin },
      ) => {
        const images = flags.image && (await readPictures(flags.image))
        const text = await readText(argument ?? (images ? 'See the picture.' : ''), 'message')
        // It need be unique only in this session, and a person may have to type it for `bide unsend`.
        const { clientId = randomBytes(6).toString('hex'), seen, origin } = flags
        const receipt = await withDaemon(cli, { wake: session }, (bide) =>
          bide.send({ session, text, images, clientId, seen, origin }),
        )
        cli.print({ ...receipt, session: receipt.session.id }, RECEIPTS[receipt.delivery])
      },
    )
}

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
      cli.print({ id: view.id, schedule: view.schedule }, `${oneLine(view.name)} ${describeSchedule(view.schedule)}`)
      if (view.schedule && isAsleep) cli.note(`It is ${view.status}, so it is not woken until you send it a message.`)
    })
}

function describeSchedule(plan: Schedule | null): string {
  if (!plan) return 'has no schedule.'
  const zone = plan.timeZone ? ` in ${plan.timeZone}` : ''
  const when = plan.everyMs === null ? `by "${plan.cron}"${zone}` : `every ${formatDuration(plan.everyMs)}`
  return oneLine(`wakes ${when}, next at ${formatDeadline(plan.nextAt)}: ${plan.prompt}`, 300)
}

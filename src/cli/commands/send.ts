import { randomBytes } from 'node:crypto'
import { Option } from 'commander'
import type { Results } from '../../actors/contract/api.js'
import type { Origin } from '../../actors/contract/views.js'
import { readText } from '../input/read-text.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { withDaemon } from '../with-daemon.js'

const RECEIPTS: Record<Results['send']['delivery'], string> = {
  now: 'Sent.',
  next_step: 'Sent; the agent reads it at its next step.',
  next_turn: 'Queued; this engine reads it when its turn ends. Until then `bide unsend` takes it back.',
  answer: 'Sent, as the answer to its request.',
  repeat: 'It was already sent under this --client-id.',
}

export const send: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .argument('<text>', 'the message, or - to read it from stdin')
    .option('--client-id <id>', 'your own id for it; a retry with the same one is the same message')
    .addOption(
      new Option('--origin <origin>', 'remote sends the outcome to the remote notifier').choices(['local', 'remote']),
    )
    .action(async (session: string, argument: string, flags: { clientId?: string; origin?: Origin }) => {
      const text = await readText(argument, 'message')
      // It need be unique only in this session, and a person may have to type it for `bide unsend`.
      const { clientId = randomBytes(6).toString('hex'), origin } = flags
      const receipt = await withDaemon(cli, { wake: session }, (bide) => bide.send({ session, text, clientId, origin }))
      cli.print({ ...receipt, session: receipt.session.id }, RECEIPTS[receipt.delivery])
    })
}

import type { Define } from '../registry.js'
import { SESSION_ARGUMENT, sessionAction } from '../session-action.js'

export const dismiss: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .argument('[card]', "a card's id, as `bide inbox` shows it (default: the item, or with none the oldest card)")
    .action((session: string, card: string | undefined) =>
      sessionAction(cli, 'read', async (bide) => {
        const { inbox, snoozedUntil, cards } = await bide.get({ session })
        return bide.dismiss({ session, card: card ?? (inbox || snoozedUntil ? undefined : cards[0]?.id) })
      }),
    )
}

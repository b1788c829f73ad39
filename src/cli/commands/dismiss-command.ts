import type { Bide } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import type { SessionView } from '../../actors/contract/views.js'
import { levelOf } from '../../detect/need-kinds.js'
import { type Cli, usageError } from '../cli.js'
import { listSessions } from '../list-sessions.js'
import type { Define } from '../registry.js'
import { printSession, SESSION_ARGUMENT } from '../session-action.js'
import { SEEN } from '../session-commands.js'
import { withDaemon } from '../with-daemon.js'

export const dismiss: Define = (command, cli) => {
  command
    .argument('[session]', SESSION_ARGUMENT[1])
    .argument('[card]', "a card's id, as `bide inbox` shows it (default: the item, or with none the oldest card)")
    .option(SEEN[0], SEEN[1])
    .option('--all', 'all the news of every session; a question, an offer, a permission or an error stays')
    .action((session: string | undefined, card: string | undefined, { seen, all }: { seen?: string; all?: true }) => {
      if (all ? (session ?? seen) !== undefined : session === undefined)
        throw usageError('Name one session, or give --all alone; see `bide dismiss --help`.')
      return withDaemon(cli, 'read', async (bide) => {
        if (session === undefined) return dismissNews(bide, cli)
        if (seen !== undefined) return printSession(cli, await bide.dismiss({ session, card, seen }))
        const { inbox, snoozedUntil, cards } = await bide.get({ session })
        printSession(
          cli,
          await bide.dismiss({ session, card: card ?? (inbox || snoozedUntil ? undefined : cards[0]?.id) }),
        )
      })
    })
}

/** An offer is signalled as news, but it is a question, and its reason alone says so. */
function newsOf({ inbox, cards }: SessionView): { card?: string; seen: string }[] {
  const news = cards.filter(({ kind }) => levelOf(kind) === 'news').map(({ id, key }) => ({ card: id, seen: key }))
  return inbox && levelOf(inbox.reason) === 'news' ? [...news, { seen: inbox.key }] : news
}

async function dismissNews(bide: Bide, cli: Cli): Promise<void> {
  let [cleared, left] = [0, 0]
  for (const listed of await listSessions(bide, { inbox: true })) {
    let view = listed
    for (const news of newsOf(listed)) {
      try {
        // It names what was listed, so a question that has taken its place since is left alone.
        view = await bide.dismiss({ session: listed.id, ...news })
        cleared++
      } catch (error) {
        if (!(error instanceof BideError) || !['refused', 'not_found', 'unknown_session'].includes(error.code))
          throw error
      }
    }
    if (view !== listed) printSession(cli, view)
    if (view.inbox || view.cards.length > 0) left++
  }
  const rest =
    left === 0 ? '' : ` ${left} ${left === 1 ? 'session still needs' : 'sessions still need'} you; see \`bide inbox\`.`
  if (!cli.json) cli.note(`${cleared === 0 ? 'There was no news.' : `Dismissed ${cleared}.`}${rest}`)
}

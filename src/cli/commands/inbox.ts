import type { SessionView } from '../../actors/contract/views.js'
import { readSessions } from '../read-sessions.js'
import type { Define } from '../registry.js'
import { sessionRow } from '../session-row.js'
import { formatInboxEntry } from '../text/format-inbox-entry.js'

export const inbox: Define = (command, cli) => {
  command.action(async () => {
    const sessions = await readSessions(cli, { inbox: true })
    if (sessions.length === 0 && !cli.json) cli.note('Nothing needs you.')
    for (const session of sessions.sort((a, b) => urgency(b) - urgency(a))) {
      const { requests, cards: cardDetails } = session
      const row = { ...sessionRow(session), text: session.inbox?.text ?? null, requests, cardDetails }
      cli.print(row, () => `${formatInboxEntry(session, cli.paint)}\n`)
    }
  })
}

function urgency({ inbox: item, cards }: SessionView): number {
  if (cards.some(({ kind }) => kind === 'approval')) return 2
  return !item ? 0 : item.reason === 'finished' || item.reason === 'wait_timeout' ? 1 : 2
}

import type { Choice, SessionView } from '../../actors/contract/views.js'
import { levelOf } from '../../detect/need-kinds.js'
import { spellOut } from '../../detect/unseen-characters.js'
import { readSessions } from '../list-sessions.js'
import type { Define } from '../registry.js'
import { choicesOn, commandLineOf } from '../text/choice-text.js'
import { formatRequest, itemWords, nameInCommand, paintDiff, sessionRow, standingLabel } from '../text/session-text.js'
import { formatDuration, indent, oneLine, type Paint, plainText } from '../text/terminal-text.js'

export const inbox: Define = (command, cli) => {
  command.action(async () => {
    const sessions = await readSessions(cli, { inbox: true })
    if (sessions.length === 0 && !cli.json) cli.note('Nothing needs you.')
    for (const session of sessions.sort((a, b) => urgency(b) - urgency(a))) {
      const { requests, cards: cardDetails } = session
      const row = {
        ...sessionRow(session),
        key: session.inbox?.key ?? null,
        text: session.inbox?.text ?? null,
        earlier: session.inbox?.earlier,
        requests,
        cardDetails,
      }
      cli.print(row, () => `${formatInboxEntry(session, cli.paint)}\n`)
    }
  })
}

function urgency({ inbox: item, cards }: SessionView): number {
  if (cards.some(({ kind }) => levelOf(kind) === 'demand')) return 2
  return !item ? 0 : levelOf(item.reason, item.detail) === 'news' ? 1 : 2
}

/** Of a finished report only the end is shown. What must be answered is always shown whole. */
const REPORT_LINES = 8

/** A session's item and cards, each with the commands that deal with it. */
export function formatInboxEntry(session: SessionView, paint: Paint): string {
  const name = nameInCommand(session)
  const raisedAt = session.inbox?.raisedAt ?? session.cards[0]?.raisedAt ?? session.updatedAt
  const hint = (actions: string[]): string => paint('dim', actions.map((action) => `bide ${action}`).join('  ·  '))
  const lines = session.inbox ? [itemText(session, paint), hint(itemActions(session, name))] : []
  if (session.inbox && session.control === 'attached')
    lines.splice(1, 0, paint('dim', 'Go on with it in its own terminal.'))
  if (session.inbox?.earlier) lines.unshift(`${paint('dim', 'Earlier:')} ${plainText(session.inbox.earlier)}\n`)
  for (const card of session.cards) {
    lines.push(`${paint('yellow', `${card.kind}:`)} ${card.change ? spellOut(card.text) : plainText(card.text)}`)
    if (card.command) lines.push(indent(`$ ${spellOut(card.command)}`))
    lines.push(hint(choicesOn(session, card.id).map((choice) => commandLineOf(choice, name, card.id))))
  }
  const age = paint('dim', `${formatDuration(Date.now() - raisedAt)} ago`)
  const title = paint('bold', oneLine(session.host ? `${session.name}@${session.host}` : session.name))
  return `${title}  ${standingLabel(session, paint)}  ${age}\n${indent(lines.join('\n'))}`
}

function itemText({ requests: [request, ...queued], inbox: item }: SessionView, paint: Paint): string {
  if (request)
    return (
      paintDiff(formatRequest(request), paint) +
      (queued.length > 0 ? `\n(and ${queued.length} more after this one)` : '')
    )
  const lines = plainText(item ? itemWords(item) : '').split('\n')
  const isLong = item?.reason === 'finished' && lines.length > REPORT_LINES
  return (isLong ? ['…', ...lines.slice(-REPORT_LINES)] : lines).join('\n')
}

/** Of all that the session offers, the few commands that settle its item. */
function itemActions(session: SessionView, name: string): string[] {
  const { requests, inbox: item } = session
  // The fleet raises these, and the choices beside them are those of a host that cannot be asked.
  if (item?.detail === 'host_lost' || item?.detail === 'not_started') return [`dismiss ${name}`]
  const choices = choicesOn(session)
  const offered = (...actions: Choice['action'][]): string[] =>
    actions
      .flatMap((action) => choices.filter((each) => each.action === action))
      .map((each) => commandLineOf(each, name))
  const answers = [
    [...offered('approve', 'deny'), ...offered('alwaysAllow').slice(0, 1)],
    requests.length > 0 ? offered('send') : [],
    item?.reason === 'wait_timeout' ? offered('keepWaiting', 'checkIn', 'dismiss') : [],
  ]
  return (
    answers.find((lines) => lines.length > 0) ?? [...offered('send', 'handoff'), `log ${name}`, ...offered('dismiss')]
  )
}

import type { Request } from '../../actors/contract/engine.js'
import type { SessionView } from '../../actors/contract/views.js'
import { NEED_KINDS } from '../../detect/need-kinds.js'
import { describeCondition } from '../../detect/wait-condition.js'
import { answerTo } from '../../ui-bridge/client/answers-of.js'
import type { Need } from '../../ui-bridge/client/needs-of.js'
import { spellOut } from '../../detect/unseen-characters.js'
import { formatRequest, itemWords, paintDiff } from '../text/session-text.js'
import { type Colour, formatDeadline, formatDuration, oneLine, type Paint, plainText } from '../text/terminal-text.js'
import type { Place } from './board.js'
import type { Composer } from './composer.js'

// What the board says of an item and its session. All that an agent wrote is made safe for a terminal here.

const left = (dueAt: number | null): string => formatDuration((dueAt ?? 0) - Date.now())

export function colourOf(need: Need): Colour {
  const about = need.kind === 'card' ? need.card.kind : need.kind === 'item' && need.item.reason
  return about && NEED_KINDS[about].isAlarm ? 'red' : need.level === 'demand' ? 'yellow' : 'green'
}

export function previewOf(need: Need, maxChars: number): string {
  if (need.kind === 'countdown')
    return oneLine(`${left(need.countdown.dueAt)} left: ${need.countdown.reason}`, maxChars)
  return oneLine(need.kind === 'card' ? need.card.text : itemWords(need.item), maxChars)
}

/** All that must be read to answer it. */
export function needText(need: Need, composer: Composer, paint: Paint): string {
  if (need.kind === 'countdown') {
    const { reason, command, dueAt } = need.countdown
    return `${oneLine(reason, 500)}\nThis runs in ${paint('bold', left(dueAt))}:\n$ ${spellOut(command)}`
  }
  if (need.kind === 'card') {
    const { text, command, change } = need.card
    const lines = [text, command && `$ ${command}`, change && `${change.name}: ${JSON.stringify(change.value)}`]
    return spellOut(lines.filter(Boolean).join('\n'))
  }
  const { session, item } = need
  const [request, ...later] = session.requests
  const asked =
    request &&
    (request.questions?.length ? formText(session, request, composer, paint) : paintDiff(formatRequest(request), paint))
  return [
    item.earlier && `${paint('dim', 'Earlier:')} ${plainText(item.earlier)}\n`,
    request?.kind === 'permission' && request.tool && paint('dim', `The agent asks to use ${oneLine(request.tool)}:`),
    asked ?? plainText(itemWords(item)).trimEnd(),
    later.length > 0 && paint('dim', `(and ${later.length} more after this one)`),
  ]
    .filter(Boolean)
    .join('\n')
}

/** The question that the keys act on has its choices, and each other one its answer. */
function formText(session: SessionView, request: Request, composer: Composer, paint: Paint): string {
  const form = composer.formOf(session, request)
  const lines = (request.questions ?? []).flatMap((question, at) => {
    const [text, answer] = [
      spellOut(question.text) + (question.optional ? ' (optional)' : ''),
      answerTo(form, question),
    ]
    if (at !== form.at) return paint('dim', `${oneLine(text)} → ${oneLine(answer) || '…'}`)
    const choices = question.choices.map(({ label, description }, nth) => {
      const mark = form.picked.get(question.id)?.includes(label) ? 'x' : ' '
      const box = question.multiple ? `[${mark}]` : `(${mark})`
      return `${nth + 1} ${box} ${spellOut(label)}${description ? paint('dim', `  ${spellOut(description)}`) : ''}`
    })
    const typed = form.typed.get(question.id)
    return [paint('bold', text), ...choices, ...(typed ? [`→ ${oneLine(typed)}`] : [])]
  })
  return lines.join('\n')
}

/** What the session waits on and for how long, and the messages that it has not read, a line each. */
export function waitLines({ session, need }: Place, composer: Composer, paint: Paint): string[] {
  const { waitCall, hold, countdown, snoozedUntil, watches = [], mailbox, control, next } = session
  const wait = waitCall ? { ...waitCall, on: waitCall.reason } : hold
  const draft = composer.draftOf(session)
  const unread = mailbox.filter(({ id }) => id !== draft.takenFrom || draft.text === '')
  const line = (label: string, text: string): string => `${paint('blue', label)} ${oneLine(text, 500)}`
  return [
    wait && line(`Waiting, ${left(wait.dueAt)} left:`, wait.on),
    ...unread.toReversed().map(({ state, text }) => line(state === 'draft' ? 'Draft:' : 'Not yet read:', text)),
    !composer.isOpen && draft.text !== '' && line('Draft:', draft.text),
    countdown && countdown.phase !== 'counting' && line(`Countdown, ${countdown.phase}:`, spellOut(countdown.command)),
    snoozedUntil !== null && line('Snoozed until', formatDeadline(snoozedUntil)),
    ...watches.map((watch) => line('Wakes when', describeCondition(watch.until))),
    control !== 'bide' && paint('dim', 'This session is in its own terminal, so answer it there.'),
    !need &&
      paint('dim', oneLine(next[0] ? `At ${formatDeadline(next[0].dueAt)}: ${next[0].text}` : session.description)),
  ].filter((each) => typeof each === 'string')
}

/** What Enter will do with the text. */
export function fieldLabelOf(place: Place, composer: Composer): string {
  const { name, requests, inbox } = place.session
  const [request] = requests
  const isForItem = composer.isForItem(place) || composer.draftOf(place.session).text === ''
  if (place.need?.kind !== 'item') return `Message to ${name}`
  if (!request) return `${inbox && isForItem ? 'Reply to' : 'Message to'} ${name}`
  if (!isForItem) return 'You began this before that arrived, so it will wait until you have answered.'
  if (request.kind !== 'question') return `Deny, and tell ${name} what to do instead`
  return request.questions?.length ? 'Add a note, or answer in your own words' : `Answer ${name}`
}

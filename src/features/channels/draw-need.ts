import type { Question } from '../../actors/contract/engine.js'
import type { Card, Choice, InboxItem, Notification, SessionView } from '../../actors/contract/views.js'
import { cutEnd, cutStart } from '../../detect/cut-text.js'
import { durationInWords } from '../../detect/duration-in-words.js'
import { levelOf, NEED_KINDS } from '../../detect/need-kinds.js'
import { spellOut } from '../../detect/unseen-characters.js'
import { printable } from '../../io/printable.js'
import type { Channel, Message } from './channel-port.js'
import { choicesOnPhone } from './device-scope.js'

/** One thing that a session shows: its inbox item, a card, or what it waits for. */
export interface Need {
  /** The same for as long as it stands, and never again. */
  subject: string
  about: Notification['about'] | 'wait' | 'hold' | 'countdown'
  urgency: Message['urgency']
  raisedAt: number
  title: string
  text: string
  isVerbatim?: boolean
  choices: Choice[]
  /** The key of the inbox item, if it is that. */
  seen?: string
  questions?: Question[] | undefined
}

/** How far the user has come through the parts of a question. */
export interface Progress {
  answers: Record<string, string>
  /** Of the current part, if it takes several choices. */
  ticked: string[]
}

export type Button = { label: string; isMinor: boolean } & (
  { does: 'choose'; choice: Choice } | { does: 'answer' | 'tick'; value: string } | { does: 'prove' }
)

export type Sheet = Omit<Message, 'id' | 'to' | 'buttons'> & { buttons: Button[] }

export const SNOOZE_MS = 3_600_000
const MAX_LINE_CHARS = 200
const MAX_LABEL_CHARS = 40
/** Past this, the rest of a question's choices can be typed. */
const MAX_OPTIONS = 12

const ON_ITEM: Choice['action'][] = ['approve', 'deny', 'answer', 'keepWaiting', 'checkIn', 'dismiss', 'snooze']
const MINOR: Choice['action'][] = ['keepWaiting', 'checkIn', 'dismiss', 'snooze']

export const oneLine = (text: string, max = MAX_LINE_CHARS): string =>
  cutEnd(printable(text).replace(/\s+/g, ' ').trim(), max)

export const nameOf = ({ name, host }: SessionView): string => (host ? `${name}@${host}` : name)

const isFor = ({ id }: Card, { params }: Choice): boolean => [params.card, params.request, params.id].includes(id)

function itemNeed(view: SessionView, item: InboxItem, choices: Choice[]): Need {
  const { reason, detail, text, raisedAt, key } = item
  const shown = { about: reason, urgency: levelOf(reason, detail), raisedAt, text }
  // Every session of a lost host has this item, and one message tells of them all.
  if (detail === 'host_lost')
    return { ...shown, subject: `lost ${view.host}`, title: `${view.host} is lost`, choices: [] }
  const [request] = view.requests
  return {
    ...shown,
    subject: `${view.id} ${key}`,
    title: `${nameOf(view)} ${detail === 'plan' ? 'has a plan' : NEED_KINDS[reason].headline}`,
    text: request?.text ?? text,
    isVerbatim: reason === 'permission',
    choices: choices.filter((it) => ON_ITEM.includes(it.action) && !view.cards.some((card) => isFor(card, it))),
    seen: key,
    questions: request?.questions,
  }
}

function cardNeed(view: SessionView, card: Card, choices: Choice[]): Need {
  const { kind, key, raisedAt, text, command, change } = card
  const more = command ?? (change && `${change.name}: ${JSON.stringify(change.value)}\n\nApprove it at the computer.`)
  return {
    subject: `${view.id} ${key}`,
    about: kind,
    urgency: levelOf(kind),
    raisedAt,
    title: `${nameOf(view)} ${NEED_KINDS[kind].headline}`,
    text: more === undefined ? text : `${text}\n\n${spellOut(more)}`,
    choices: choices.filter((choice) => isFor(card, choice)),
  }
}

/** All that a session shows, each with the choices that belong to it. */
export function needsOf(view: SessionView, now: number): Need[] {
  const { id, inbox, cards, waitCall, hold, waiting, countdown } = view
  const choices = choicesOnPhone(view)
  const needs = [...(inbox ? [itemNeed(view, inbox, choices)] : []), ...cards.map((it) => cardNeed(view, it, choices))]
  const add = (
    about: Need['about'],
    which: string | number,
    shown: Pick<Need, 'title' | 'text'> & Partial<Need>,
    action: Choice['action'],
  ): void => {
    const own = choices.filter((choice) => choice.action === action)
    needs.push({ subject: `${id} ${about} ${which}`, about, urgency: 'quiet', raisedAt: now, choices: own, ...shown })
  }
  const waits = (dueAt: number): string => `${nameOf(view)} waits, for up to ${durationInWords(dueAt - now)}`
  if (waitCall) {
    add('wait', waitCall.callId, { title: waits(waitCall.dueAt), text: waitCall.reason }, 'interrupt')
  } else if (hold && !inbox)
    add('hold', waiting?.since ?? hold.dueAt, { title: waits(hold.dueAt), text: hold.on }, 'checkIn')
  if (countdown?.phase === 'counting') {
    const title = `${nameOf(view)} runs this in ${durationInWords((countdown.dueAt ?? now) - now)}`
    add('countdown', countdown.callId, { title, text: countdown.command, isVerbatim: true, urgency: 'news' }, 'abort')
  }
  return needs
}

/** The part of a question that is to be answered next. */
export function currentPart({ questions }: Need, { answers }: Progress): Question | undefined {
  return questions?.find(({ id }) => !Object.hasOwn(answers, id))
}

/** The longest cut of a text that the channel shows whole. */
export function cutToFit(text: string, channel: Channel, cut = cutEnd): string {
  let shown = text
  while (!channel.fits(shown)) shown = cut(text, Math.floor(shown.length * 0.9))
  return shown
}

function questionText({ text, questions = [] }: Need, part: Question): string {
  const isOnlyParts = text === questions.map((each) => each.text).join('\n')
  const options = part.choices.map(({ label, description }) => `• ${label}${description ? `: ${description}` : ''}`)
  return [!isOnlyParts && text, part.text, options.join('\n')].filter(Boolean).join('\n\n')
}

function optionButtons({ choices, multiple }: Question, { ticked }: Progress): Button[] {
  const options = choices.slice(0, MAX_OPTIONS).map(({ label: value }, at): Button => {
    const label = `${ticked.includes(value) ? '✓ ' : ''}${oneLine(value, MAX_LABEL_CHARS) || at + 1}`
    return { does: multiple ? 'tick' : 'answer', label, value, isMinor: false }
  })
  const done: Button = { does: 'answer', label: 'Done', value: ticked.join(', '), isMinor: false }
  return ticked.length > 0 ? [...options, done] : options
}

/** A need as one channel shows it. `link` leads to its session in the console. */
export function drawNeed(need: Need, progress: Progress, channel: Channel, link: string | null): Sheet {
  const { about, urgency, isVerbatim = false, questions = [], choices } = need
  const part = currentPart(need, progress)
  const approves = choices.some(({ action }) => action === 'approve')
  const whole =
    isVerbatim || approves ? spellOut(need.text) : printable(part ? questionText(need, part) : need.text).trim()
  // A reply asks its question at its end.
  const text = cutToFit(whole, channel, about === 'question' && !part && !approves ? cutStart : cutEnd)
  const isCut = text !== whole
  const buttons = choices.flatMap((choice): Button[] => {
    const { action, needs, label } = choice
    if (needs === 'answers') return part ? optionButtons(part, progress) : []
    if ((action === 'approve' && isCut) || (needs !== undefined && needs !== 'until')) return []
    const isMinor = MINOR.includes(action)
    return [{ does: 'choose', choice, isMinor, label: needs ? `${label} ${durationInWords(SNOOZE_MS)}` : label }]
  })
  const needsWords = about === 'question' && buttons.every(({ isMinor }) => isMinor)
  const count = part && questions.length > 1 ? ` (${questions.indexOf(part) + 1} of ${questions.length})` : ''
  const notes = [
    isCut &&
      (approves
        ? 'This is too long to show whole, so read and approve it in the console.'
        : 'The console has all of it.'),
    needsWords && (channel.takesReplies ? 'Reply to this message to answer.' : 'Answer it in the console.'),
    about === 'wait' && channel.takesReplies && 'A reply ends the wait.',
  ]
  return {
    title: `${oneLine(need.title, MAX_LINE_CHARS - count.length)}${count}`,
    text,
    isVerbatim,
    footer: notes.filter(Boolean).join(' '),
    urgency,
    link: isCut || (needsWords && !channel.takesReplies) ? link : null,
    buttons,
  }
}

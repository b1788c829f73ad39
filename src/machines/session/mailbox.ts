import type { MessageKind } from '../../detect/transcript-row.js'
import type { Letter, SessionContext } from './context.js'
import { type ChartContext, type Draft, nextId, refuse, writeRow } from './draft.js'
import { hasNothingToDo, park } from './engine-output.js'
import { MAX_MAILBOX_CHARS, MAX_MAILBOX_MESSAGES } from './limits.js'
import type { Session } from './modes.js'
import { endedJobLines, fromBide } from './prompts.js'
import { noteAnswered } from './replies.js'
import { openTurn } from './turn.js'
import { isBlocked, isBounded, isKept } from './unattended.js'

type NewLetter = Pick<Letter, 'from' | 'text'> & Partial<Letter>

/** Somebody wrote it, so it is never dropped. Bide's own messages are made again when they are needed. */
export function isWritten({ from }: Letter): boolean {
  return from === 'user' || from === 'agent' || from === 'event'
}

/** One of Bide's hidden questions. */
function isSecret({ from }: Letter): boolean {
  return from === 'probe' || from === 'card_request'
}

export function isPendingWake({ from, state }: Letter): boolean {
  return from === 'wake' && state === 'pending'
}

export function post(session: Draft, { id, ...given }: NewLetter): Letter {
  const letter: Letter = {
    id: id ?? nextId(session),
    state: 'pending',
    sentAt: session.now,
    origin: session.origin,
    ...given,
  }
  session.mailbox.push(letter)
  return letter
}

/** Posts a message from outside, if the mailbox has room for it. */
export function accept(session: Draft, letter: NewLetter): void {
  const chars = session.mailbox.reduce((sum, { text }) => sum + text.length, letter.text.length)
  if (session.mailbox.length < MAX_MAILBOX_MESSAGES && chars <= MAX_MAILBOX_CHARS) return void post(session, letter)
  const limit = `${MAX_MAILBOX_MESSAGES} messages or ${MAX_MAILBOX_CHARS} characters`
  refuse(
    session,
    `The mailbox of ${session.name} is full (${limit}); let the agent read it, or take messages back.`,
    'limit_reached',
  )
}

function isReady(letter: Letter): boolean {
  return letter.state === 'pending' && !letter.stuck
}

export function hasUnreadUserMessage(session: Session): boolean {
  return (
    session.is('supervised') &&
    session.mailbox.some(({ from, state, stuck }) => from === 'user' && state !== 'draft' && !stuck)
  )
}

/** The message that opens the next turn: the user's first, then the others in the order sent. */
export function nextLetter(session: ChartContext): Letter | undefined {
  if (session.mailbox.length === 0 || session.requests.length > 0) return undefined
  const ready = session.mailbox.filter(
    (letter) => isReady(letter) && !isBlocked(session, letter) && !isKept(session, letter),
  )
  return ready.find(({ from }) => from === 'user') ?? ready[0]
}

/** The messages that the open turn can read at its next step. */
export function lettersForOpenTurn({ capabilities, mailbox, requests }: SessionContext): Letter[] {
  if (!capabilities.inputDuringTurn) return []
  return mailbox.filter((letter) => isReady(letter) && (letter.from === 'user' ? requests.length === 0 : letter.urgent))
}

/** A job's end that the agent was never told of rides on the next message. */
function withJobNews(session: Draft, letter: Letter): string {
  const { text, from } = letter
  if (isSecret(letter)) return text
  const untold = session.endedJobs.filter(({ told }) => !told)
  for (const job of untold) job.told = true
  const rides =
    untold.length > 0 && !session.capabilities.wakesItself && ['user', 'agent', 'event', 'wake'].includes(from)
  return rides ? `${text}\n\n${fromBide(endedJobLines(untold).join('\n'))}` : text
}

export function hand(session: Draft, letter: Letter): void {
  const attempt = (letter.attempt ?? 0) + 1
  Object.assign(letter, { state: 'handed', attempt })
  if (isBounded(letter) && attempt === 1) session.agentDeliveries += 1
  session.raise({ type: 'engine.needed' })
  const opensTurn = (session.turn?.opener ?? letter.id) === letter.id
  const text = [opensTurn && session.digest, withJobNews(session, letter)].filter(Boolean).join('\n\n')
  session.out.effects.push({ type: 'engine.send', id: letter.id, text, attempt })
}

function deliver(session: Draft, letter: Letter): void {
  const isBusy = session.ownWakeAt !== null || session.mailbox.some(({ state }) => state === 'handed')
  if (session.engineIsStale && hasNothingToDo(session) && !isBusy) park(session)
  hand(session, letter)
  if (letter.from === 'wake') {
    session.raise({ type: 'wake.delivered' })
    session.agentDeliveries = 0
  }
  session.blockNoted = false
  session.origin = letter.origin
  openTurn(session, letter.from).opener = letter.id
}

/** Opens a turn with a message of Bide's own. */
export function prompt(session: Draft, from: MessageKind, text: string, nudge?: number): void {
  deliver(session, post(session, { from, text, ...(nudge && { nudge }) }))
}

export function deliverNext(session: Draft): void {
  // A request that outlived its turn does not keep the user's message from opening the next one.
  const letter = nextLetter(session) ?? session.mailbox.find((held) => held.from === 'user' && isReady(held))
  // A message that the engine was handed as the last turn ended is the next turn already.
  if (!letter || session.mailbox.some(({ from, state }) => from === 'user' && state === 'handed'))
    openTurn(session, 'user')
  else deliver(session, letter)
}

/** What the engine never confirmed is handed over again, under the same ids. Returns whether there was any. */
export function putBackHanded(session: Draft): boolean {
  const unread = session.mailbox.filter(({ state }) => state === 'handed')
  for (const letter of unread) letter.state = 'pending'
  // A hidden question that was never read is out of date, and its turn would take this one's error from the inbox.
  session.mailbox = session.mailbox.filter((letter) => !isSecret(letter))
  return unread.length > 0
}

/** A turn that is cut short can take unread messages with it. */
export function takeBackUnread(session: Draft): void {
  if (session.turn?.opener) noteRead(session, session.turn.opener)
  putBackHanded(session)
}

/** The message that opened a turn is past taking back: an interrupt ends that. */
export function mayWithdraw({ capabilities, turn }: SessionContext, { id, state }: Letter): boolean {
  return state === 'handed' && capabilities.takeBack === true && turn !== null && turn.opener !== id
}

export function noteRead(session: Draft, id: string): void {
  const letter = session.mailbox.find((candidate) => candidate.id === id)
  if (!letter) return
  session.mailbox = session.mailbox.filter((other) => other !== letter)
  const { from, text, nudge, sender, release } = letter
  const hidden = isSecret(letter)
  if (session.digest)
    writeRow(session, { kind: 'message', id: nextId(session), from: 'notice', text: session.digest, hidden })
  delete session.digest
  writeRow(session, { kind: 'message', id, from, text, hidden, ...(nudge && { nudge }), ...(sender && { sender }) })
  if (release) session.reportsTo = null
  const { turn } = session
  if (!turn) return
  turn.byUser ||= from === 'user'
  if (from === 'user') noteAnswered(turn, letter.sentAt)
  turn.released ||= release === true
  if (turn.openedBy === 'engine' && hidden) turn.openedBy = 'probe'
}

export function mailIsBlocked(session: ChartContext): boolean {
  return (
    !session.blockNoted &&
    session.mailbox.some((letter) => isReady(letter) && isBlocked(session, letter) && !isKept(session, letter))
  )
}

/** A wake that has not been handed over is of no use once its schedule or its session has ended. */
export function dropPendingWakes(session: Draft): void {
  session.mailbox = session.mailbox.filter((letter) => !isPendingWake(letter))
}

import { type AllowRule, whatRuleAllows } from '../../detect/allow-rule.js'
import type { Answer, Question, Request } from '../engine-event.js'
import type { OpenRequest } from './context.js'
import { type Draft, recordDecision, refuse, writeNotice, writeRow } from './draft.js'
import { currentItem, keyOfRow, notify, questionStands, reasonOf, surface } from './inbox.js'
import { MAX_OPEN_REQUESTS } from './limits.js'
import { post } from './mailbox.js'
import { noteAnswered } from './replies.js'

const SUMMARIES = {
  permission: 'The agent needs a permission.',
  question: 'The agent asks a question.',
  plan: 'The agent has a plan to approve.',
}

function showOldest(session: Draft): void {
  const [request] = session.requests
  const item = currentItem(session)
  if (!request || !item || item.snoozedUntil !== null) return
  const { reason, detail, text } = item
  const summary = SUMMARIES[request.kind]
  recordDecision(session, {
    outcome: 'surface',
    rule: `${request.kind}-request`,
    summary,
    reason,
    ...(detail && { detail }),
  })
  notify(session, reason, text)
}

/** Every request leaves through here, so that the regions which wait on one hear of it. */
export function removeRequests(session: Draft, gone: OpenRequest[]): void {
  if (gone.length === 0) return
  session.requests = session.requests.filter((open) => !gone.includes(open))
  if (gone.some(({ countdown }) => countdown)) session.raise({ type: 'countdown.refused' })
  if (gone.some(({ watch }) => watch)) session.raise({ type: 'consent.withdrawn' })
  if (session.requests.length === 0) session.raise({ type: 'requests.cleared' })
}

const ruleInWords = (rule: AllowRule): string => `${rule.id} of this ${rule.scope}: ${whatRuleAllows(rule)}`

export function noteRule(session: Draft, rule: AllowRule): void {
  writeNotice(session, 'rule', `Always allowed from now on, by the rule ${ruleInWords(rule)}`)
}

function sendAnswer(session: Draft, open: OpenRequest, answer: Answer, by: 'user' | 'policy' | AllowRule): void {
  const { key, raisedAt, snoozedUntil, countdown, watch, ...request } = open
  const text = answer.text ?? Object.values(answer.answers ?? {}).join('; ')
  const how =
    typeof by === 'string'
      ? { text, by }
      : { text: `Allowed by the rule ${ruleInWords(by)}`, by: 'policy' as const, rule: by.id }
  writeRow(session, { kind: 'answer', id: request.id, allowed: answer.allowed, ...how })
  if (countdown) {
    session.countdownAnswer = { callId: request.id, allowed: answer.allowed, text }
    session.raise({ type: answer.allowed ? 'countdown.allowed' : 'countdown.refused' })
  } else if (watch) session.raise(answer.allowed ? { type: 'consent.given' } : { type: 'consent.refused', saw: text })
  else session.out.effects.push({ type: 'engine.answer', request, answer })
  const isLost = by === 'user' && !answer.allowed && !countdown && !watch && !session.capabilities.denialText
  if (isLost && answer.text) post(session, { from: 'user', text: answer.text })
}

function policyAnswer(session: Draft, { kind, warning }: Request): Answer | undefined {
  const { permissions, requests } = session
  if (session.is('attached')) return undefined
  if (requests.length >= MAX_OPEN_REQUESTS) {
    return { allowed: false, text: `${MAX_OPEN_REQUESTS} requests are already open; ask again when they are answered.` }
  }
  if (kind !== 'permission' || permissions === 'ask') return undefined
  if (permissions === 'allow' && warning !== undefined) return undefined
  return permissions === 'allow'
    ? { allowed: true }
    : { allowed: false, text: 'This session denies all that needs a permission.' }
}

export function openRequest(
  session: Draft,
  request: Request & Pick<OpenRequest, 'countdown' | 'watch'>,
  rule?: AllowRule,
): void {
  if (session.requests.some(({ id }) => id === request.id)) return
  session.raise({ type: 'activity' })
  writeRow(session, { kind: 'request', id: request.id, request: request.kind, text: request.text })
  const open = { ...request, key: keyOfRow(session.rows), raisedAt: session.now, snoozedUntil: null }
  const answer = policyAnswer(session, request)
  if (answer) return sendAnswer(session, open, answer, 'policy')
  if (rule && !session.is('attached')) return sendAnswer(session, open, { allowed: true }, rule)
  session.raise({ type: 'request.raised', kind: request.kind })
  session.requests = [...session.requests, open].slice(-MAX_OPEN_REQUESTS)
  putSnoozedLast(session)
  if (session.requests[0] === open) showOldest(session)
}

/** So that a snoozed request hides no other, and the first to come back is the first in line. */
function putSnoozedLast({ requests }: Draft): void {
  requests.sort((one, other) => (one.snoozedUntil ?? 0) - (other.snoozedUntil ?? 0))
}

export function snooze(session: Draft, until: number | null): void {
  const [request] = session.requests
  const target = request ?? session.item
  if (target) target.snoozedUntil = until
  if (!request) session.inboxCheckInAt = null
  putSnoozedLast(session)
  if (session.requests[0] !== request) showOldest(session)
}

export function refuseAnswer(session: Draft): void {
  refuse(session, `That request of ${session.name} is no longer open; look at its inbox again.`, 'not_found')
}

/** A plain reply answers each open question, but only one field of a form: the first that needs it. */
function answersTo(questions: Question[], { answers = {}, text = '' }: Answer): Record<string, string> {
  const open = questions.filter(({ id }) => !answers[id])
  const field = open.find(({ optional }) => !optional) ?? (open.length === questions.length ? open[0] : undefined)
  const answerTo = (one: Question): string => answers[one.id] || (!one.expects || one === field ? text : '')
  return Object.fromEntries(questions.map((one) => [one.id, answerTo(one)]).filter(([, given]) => given !== ''))
}

/** What a form's field takes, if this is not it. */
function whatItTakes({ expects, choices, multiple }: Question, text: string): string | undefined {
  const number = text.trim() === '' ? Number.NaN : Number(text)
  if (expects === 'integer' && !Number.isInteger(number)) return 'a whole number'
  if (expects === 'number' && !Number.isFinite(number)) return 'a number'
  const names = choices.flatMap(({ label, description = label }) => [label.toLowerCase(), description.toLowerCase()])
  const isChoice = (part: string): boolean => names.includes(part.trim().toLowerCase())
  if (expects !== 'choice' || isChoice(text) || (multiple && text.split(',').every(isChoice))) return undefined
  return `${multiple ? 'any' : 'one'} of ${choices.map(({ label }) => label).join(', ')}`
}

export function answerRequest(session: Draft, requestId: string | undefined, given: Answer, rule?: AllowRule): void {
  const request = session.requests.find(({ id }) => requestId === undefined || id === requestId)
  if (!request) return refuseAnswer(session)
  let answer = given
  if (request.kind === 'question' && given.allowed) {
    const { questions = [] } = request
    const answers = answersTo(questions, given)
    if (questions.some(({ id, optional }) => !optional && !answers[id]) || (questions.length === 0 && !given.text)) {
      return refuse(
        session,
        `${session.name} asks a question, which cannot be approved; send it an answer to each part.`,
      )
    }
    for (const question of questions) {
      const text = answers[question.id]
      const takes = text && whatItTakes(question, text)
      if (takes) return refuse(session, `The field "${question.id}" takes ${takes}; answer it again.`)
    }
    answer = { ...given, answers }
  }
  if (session.turn && request.kind !== 'permission') {
    session.turn.byUser = true
    noteAnswered(session.turn, request.raisedAt)
  }
  sendAnswer(session, request, answer, rule ?? 'user')
  const wasOldest = session.requests[0] === request
  removeRequests(session, [request])
  if (wasOldest) showOldest(session)
  session.raise({ type: 'activity' })
}

/** No engine waits for these answers any more, but nobody has given them, so they stay as one plain item. */
function keepInInbox(session: Draft, requests: OpenRequest[], shown: OpenRequest | undefined): void {
  const first = requests.find(({ kind }) => kind !== 'permission') ?? requests[0]
  if (!first) return
  const earlier = questionStands(session) ? session.item : null
  const reason = earlier?.reason === 'question' ? 'question' : reasonOf(first)
  surface(session, {
    reason,
    ...(first.kind === 'plan' && { detail: 'plan' }),
    text: [...(earlier ? [earlier] : []), ...requests].map(({ text }) => text).join('\n\n'),
    rule: 'request-outlived-turn',
    summary: 'The request is still unanswered, so it stays in the inbox. A message answers it.',
    // Only the oldest request has been signalled, and its signal lasts only while the reason is the same.
    quietly: first === shown && reason === reasonOf(shown),
  })
}

/** Closes requests that nobody answered. A permission is void, unless `keepPermissions`: the agent will ask again. */
export function closeRequests(session: Draft, requests: OpenRequest[], { keepPermissions = false } = {}): void {
  const oldest = session.requests[0]
  removeRequests(session, requests)
  const kept = requests.filter(({ kind }) => !session.is('attached') && (keepPermissions || kind !== 'permission'))
  const notice = session.is('attached')
    ? 'The request was settled in the terminal.'
    : 'The engine no longer waits for an answer to its request.'
  if (kept.length < requests.length) writeNotice(session, 'request', notice)
  keepInInbox(session, kept, oldest)
  if (session.requests[0] !== oldest) showOldest(session)
}

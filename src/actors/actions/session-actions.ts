import { Cron } from 'croner'
import { nanoid } from 'nanoid'
import type { Answer } from '../../machines/engine-event.js'
import type { SessionContext } from '../../machines/session/context.js'
import type { SessionEvent } from '../../machines/session/events.js'
import { currentItem } from '../../machines/session/inbox.js'
import { letterToTakeBack } from '../../machines/session/messages.js'
import type { Schedule } from '../../machines/session/model.js'
import { stillStands, wasSeen, whyOutOfDate } from '../../machines/session/seen.js'
import type { Results } from '../contract/api.js'
import { BideError, messageOf } from '../contract/bide-error.js'
import type { Params } from '../contract/params.js'
import { VERDICT_MESSAGES } from '../contract/choices.js'
import type { Card, MailboxMessage, SessionView } from '../contract/views.js'
import type { Handlers } from '../extension.js'
import type { Host } from '../host/host.js'
import type { Dispatched } from '../host/sessions.js'
import { attachPictures } from './attach-pictures.js'
import { resolveLead } from './crew.js'

const DEFAULT_WAKE_PROMPT = 'Check on what you were asked to watch.'

function scheduleOf({ everyMs, cron, timeZone, prompt }: Params<'schedule'>): Omit<Schedule, 'nextAt'> | null {
  if (everyMs === undefined && cron === undefined) return null
  if (everyMs !== undefined && cron !== undefined)
    throw new BideError('invalid_argument', 'A schedule is an interval or a cron line; give only one.')
  const zone = cron === undefined ? null : (timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone)
  try {
    if (zone !== null) new Cron(cron ?? '', { timezone: zone }).nextRun(new Date(0))
  } catch (error) {
    const cure = 'give five fields, as in "0 9 * * 1-5", and a time zone such as Europe/Paris'
    throw new BideError('invalid_argument', `"${cron}" in ${zone} is no schedule (${messageOf(error)}); ${cure}.`)
  }
  return { everyMs: everyMs ?? null, cron: cron ?? null, timeZone: zone, prompt: prompt ?? DEFAULT_WAKE_PROMPT }
}

function deliveryOf(id: string, { turn, mailbox, requests }: SessionContext): Results['send']['delivery'] {
  const letter = mailbox.find((held) => held.id === id)
  if (!letter) return 'answer'
  if (turn?.opener === id) return 'now'
  if (requests.length > 0) return 'after_request'
  return letter.state === 'handed' ? 'next_step' : 'next_turn'
}

function outOfDate(context: SessionContext, seen: string): BideError {
  return new BideError(stillStands(context, seen) ? 'refused' : 'not_found', whyOutOfDate(context, seen))
}

/** An answer that names what was seen is for that alone. It is checked in the session's turn, as nothing else can act then. */
function ifSeen(seen: string | undefined, event: SessionEvent, isFor = wasSeen): Dispatched {
  if (seen === undefined) return event
  return ({ context }) => {
    if (!isFor(context, seen)) throw outOfDate(context, seen)
    return { ...event, seen }
  }
}

function cardDismissal(id: string, seen: string | undefined): Dispatched {
  return ifSeen(seen, { type: 'user.dismissCard', id }, ({ cards }) =>
    cards.some((card) => card.id === id && card.key === seen),
  )
}

/** The user's actions on one session. */
export function sessionActions(host: Host, configure: Handlers['configure']): Partial<Handlers> {
  const { directory, maker, sessions } = host
  const act = async (session: string, event: Dispatched): Promise<SessionView> =>
    (await sessions.dispatch(directory.resolve(session), event)).view

  /** Dispatches an event, and resolves once the session's processes are gone. */
  async function stop(session: string, to: 'stopped' | 'archived' | 'suspended'): Promise<SessionView> {
    const id = directory.resolve(session)
    await sessions.dispatch(id, { type: 'user.stop', to })
    return sessions.until(id, (context) => !context.is('stopping'))
  }

  /** The card goes first, so that of two clients only the one that took it changes the setting. */
  async function decideCard(
    id: string,
    { key, raisedAt, ...card }: Card,
    seen: string,
    answer: Answer,
  ): Promise<SessionView> {
    const view = await act(id, cardDismissal(card.id, seen))
    if (!answer.allowed || !card.change) return view
    try {
      await configure({ set: { [card.change.name]: card.change.value } })
      return view
    } catch (error) {
      await act(id, { type: 'card.raised', card })
      throw error
    }
  }

  /** With no request open, a verdict goes to an approval card, or as a message to a request that outlived its turn. */
  async function decide({ session, request, seen, origin }: Params<'approve'>, answer: Answer): Promise<SessionView> {
    const id = directory.resolve(session)
    const context = directory.context(id)
    const { requests = [], cards = [], item, name } = context ?? {}
    const outlived = item?.reason === 'permission' || item?.detail === 'plan'
    const isMeant = (card: Card): boolean =>
      request !== undefined
        ? card.id === request
        : seen !== undefined
          ? card.key === seen
          : requests.length === 0 && !outlived
    const card = cards.find((one) => one.change && isMeant(one))
    if (card) return decideCard(id, card, seen ?? card.key, answer)
    if (context && seen !== undefined && !wasSeen(context, seen)) throw outOfDate(context, seen)
    if (requests.length > 0 || request !== undefined)
      return answerRequest({ session: id, request, seen, origin }, answer)
    if (!outlived)
      throw new BideError('refused', `${name} has no permission, plan or approval card that waits for you.`)
    const text = [VERDICT_MESSAGES[answer.allowed ? 'allow' : 'deny'], answer.text].filter(Boolean).join(' ')
    return act(id, ifSeen(item.key, { type: 'user.send', id: nanoid(), text, origin: origin ?? 'local' }))
  }

  function answerRequest({ session, request, seen, origin }: Params<'approve'>, answer: Answer): Promise<SessionView> {
    const isFor = (context: SessionContext): boolean =>
      wasSeen(context, seen) && (request === undefined || request === context.requests[0]?.id)
    return act(
      session,
      ifSeen(
        seen,
        { type: 'user.answer', answer, ...(origin && { origin }), ...(request && { requestId: request }) },
        isFor,
      ),
    )
  }

  const plain =
    (type: 'user.keepWaiting' | 'user.checkIn' | 'user.interrupt' | 'user.abort' | 'user.handBack') =>
    ({ session, seen }: Params<'checkIn'>): Promise<SessionView> =>
      act(session, ifSeen(seen, { type }))

  return {
    async send({ session, text, clientId: id = nanoid(), origin = 'local', permissions, images, seen }) {
      const pictures = images && (await attachPictures(host, session, images))
      // The chart judges `seen`, so that a retry of a message that has answered its request is still a repeat.
      const event: SessionEvent = {
        type: 'user.send',
        id,
        text,
        origin,
        ...pictures,
        ...(permissions && { permissions }),
        ...(seen && { seen }),
      }
      const { events, context, view } = await sessions.dispatch(directory.resolve(session), event)
      return { id, delivery: events.length === 0 ? 'repeat' : deliveryOf(id, context), session: view }
    },
    async unsend({ session, message }) {
      let taken: MailboxMessage | undefined
      const view = await act(session, ({ context }) => {
        const found = letterToTakeBack(context, message)
        taken = found && { id: found.id, from: found.from, text: found.text, state: 'draft', sentAt: found.sentAt }
        return { type: 'user.unsend', ...(message && { id: message }) }
      })
      if (!taken) throw new BideError('internal', 'A message that does not exist was taken back; report this as a bug.')
      const { id } = taken
      if (!view.mailbox.some((held) => held.id === id && held.state === 'handed')) return taken
      await sessions.effects.drained(view.id)
      if (directory.context(view.id)?.mailbox.some((held) => held.id === id && held.state === 'draft')) return taken
      throw new BideError('refused', `The agent of ${view.name} has that message already; send a correction instead.`)
    },
    approve: (given) => decide(given, { allowed: true }),
    deny: ({ text, ...given }) => decide(given, { allowed: false, ...(text && { text }) }),
    answer: ({ answers, ...given }) => answerRequest(given, { allowed: true, answers }),
    keepWaiting: plain('user.keepWaiting'),
    checkIn: plain('user.checkIn'),
    interrupt: plain('user.interrupt'),
    abort: plain('user.abort'),
    handBack: plain('user.handBack'),
    dismiss({ session, card: named, raisedAt, seen }) {
      const card = named ?? directory.context(directory.resolve(session))?.cards.find(({ key }) => key === seen)?.id
      if (card !== undefined) return act(session, cardDismissal(card, seen))
      if (seen !== undefined || raisedAt === undefined) return act(session, ifSeen(seen, { type: 'user.dismiss' }))
      return act(session, ({ context }) => {
        if ((currentItem(context)?.raisedAt ?? raisedAt) === raisedAt) return { type: 'user.dismiss' }
        throw new BideError('refused', `${context.name} has a newer item than the one that you saw; read it first.`)
      })
    },
    snooze({ session, until, seen }) {
      if (until <= host.clock.now())
        throw new BideError('invalid_argument', 'That time has passed; snooze until a later one.')
      return act(session, ifSeen(seen, { type: 'user.snooze', until }))
    },
    unsnooze: ({ session, seen }) => act(session, ifSeen(seen, { type: 'user.snooze', until: null })),
    stop: ({ session, keepInbox }) => stop(session, keepInbox ? 'suspended' : 'stopped'),
    archive: ({ session }) => stop(session, 'archived'),
    async remove({ session, leaveNothing }) {
      const id = directory.resolve(session)
      await maker.remove(id, { leaveNothing })
      return { id }
    },
    schedule: (given) => act(given.session, { type: 'user.schedule', schedule: scheduleOf(given) }),
    rename: ({ session, name }) => maker.rename(directory.resolve(session), name),
    setLead: ({ session, lead }) =>
      act(session, ({ context }) => ({
        type: 'user.configure',
        reportsTo: lead === null ? null : resolveLead(host, lead, context.id),
      })),
    async takeover({ session }) {
      const id = directory.resolve(session)
      const launch = sessions.launchOf(id)
      const { engine } = directory.context(id) ?? {}
      const terminal = host.ports.engines.find(({ name }) => name === engine)
      if (!terminal?.terminalCommand)
        throw new BideError(
          'unsupported',
          `The ${engine} engine has no terminal UI that Bide knows; use \`bide send\` instead.`,
        )
      await act(id, { type: 'user.takeover' })
      await sessions.effects.drained(id)
      return { command: terminal.terminalCommand(launch), cwd: launch.cwd }
    },
  }
}

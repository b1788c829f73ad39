import type { Actions, Bide, Results } from '../../actors/contract/api.js'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import { type Action, params } from '../../actors/contract/params.js'
import type { Clock } from '../../actors/contract/ports.js'
import { mayHoldSecret } from '../../actors/contract/settings.js'
import type { BideEvent, Choice, Page, SessionView } from '../../actors/contract/views.js'

/** An action that is in none of these lists is refused, so a new one is closed to a phone until it is added. */
const READS: Action[] = [
  'get',
  'list',
  'search',
  'transcript',
  'commands',
  'watches',
  'diff',
  'report',
  'status',
  'settings',
  'audit',
]
/** These make their turn remote. */
const REPLIES: Action[] = ['send', 'answer', 'approve', 'deny']
/** These destroy work in progress, so they are rate-limited. */
const STOPS: Action[] = ['stop', 'stopCommand', 'interrupt']
const ACTS: Action[] = [
  ...REPLIES,
  ...STOPS,
  'unsend',
  'dismiss',
  'snooze',
  'unsnooze',
  'keepWaiting',
  'checkIn',
  'abort',
]

/** All that an act may be given. `permissions`, and whatever else would outlast one answer, is not among it. */
const NAMES = ['session', 'seen', 'request', 'raisedAt', 'card', 'message', 'id']
const WORDS = ['text', 'images', 'answers', 'until', 'clientId', 'origin', 'keepInbox']

const MAX_STOPS = 5
const STOPS_WINDOW_MS = 60_000

const outside = (what: string): BideError =>
  new BideError('unauthorized', `A phone may not ${what}; do that at the computer.`)

const isOnCard = ({ cards }: SessionView, { request, seen }: Record<string, unknown>): boolean =>
  cards.some(({ id, key }) => id === request || key === seen)

/** What a phone may choose. To approve a card changes a setting for good, which is more than to approve once. */
export function choicesOnPhone(view: SessionView): Choice[] {
  const isOnce = ({ action, params: named }: Choice): boolean =>
    Object.keys(named).every((name) => NAMES.includes(name)) && !(action === 'approve' && isOnCard(view, named))
  return view.choices.filter((choice) => ACTS.includes(choice.action) && isOnce(choice))
}

function withoutPrivate<Values extends object>(settings: Values): Values {
  const hidden = Object.keys(settings).flatMap((name) => (mayHoldSecret(name) ? [[name, null]] : []))
  return { ...settings, ...Object.fromEntries(hidden) }
}

const isSession = (result: unknown): result is SessionView => 'choices' in Object(result)

const narrow = (view: SessionView): SessionView => ({
  ...view,
  choices: choicesOnPhone(view),
  settings: withoutPrivate(view.settings),
})
const narrowPage = (page: Page<SessionView>): Page<SessionView> => ({ ...page, items: page.items.map(narrow) })

const NARROWED: { [Name in Action]?: (result: Results[Name]) => Results[Name] } = {
  list: narrowPage,
  search: (page) => ({ ...page, items: page.items.map((hit) => ({ ...hit, session: narrow(hit.session) })) }),
  send: (receipt) => ({ ...receipt, session: narrow(receipt.session) }),
  settings: (result) => ({ ...result, values: withoutPrivate(result.values) }),
}

function narrowEvent(event: BideEvent): BideEvent {
  if (event.type === 'snapshot') return { ...event, sessions: narrowPage(event.sessions) }
  if (event.type === 'session') return { ...event, session: narrow(event.session) }
  return event.type === 'settings' ? { ...event, settings: withoutPrivate(event.settings) } : event
}

/** What one device or channel may do. Its limit on Stops is shared by all its connections. */
export function deviceScope(bide: Bide, clock: Clock, record: (why: string) => void): Bide {
  let stoppedAt: number[] = []

  function refuse(error: unknown): never {
    record(messageOf(error))
    throw error
  }

  function countStop(): void {
    stoppedAt = stoppedAt.filter((at) => at > clock.now() - STOPS_WINDOW_MS)
    if (stoppedAt.length >= MAX_STOPS) {
      throw new BideError(
        'limit_reached',
        `A phone may stop or interrupt ${MAX_STOPS} times a minute; try again shortly.`,
      )
    }
    stoppedAt.push(clock.now())
  }

  /** Only an approval that is on offer goes through, and it names its item, so that it cannot land on a card. */
  async function offeredApproval(given: Record<string, unknown>): Promise<Choice['params']> {
    const view = await bide.get({ session: String(given.session) })
    const isMeant = ({ action, params: named }: Choice): boolean =>
      action === 'approve' && ['request', 'seen'].every((name) => (given[name] ?? named[name]) === named[name])
    const offered = choicesOnPhone(view).find(isMeant)
    if (offered) return offered.params
    if (view.choices.some(isMeant)) throw outside('approve a change of settings')
    throw new BideError('refused', `${view.name} does not wait for that approval; look at its inbox again.`)
  }

  async function call(name: Action, given: Record<string, unknown> = {}): Promise<unknown> {
    if (!READS.includes(name)) {
      if (!ACTS.includes(name)) throw outside(`use ${name}`)
      const extra = Object.keys(given).find((key) => given[key] !== undefined && ![...NAMES, ...WORDS].includes(key))
      if (extra !== undefined) throw outside(`use ${name} with ${extra.slice(0, 50)}`)
    }
    if (STOPS.includes(name)) countStop()
    const named = name === 'approve' && (await offeredApproval(given))
    const argument = { ...given, ...named, ...(REPLIES.includes(name) && { origin: 'remote' }) }
    const result: unknown = await bide[name](argument as never)
    if (isSession(result)) return narrow(result)
    return NARROWED[name]?.(result as never) ?? result
  }

  const names = Object.keys(params) as Action[]
  // A page that reads a session which has just been deleted did nothing wrong.
  const recorded = (name: Action, given: never): Promise<unknown> =>
    READS.includes(name) ? call(name, given) : call(name, given).catch(refuse)
  const actions = Object.fromEntries(names.map((name) => [name, (given: never) => recorded(name, given)])) as Actions
  return {
    ...actions,
    subscribe: (listener, options) => bide.subscribe((event) => listener(narrowEvent(event)), options),
    watchSteps: () => refuse(outside('use the inspector')),
    close: async () => {},
  }
}

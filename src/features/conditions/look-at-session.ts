import type { Core } from '../../actors/extension.js'
import { cutStart } from '../../detect/cut-text.js'
import { quote, quoteName } from '../../detect/quote.js'
import type { Session } from '../../machines/session/modes.js'
import type { Sight } from './look.js'

const LAST_WORDS_CHARS = 4000

function endingOf(session: Session): string | undefined {
  if (session.is('closed')) return session.is('archived') ? 'is archived' : 'was stopped'
  if (session.requests.length > 0) return undefined
  // One that reports to a lead, or whose reply was dismissed, rests. So does one that has not begun.
  if (session.is('resting')) return session.turns > 0 ? 'has ended its work, and rests' : undefined
  if (!session.is('surfaced')) return undefined
  return session.item?.reason === 'finished'
    ? 'has finished'
    : session.item?.reason === 'error'
      ? 'has failed'
      : undefined
}

export function lookAtSession(session: Session | undefined): Sight {
  if (!session) return { outcome: 'met', saw: 'That session was deleted.' }
  const name = `The session ${quoteName(session.name)}`
  const ending = endingOf(session)
  if (!ending) return { outcome: 'unmet', saw: `${name} has not ended.` }
  const words = session.item ? `\n${quote(cutStart(session.item.text, LAST_WORDS_CHARS))}` : ''
  return { outcome: 'met', saw: `${name} ${ending}.${words}` }
}

function findSession(core: Core, name: string): string[] {
  try {
    return [core.resolve(name)]
  } catch {
    return []
  }
}

/** The sessions that must end before this one can. */
function awaitedBy(core: Core, session: Session): string[] {
  const until = session.waitCall?.until
  const queuedBehind = session.is('queued') ? (session.task?.after ?? []) : []
  return [...queuedBehind, ...(until && 'session' in until ? findSession(core, until.session) : [])]
}

/** The names on a way from `from` to `to` along the waits of sessions, if there is one. */
export function chainOfWaits(core: Core, from: string, to: string, seen = new Set<string>()): string[] | undefined {
  const session = core.context(from)
  if (!session || seen.has(from)) return undefined
  if (from === to) return [session.name]
  seen.add(from)
  for (const next of awaitedBy(core, session)) {
    const rest = chainOfWaits(core, next, to, seen)
    if (rest) return [session.name, ...rest]
  }
  return undefined
}

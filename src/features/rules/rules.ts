import { existsSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { BideError } from '../../actors/contract/bide-error.js'
import { askedOf } from '../../actors/contract/choices.js'
import type { Request } from '../../actors/contract/engine.js'
import { MAX_RULE_CHARS, type Params } from '../../actors/contract/params.js'
import type { Key, Write } from '../../actors/contract/ports.js'
import type { SessionView } from '../../actors/contract/views.js'
import type { Core, Extension } from '../../actors/extension.js'
import type { AllowRule } from '../../detect/allow-rule.js'
import { digestOf, fingerprint } from '../../io/digest.js'
import { matcherOf } from './match-rule.js'

/** In all. Nobody reviews a longer list. */
const MAX_RULES = 1000
const RULES = 'rule'

type Place = Pick<SessionView, 'id' | 'cwd'> & { task: { worktree: { repository: string } | null } | null }

/** A folder's name can be longer than a key may be. */
const shelfOf = (within: string): Key => [RULES, digestOf(JSON.stringify([within]))]
const keyOf = ({ within, id }: AllowRule): Key => [...shelfOf(within), id]

/** The top of the checkout, or else the folder itself. */
function repositoryOf({ cwd, task }: Place): string {
  const given = task?.worktree?.repository ?? cwd
  if (!existsSync(given)) return given
  const start = realpathSync(given)
  let folder = start
  while (!existsSync(join(folder, '.git'))) {
    if (folder === dirname(folder)) return start
    folder = dirname(folder)
  }
  return folder
}

/** Always allow: the rules that answer a permission in the user's place. */
export function rules(core: Core): Extension {
  const { store } = core

  function read(prefix: Key): AllowRule[] {
    return [...store.scan({ prefix })].flatMap(({ key, value }): AllowRule[] => {
      try {
        return [JSON.parse(value)]
      } catch {
        core.problem(`The rule ${key.at(-1)} cannot be read, so it allows nothing; make it again.`)
        return []
      }
    })
  }

  const rulesOf = (session: Place): AllowRule[] => [session.id, repositoryOf(session)].map(shelfOf).flatMap(read)

  const named = (rule: AllowRule): AllowRule =>
    rule.scope === 'session' ? { ...rule, sessionName: core.context(rule.within)?.name } : rule

  function ruleFor(session: Place, request: Request): AllowRule | undefined {
    const asked = askedOf(request)
    const known = asked ? rulesOf(session) : []
    return asked && known.length > 0 ? known.find(matcherOf(asked)) : undefined
  }

  function viewOf(session: string): SessionView {
    const view = core.view(core.resolve(session))
    if (view) return view
    throw new BideError('unknown_session', `The session ${session} has gone; \`bide ls\` lists the others.`)
  }

  function newRule(
    view: SessionView,
    request: Request,
    { scope = 'session', prefix }: Params<'alwaysAllow'>,
  ): AllowRule {
    const asked = askedOf(request)
    if (!asked) {
      const which =
        'a question, a plan, a countdown, a flagged request or one that asks for more than a command or a tool'
      throw new BideError('refused', `No rule may answer ${which}; answer ${view.name} just this once.`)
    }
    const exact =
      'tool' in asked ? { kind: 'tool' as const, text: asked.tool } : { kind: 'command' as const, text: asked.command }
    const { kind, text } = prefix === undefined ? exact : { kind: 'prefix' as const, text: prefix.trim() }
    if (text.length > MAX_RULE_CHARS)
      throw new BideError('too_large', `A rule has ${MAX_RULE_CHARS} characters at most; approve this just once.`)
    if (!matcherOf(asked)({ kind, text })) {
      const cure = 'give whole words from the start of one plain command, as far as the program that it runs'
      throw new BideError('invalid_argument', `The prefix "${text}" would not allow this request; ${cure}.`)
    }
    if (store.count([RULES]) >= MAX_RULES)
      throw new BideError('limit_reached', `There are ${MAX_RULES} rules already; \`bide rules revoke\` makes room.`)
    const within = scope === 'session' ? view.id : repositoryOf(view)
    return { id: fingerprint(kind, text, within).slice(0, 10), kind, text, scope, within, createdAt: core.clock.now() }
  }

  /** Twenty agents may be waiting for the same command. */
  async function answerOpenRequests(): Promise<void> {
    for (const id of Array.from(core.tagged('live'))) {
      const view = core.isAwake(id) ? core.view(id) : undefined
      if (view?.control !== 'bide' || view.permissions === 'deny') continue
      for (const request of view.requests) {
        const rule = ruleFor(view, request)
        const event = { type: 'user.answer', requestId: request.id, answer: { allowed: true }, rule } as const
        // One that cannot be answered now has been answered, or stays in the inbox.
        if (rule) await core.dispatch(id, event).catch(() => {})
      }
    }
  }

  return {
    ruleFor,
    actions: {
      async alwaysAllow(given) {
        const view = viewOf(given.session)
        const { seen, request: meant } = given
        const request = view.requests.find(({ id }) => id === (meant ?? id))
        const isInView = request === view.requests[0] && seen === (view.inbox ?? view.snoozed)?.key
        if (!request || (seen !== undefined && !isInView)) {
          const cause = `${view.name} does not wait for that permission, so no rule was made`
          throw new BideError('not_found', `${cause}; look at its inbox again.`)
        }
        // The rule is stored with the answer, so there is never one without the other.
        const made = newRule(view, request, given)
        await core.dispatch(view.id, {
          type: 'user.answer',
          requestId: request.id,
          answer: { allowed: true },
          made,
          seen,
        })
        await answerOpenRequests()
        return named(made)
      },
      rules({ session }) {
        const listed = session === undefined ? read([RULES]) : rulesOf(viewOf(session))
        return listed.map(named).sort((first, second) => first.createdAt - second.createdAt)
      },
      async revokeRule({ rule: id }) {
        const rule = read([RULES]).find((each) => each.id === id)
        if (!rule) throw new BideError('not_found', `There is no rule ${id}; \`bide rules\` lists them.`)
        await store.commit([{ key: keyOf(rule), value: null }])
        return named(rule)
      },
    },
    erasing: (id) => [...store.scan({ prefix: shelfOf(id) })].map(({ key }) => ({ key, value: null })),
    writesFor({ events }): Write[] {
      const made = events.flatMap((event) => (event.type === 'user.answer' && event.made) || [])
      return made.map((rule) => ({ key: keyOf(rule), value: JSON.stringify(rule) }))
    },
  }
}

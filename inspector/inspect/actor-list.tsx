import type { ActorView, Json } from 'bide/client'
import type { VNode } from 'preact'
import { useEffect, useMemo, useRef } from 'preact/hooks'
import { statePath } from '../chart/state-value.js'
import { bide, connection } from '../state/daemon-link.js'
import { tick } from '../state/daemon-status.js'
import { sessions } from '../state/live-sessions.js'
import { hrefOf } from '../state/route.js'
import { useLoaded } from '../state/use-loaded.js'
import { asObject, asText } from '../widgets/json-values.js'
import { VirtualList } from '../widgets/virtual-list.js'

/** A command watch that leaves takes no step, so the tree is also read now and then. */
const EVERY_TICKS = 5

/** The root and the actors under it, read at most once a second however fast the steps come. */
function useLiveActors(): readonly ActorView[] {
  const isOpen = connection.value === 'open'
  const changedAt = useRef(0)
  useEffect(() => (isOpen ? bide().watchSteps(() => (changedAt.current = tick.peek() + 1)) : undefined), [isOpen])
  const round = Math.max(Math.min(changedAt.current, tick.value), tick.value - (tick.value % EVERY_TICKS))
  return useLoaded(() => bide().actors(), [round]).value ?? []
}

interface Branch {
  /** The actor's id without the root's. */
  path: string
  name: string
  state: string
  /** The session that runs it, if it is a command watch. */
  under?: string
}

const keyOf = ({ path }: Branch): string => path
const pathOf = ({ id }: ActorView): string => id.split('/').slice(1).join('/')
const commandOf = ({ context }: ActorView): Record<string, Json> => asObject(asObject(context).command)

/** A command watch goes by its command. */
export function nameOf(actor: ActorView): string {
  const command = asText(commandOf(actor).text)
  return command ? `$ ${command}` : actor.machine
}

/** `shown` are the actors of the chosen owner at the chosen step, which take the place of its live ones. */
export function ActorTree({ current, shown }: { current: string; shown: readonly ActorView[] }): VNode {
  const live = useLiveActors()
  const all = sessions.value
  const branches = useMemo(() => {
    const owners = new Map<string, Branch[]>([['', []]])
    // The daemon's tree has only the newest sessions, but an old one's history is as worth a look.
    for (const { id, name, state } of [...all.values()].sort((a, b) => b.createdAt - a.createdAt)) {
      owners.set(id, [{ path: id, name, state }])
    }
    // The tree is read only now and then, but the list hears at once of a session that is deleted.
    const deleted = new Set(live.filter((it) => it.machine === 'session' && !all.has(pathOf(it))).map(pathOf))
    for (const actor of [...live, ...shown]) {
      const path = pathOf(actor)
      const [owner = '', ...below] = path.split('/')
      if (deleted.has(owner)) continue
      const name = below.at(-1) ?? all.get(owner)?.name ?? nameOf(actor)
      const under = asText(commandOf(actor).sessionId)
      const branch = { path, name, state: statePath(actor.value), ...(owners.has(under) && under && { under }) }
      owners.set(owner, below.length === 0 ? [branch] : [...(owners.get(owner) ?? []), branch])
    }
    const groups = new Map<string, Branch[]>()
    for (const [owner, own] of owners) {
      const group = own[0]?.under ?? owner
      groups.set(group, [...(groups.get(group) ?? []), ...own])
    }
    return [...groups.values()].flat()
  }, [live, shown, all])
  return (
    <nav class="actor-tree pane" aria-label="Actors">
      <header class="pane-head">
        <h2>Actors</h2>
      </header>
      <VirtualList
        label="Actor tree"
        items={branches}
        keyOf={keyOf}
        rowPx={28}
        reveal={live.length > 0 ? current : null}
      >
        {({ path, name, state, under }) => (
          <a
            class={`branch depth-${under || path.includes('/') ? 2 : path ? 1 : 0}`}
            href={hrefOf('inspect', path || 'root')}
            aria-current={path === current ? 'page' : undefined}
          >
            <span class="clip grow" title={name}>
              {name}
            </span>
            <span class={`status is-${state.split('.')[0]}`} title={state}>
              {state.split('.')[0]}
            </span>
          </a>
        )}
      </VirtualList>
    </nav>
  )
}

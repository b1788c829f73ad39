import { createBrowserInspector, type StatelyInspectionEvent } from '@statelyai/inspect'
import type { ActorView, Bide, Json, Step } from 'bide/client'
import { readState, type ChartState } from '../chart/read-chart.js'

/** What is kept while Stately's page loads. The library's own 200 would lose the first actors. */
const MAX_DEFERRED_EVENTS = 5000
const MAX_DEPTH = 30

/** Opens Stately's inspector and sends it every committed step as XState's inspection events. Returns its stop. */
export async function streamToStately(bide: Bide, withData: boolean): Promise<() => void> {
  const [charts, live] = await Promise.all([bide.charts(), bide.actors()])
  const known = new Map<string, ActorView>()
  const inspector = createBrowserInspector({
    maxDeferredEvents: MAX_DEFERRED_EVENTS,
    serializationDepthLimit: MAX_DEPTH,
    serialize: (event) => {
      // The library takes a definition and a parent only from a live actor, and these are on the daemon.
      const actor = event.type === '@xstate.actor' ? known.get(event.sessionId) : undefined
      const definition = actor && JSON.stringify(configOf(readState(charts[actor.machine] ?? null)))
      const added = actor && { name: actor.id.split('/').at(-1), parentId: actor.parent ?? undefined, definition }
      return { ...event, rootId: 'root', ...added } as StatelyInspectionEvent
    },
  })
  if (!inspector.adapter.targetWindow) throw new Error('The browser blocked the window. Allow pop-ups for this page.')

  const show = (actor: ActorView, event?: Step['event']): void => {
    const snapshot = { status: 'active', value: actor.value, context: withData ? actor.context : {} } as const
    const isNew = !known.has(actor.id)
    known.set(actor.id, actor)
    if (isNew) inspector.actor(actor.id, snapshot)
    if (event) inspector.snapshot(actor.id, snapshot, { event })
  }
  for (const actor of live) show(actor)
  const stop = bide.watchSteps((step) => {
    const event = withData ? step.event : { type: step.event.type }
    const [owner] = step.actors
    if (owner && !known.has(owner.id)) show(owner)
    if (owner) inspector.event(owner.id, event)
    for (const actor of step.actors) show(actor, event)
  })
  return () => {
    stop()
    inspector.stop()
  }
}

/** Stately draws what `createMachine` takes, which is not the shape that `toJSON` gives. */
function configOf(state: ChartState): Json {
  const { children } = state
  const initial = children.find(({ isInitial }) => isInitial)?.key
  const listFor = (event: string): Json =>
    state.transitions
      .filter((transition) => transition.event === event)
      .map((transition) => ({
        ...(transition.targets.length > 0 && { target: transition.targets.map((id) => `#${id}`) }),
        ...(transition.guard && { guard: transition.guard }),
        actions: transition.actions,
      }))
  const events = new Set(state.transitions.map(({ event }) => event))
  return {
    id: state.id,
    ...(['final', 'parallel', 'history'].includes(state.type) && { type: state.type }),
    ...(state.description && { description: state.description }),
    ...(initial && { initial }),
    ...(events.delete('') && { always: listFor('') }),
    on: Object.fromEntries([...events].map((event) => [event, listFor(event)])),
    invoke: state.invokes.map((src) => ({ id: src, src })),
    states: Object.fromEntries(children.map((child) => [child.key, configOf(child)])),
  }
}

import type { ActorView } from 'bide/client'
import { useEffect, useRef } from 'preact/hooks'
import { bide, connection } from '../state/connection.js'
import { tick } from '../state/daemon.js'
import { useLoaded } from '../state/use-loaded.js'

/** A command watch that leaves takes no step, so the tree is also read now and then. */
const EVERY_TICKS = 5

/** The root and the actors under it, read at most once a second however fast the steps come. */
export function useLiveActors(): readonly ActorView[] {
  const isOpen = connection.value === 'open'
  const changedAt = useRef(0)
  useEffect(() => (isOpen ? bide().watchSteps(() => (changedAt.current = tick.peek() + 1)) : undefined), [isOpen])
  const round = Math.max(Math.min(changedAt.current, tick.value), tick.value - (tick.value % EVERY_TICKS))
  return useLoaded(() => bide().actors(), [round]).value ?? []
}

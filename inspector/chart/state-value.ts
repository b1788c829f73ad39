import type { Json } from 'bide/client'
import { asObject } from '../widgets/json-values.js'

/** Each active state of XState's state value that has no child, as the keys that lead to it. */
function pathsOf(value: Json | undefined): string[][] {
  if (typeof value === 'string') return [[value]]
  const paths = Object.entries(asObject(value)).flatMap(([key, inner]) => pathsOf(inner).map((path) => [key, ...path]))
  return paths.length > 0 ? paths : [[]]
}

export function innermost(value: Json | undefined): string[] {
  return pathsOf(value).flatMap((path) => path.slice(-1))
}

/** The states of a session that outrank its others, first to last, with the name that `SessionView.state` gives each. */
const OUTRANKING = Object.entries({
  stopping: 'stopping',
  requestOpen: 'surfaced.blocked',
  stalled: 'surfaced.stalled',
  surfaced: 'surfaced.idle',
  extended: 'held',
  probing: 'probing',
})
const GROUPS = ['idle', 'working', 'cause', 'closed']

/** An actor's state in a step, such as `nudged.second`. Of a session's several, it is the one that its view showed. */
export function statePath(value: Json | undefined): string {
  const { status, control } = asObject(value)
  // Format 1 had no `control` region, and its status was the shown state itself.
  if (control === undefined) {
    return pathsOf(status ?? value)
      .map((path) => path.join('.'))
      .join(', ')
  }
  const active = pathsOf(value).flat()
  const [path = []] = pathsOf(status)
  return OUTRANKING.find(([key]) => active.includes(key))?.[1] ?? path.filter((key) => !GROUPS.includes(key)).join('.')
}

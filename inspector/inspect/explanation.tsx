import type { ActorView, Results } from 'bide/client'
import type { VNode } from 'preact'
import type { Marks } from '../chart/drawing.js'
import { type Chart, type ChartState, descendants, labelOf, type Transition } from '../chart/read-chart.js'
import { asObject } from '../widgets/json-values.js'
import { capitalised } from '../widgets/phrases.js'
import { Time, timeOfDay } from '../widgets/time.js'
import { eventInWords } from './event-words.js'

type Explained = Results['explain']

/** A transition that leaves a state. One of a state that is not active has no `now`. */
export interface Way {
  transition: Transition
  to: ChartState[]
  now?: Explained['waysOut'][number] | undefined
}

/** The ways out of a state, or of all the active ones: those with a time first, then the open, and the shut last. */
export function waysOutOf(
  chart: Chart,
  from: ChartState | undefined,
  active: ChartState[],
  explained?: Explained,
): Way[] {
  const around = (state: ChartState): boolean => state.type !== 'any' && !!from && descendants(state).includes(from)
  const sources = !from
    ? [chart.root, ...active]
    : from.type === 'any'
      ? [from]
      : descendants(chart.root).filter(around)
  const isHere = !from || active.includes(from)
  const ways = sources
    .toReversed()
    .flatMap(({ transitions }) => transitions.filter(({ targets }) => targets.length > 0))
    .map((transition) => {
      const { source, event, index, targets } = transition
      const now = explained?.waysOut.find((way) => way.source === source && way.event === event && way.index === index)
      return { transition, to: targets.flatMap((id) => chart.states.get(id) ?? []), now: isHere ? now : undefined }
    })
    .filter(({ to, now }) => !isHere || now?.dueAt || to.some((state) => !active.includes(state)))
  const rank = ({ now }: Way): number => (now?.dueAt ? 0 : now?.open ? 1 : now?.open === null ? 2 : 3)
  return ways.sort((a, b) => rank(a) - rank(b))
}

/** A command's watch is moved by sweeps and has no deadline, but its context says from when a sweep acts. */
function sweepsAhead({ machine, context }: ActorView, now: number): Explained['next'] {
  const { longAt, autoStopAt, command } = asObject(context)
  const mayStop = asObject(command).search === true && asObject(command).readOnly === true
  const ahead = [
    { dueAt: Number(longAt), text: 'it counts as long, and gets a card if it looks like a runaway' },
    { dueAt: mayStop ? Number(autoStopAt) : 0, text: 'if it slows other sessions, Bide may stop it' },
  ]
  return machine === 'commandWatch' ? ahead.filter(({ dueAt }) => dueAt > now) : []
}

interface Props extends Pick<Marks, 'active' | 'taken' | 'picked'> {
  chart: Chart
  actor: ActorView
  explained: Explained | undefined
  ways: Way[]
  /** A state of another region that the user is shown in place of this chart's. */
  covering: ChartState | undefined
  /** When it came to its state, if that is still stored. */
  since: number | undefined
  /** The time of the step that is shown, unless that is the present. */
  then: number | undefined
  now: number
  onPoint: (transition: Transition | null) => void
}

/** Why the actor is here, what happens next and when, and each way out with whether it is open. */
export function Explanation({
  chart,
  actor,
  explained,
  ways,
  covering,
  active,
  taken,
  picked,
  since,
  then,
  now,
  onPoint,
}: Props): VNode {
  const isHere = !picked || active.includes(picked)
  const described = picked ? [picked] : active.filter(({ children }) => children.length === 0)
  const next = [...(explained?.next ?? []), ...sweepsAhead(actor, then ?? now)]
  // A session's decisions are about its status, and so about its hold or its probe, but not about its other regions.
  const isStatus = /^(session\.status|hold|probe)$/.test(chart.root.id)
  const decision = isStatus && explained?.decision
  const parentOf = (state: ChartState): ChartState | undefined =>
    descendants(chart.root).find(({ children }) => children.includes(state))
  const isDecided = decision && decision.at >= (since ?? 0)
  const last = taken.at(-1)
  return (
    <div class="explanation" role="group" aria-label="Explanation" tabIndex={0}>
      <section>
        <h2>{isHere ? 'Why it is here' : 'It is not here now'}</h2>
        {isHere && covering && (
          <p>
            <strong>{covering.key}:</strong> {covering.description}
          </p>
        )}
        {described.map((state) => (
          <p key={state.id} class={isHere && covering ? 'faint' : undefined}>
            {!isStatus && <span class="about faint">{parentOf(state)?.description}</span>}
            <strong>{state.key}:</strong> {state.description}
          </p>
        ))}
        {isHere && isDecided && (
          <p>
            {decision.summary} <code class="rule">{decision.rule}</code>
          </p>
        )}
        {isHere && last && since !== undefined && (
          <p class="faint">
            Since {timeOfDay(since)}:{' '}
            {[last.event && eventInWords(last.event), last.condition].filter(Boolean).join(', and ') ||
              'nothing else applied'}
            .
          </p>
        )}
      </section>
      {isHere && explained && (
        <section>
          <h2>What happens next</h2>
          {next.length === 0 && (
            <p class="faint">Nothing is timed. It stays here until one of the open ways out is taken.</p>
          )}
          {next.map(({ dueAt, text }, at) => (
            <p key={text} class={at === 0 ? 'soonest' : 'faint'}>
              At {timeOfDay(dueAt)}
              {/^(if|unless) /.test(text) ? ', ' : ' '}
              {text}.{' '}
              {at === 0 && then === undefined && (
                <span class="faint">
                  In <Time at={dueAt} as="left" />
                </span>
              )}
            </p>
          ))}
        </section>
      )}
      <section>
        <h2>Ways out</h2>
        {ways.length === 0 && <p class="faint">There is none.</p>}
        <ul class="ways" onPointerLeave={() => onPoint(null)}>
          {ways.map((way) => (
            <WayOut
              key={`${way.transition.source} ${way.transition.event} ${way.transition.index}`}
              {...{ way, onPoint }}
            />
          ))}
        </ul>
      </section>
    </div>
  )
}

const SHUT = {
  outranked: 'Another way is taken first.',
  unarmed: 'No time is set for this.',
  refused: 'This would be refused now.',
}

function WayOut({ way: { transition, to, now }, onPoint }: Pick<Props, 'onPoint'> & { way: Way }): VNode {
  const { event, condition, description, index } = transition
  const state = !now
    ? undefined
    : now.dueAt
      ? `at ${timeOfDay(now.dueAt)}`
      : now.open
        ? 'open'
        : now.open === null
          ? 'depends'
          : 'shut'
  const tone = now?.dueAt ? 'is-held' : now?.open ? 'is-running' : ''
  const cause = event ? eventInWords(event) : condition ? `as soon as ${condition}` : 'at once'
  const proviso =
    now?.shut && now.shut !== 'guard'
      ? SHUT[now.shut]
      : event && condition && !now?.open
        ? `Only if ${condition}.`
        : !condition && index > 0 && !now?.open && 'If nothing else applies.'
  return (
    <li
      class={now?.open === false ? 'is-shut' : undefined}
      title={labelOf(transition)}
      onPointerEnter={() => onPoint(transition)}
    >
      <span>
        {capitalised(cause)}
        {description && `, and ${description}`}{' '}
        <span class="to" title={to[0]?.description}>
          → {to.map(({ key }) => key).join(', ')}
        </span>
      </span>
      {state && <span class={`chip ${tone}`}>{state}</span>}
      {proviso && <span class="faint">{proviso}</span>}
    </li>
  )
}

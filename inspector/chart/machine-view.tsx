import type { ActorView, Json, Step } from 'bide/client'
import type { VNode } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { asObject, innermost } from '../widgets/json-values.js'
import { ChartView } from './chart-view.js'
import { type Chart, readCharts } from './read-chart.js'

interface Props {
  definition: Json
  actor: ActorView
  /** Up to the one that is shown. */
  steps: readonly Step[]
}

/** Draws one parallel region at a time, so that each stays large enough to read. Give it a key for each machine. */
export function MachineView({ definition, actor, steps }: Props): VNode {
  const charts = useMemo(() => readCharts(definition), [])
  const [chart, setChart] = useState(charts[0])
  const hasRegions = asObject(definition).type === 'parallel'
  const valueOf = ({ root }: Chart): Json | undefined => (hasRegions ? asObject(actor.value)[root.key] : actor.value)
  return (
    <div class="machine">
      {hasRegions && (
        <div class="regions" role="group" aria-label="Parallel regions">
          {charts.map((region) => (
            <button key={region.root.id} aria-pressed={region === chart} onClick={() => setChart(region)}>
              {region.root.key} <span class="faint">{innermost(valueOf(region)).join(', ')}</span>
            </button>
          ))}
        </div>
      )}
      {chart && (
        <ChartView key={chart.root.id} chart={chart} value={valueOf(chart)} last={lastMove(steps, actor.id, chart)} />
      )}
    </div>
  )
}

/** Most events change only the context, so the mark stays on the last step that moved this actor in this chart. */
function lastMove(steps: readonly Step[], actor: string, chart: Chart): Step['transitions'] {
  const movesIn = (step?: Step): Step['transitions'] =>
    step?.transitions.filter((taken) => taken.actor === actor && taken.targets.some((id) => chart.states.has(id))) ?? []
  return movesIn(steps.findLast((step) => movesIn(step).length > 0))
}

import { labelOf, readCharts, type Chart, type ChartState } from '../inspector/chart/read-chart.js'
import type { Json } from '../src/actors/contract/engine.js'

const MAX_LABEL_LINES = 3

const INTRODUCTION = `# The statecharts

<!-- Generated. Change the machines in src/machines, then run \`npm run charts\`. -->

These charts are generated from the machines that Bide runs, and a test fails when they are stale. \`npm run charts\`
rewrites this page. The [inspector](console.md#the-inspector) draws the same definitions live.

An arrow carries its event and \`[guard]\`; one with only a guard is taken as soon as the guard holds. Arrows from
"any state" belong to the enclosing state. Each table lists every transition, in the order that they are tried, also
those that change only the context.`

/** The text of docs/charts.md, from what the supervisor's `charts()` gives. */
export function chartsPage(definitions: Record<string, Json>): string {
  const sections = Object.entries(definitions).flatMap(([name, definition]) =>
    readCharts(definition).map((chart, _, { length }) => {
      const title = length > 1 ? `${name}: the ${chart.root.key} region` : name
      return [`## ${title}`, chart.root.description, diagram(chart), table(chart)].filter(Boolean).join('\n\n')
    }),
  )
  return `${[INTRODUCTION, ...sections].join('\n\n')}\n`
}

/** A flowchart, because Mermaid's state diagrams cannot draw an arrow between the insides of two states. */
function diagram({ root, arrows }: Chart): string {
  const idOf = (id: string): string => `s_${id.replace('*', 'any').replace(/\W/g, '_')}`
  const lines = (state: ChartState): string[] => {
    const name = `"${state.isInitial ? '● ' : ''}${state.key}"`
    if (state.children.length > 0) {
      return [`subgraph ${idOf(state.id)}[${name}]`, ...state.children.flatMap(lines).map(indented), 'end']
    }
    const shapes = {
      choice: `{${name}}`,
      any: `([${name}])`,
      final: `[[${name}]]`,
      state: `(${name})`,
      parallel: `(${name})`,
    }
    return [idOf(state.id) + shapes[state.type]]
  }
  const links = arrows.map(({ from, to, transitions }) => {
    const labels = [...new Set(transitions.map(labelOf))]
    const more = labels.length - MAX_LABEL_LINES
    const shown = [...labels.slice(0, MAX_LABEL_LINES), ...(more > 0 ? [`and ${more} more`] : [])]
    return `${idOf(from)} -->|"${shown.join('<br>')}"| ${idOf(to)}`
  })
  return ['```mermaid', 'flowchart TD', ...[...root.children.flatMap(lines), ...links].map(indented), '```'].join('\n')
}

function table({ root, states }: Chart): string {
  const code = (text: string): string => (text ? `\`${text}\`` : '')
  const rows = [...states.values()]
    .filter(({ type }) => type !== 'any')
    .flatMap((state) =>
      state.transitions.map(({ event, guard, targets, actions }) => [
        state === root ? 'any state' : state.key,
        code(event),
        code(guard),
        targets.map((id) => states.get(id)?.key).join(', '),
        actions.map(code).join(', '),
      ]),
    )
  const head = [['in', 'event', 'guard', 'to', 'actions'], Array<string>(5).fill('---')]
  const lines = [...head, ...rows].map((cells) => `| ${cells.join(' | ')} |`)
  return ['<details><summary>Every transition</summary>', '', ...lines, '', '</details>'].join('\n')
}

function indented(line: string): string {
  return `  ${line}`
}

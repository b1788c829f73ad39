import type { Bide, Json, Step } from 'bide/client'
import { fieldsOf } from '../settings/fields-of.js'
import { rowsNeeded, scenarioOf, type Scenario } from './scenario-of.js'

/** Gathers what a session's history lacks, and gives the text of a file that `bide simulate` replays. */
export async function scenarioFile(bide: Bide, session: string, steps: readonly Step[]): Promise<string> {
  const [{ name }, { values, schema }] = await Promise.all([bide.get({ session }), bide.settings({ session })])
  const current: Record<string, Json> = values
  // The file is made to be passed on, so it holds no address or command, and its replay asks no model.
  const changed = fieldsOf(schema)
    .filter((field) => ['flag', 'number', 'choices'].includes(field.kind) && field.name !== 'secondOpinionEnabled')
    .filter((field) => String(current[field.name]) !== String(field.usual))
  const settings = Object.fromEntries(changed.map((field) => [field.name, current[field.name] ?? null]))
  const texts = new Map<number, string>()
  for (const seq of rowsNeeded(steps)) {
    const [row] = (await bide.transcript({ session, after: seq - 1, limit: 1 })).rows
    if (row && 'text' in row) texts.set(seq, row.text)
  }
  return yamlOf(scenarioOf({ name, settings, steps, texts }))
}

async function yamlOf({ name, settings, reportsTo, steps, gaps }: Scenario): Promise<string> {
  const { Document } = await import('yaml')
  const file = new Document()
  const moves = steps.map(({ move, state }) =>
    Object.assign(file.createNode(move, { flow: true }), { comment: ` ${state}` }),
  )
  file.contents = file.createNode([{ name, settings, ...(reportsTo && { reportsTo }), steps: moves }])
  const lines = ['Replay with `bide simulate FILE`. Each comment is the state that followed in the real session.']
  file.commentBefore = [...lines, ...gaps.map((gap) => `Not replayed: ${gap}.`)].map((line) => ` ${line}`).join('\n')
  return file.toString({
    lineWidth: 0,
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
    doubleQuotedAsJSON: true,
  })
}

import { type ActionFunction, type AnyActorRef, enqueueActions, stateIn } from 'xstate'
import { cutEnd } from '../../detect/cut-text.js'
import type { Decision, Row, RowBody } from '../../detect/transcript-row.js'
import type { Answer, Request } from '../engine-event.js'
import type { Probe, SessionContext, SessionSettings } from './context.js'
import type { ChartEvent, InnerEvent, Judged } from './events.js'
import { MAX_TOOL_OUTPUT_CHARS } from './limits.js'
import type { Hold, Notification } from './model.js'
import type { Mode, Session } from './modes.js'
import type { TaskEffect } from './task-model.js'

export type EngineEffect =
  | { type: 'engine.start' }
  | { type: 'engine.send'; id: string; text: string; attempt: number }
  | { type: 'engine.answer'; request: Request; answer: Answer }
  | { type: 'engine.withdraw'; id: string }
  | { type: 'engine.interrupt' }
  /** After `forGood`, nothing of this process carries over to the next. */
  | { type: 'engine.close'; forGood?: true }
  | { type: 'engine.stop' }

/** What is done after the commit, from the outbox. */
export type Effect =
  | EngineEffect
  | TaskEffect
  | { type: 'notify'; notification: Notification }
  | { type: 'report'; id: string; to: string; text: string; replySeq: number | null }
  | { type: 'countdown.run'; callId: string; command: string }

/** What one step adds to its commit. */
export interface Output {
  rows: Row[]
  effects: Effect[]
  audit: (Decision & { replyStart: string })[]
  /** Set when any region refused the event. Then nothing of the step is committed. */
  refusal: { code: 'refused' | 'unsupported' | 'limit_reached' | 'not_found'; message: string } | null
}

/** What the chart knows for the length of one step. None of it is stored. */
export interface StepScope {
  now: number
  settings: SessionSettings
  out: Output
}

export type ChartContext = SessionContext & StepScope

/**
 * What an action works on: a copy of the context, which it changes in place. It changes no mode itself. `is` tells the
 * states as they were before its transition, and `raise` names an event for the chart to take next.
 */
export interface Draft extends Session, StepScope {
  raise(event: InnerEvent): void
}

export type Edit = ActionFunction<ChartContext, ChartEvent, ChartEvent, undefined, never, never, never, never, never>

/** The chart that an action runs in. */
interface ChartAccess {
  event: ChartEvent
  self: AnyActorRef
  is(mode: Mode): boolean
  raise(event: InnerEvent): void
}

/** Actions run one at a time, and this is the chart of the one under way. */
let chart: ChartAccess

const contextOf = <Context>(child: string): Context | null =>
  chart.self.getSnapshot().children[child]?.getSnapshot().context ?? null

/** The part of a draft that is no data. It lies on the prototype, so it is in no copy of the context. */
class ChartSide {
  is(mode: Mode): boolean {
    return chart.is(mode)
  }

  raise(event: InnerEvent): void {
    chart.raise(event)
  }

  get hold(): Hold | null {
    if (!chart.is('held') && !chart.is('extended')) return null
    // A hold that this very step began is in no snapshot yet.
    return chart.event.type === 'verdict.hold' ? chart.event.hold : contextOf<Hold>('hold')
  }

  get probe(): Probe | null {
    return chart.is('probing') ? contextOf<Probe>('probe') : null
  }
}

/** Makes a context the draft of one action. */
export function lend(context: ChartContext, access: ChartAccess): Draft {
  chart = access
  return context instanceof ChartSide ? context : Object.setPrototypeOf(context, ChartSide.prototype)
}

/** Copies plain data. Texts are shared, so it costs the same however long they are. */
export function copy<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(copy) as Value
  const copied = {} as Value
  for (const key in value) copied[key] = copy(value[key])
  return copied
}

type Change = (session: Draft, event: ChartEvent) => void

const changes = new Map<unknown, Change>()

/** The function behind an `edit`. */
export const changeOf = (action: unknown): Change | undefined => changes.get(action)

/** An action that is written as a change to a draft, which keeps the chart pure and the rules readable. */
export function edit(change: Change): Edit {
  const action = enqueueActions<ChartContext, ChartEvent, undefined, ChartEvent>(
    ({ context, event, self, check, enqueue }) => {
      const { settings, out, ...data } = context
      const lists = { rows: [...out.rows], effects: [...out.effects], audit: [...out.audit], refusal: out.refusal }
      const is = (mode: Mode): boolean => check(stateIn(`#${mode}`))
      const session = lend({ ...copy(data), settings, out: lists }, { event, self, is, raise: enqueue.raise })
      change(session, event)
      enqueue.assign(() => session)
    },
  )
  changes.set(action, change)
  return action as Edit
}

/** An `edit` for one type of event. */
export function editOn<Type extends ChartEvent['type']>(
  type: Type,
  change: (session: Draft, event: ChartEvent & { type: Type }) => void,
): Edit {
  return edit((session, event) => {
    if (event.type !== type) throw new Error(`An action for ${type} was given ${event.type}.`)
    change(session, event as ChartEvent & { type: Type })
  })
}

/** The data that a state is entered with. */
export function present<Value>(value: Value | null | undefined): Value {
  if (value === null || value === undefined) throw new Error('A state was entered without its data.')
  return value
}

/** A window of Bide's own, in real time. */
export function scaled({ settings }: Pick<StepScope, 'settings'>, ms: number): number {
  return Math.round(ms / settings.timeScale)
}

/** An id that this session has not used before. */
export function nextId(session: Draft): string {
  session.serial += 1
  return `${session.id}-${session.serial}`
}

export function refuse(
  session: Draft,
  message: string,
  code: NonNullable<Output['refusal']>['code'] = 'refused',
): void {
  session.out.refusal ??= { code, message }
}

const AUDITED = new Set<Decision['outcome']>(['hold', 'probe', 'surface'])
const REPLY_START_CHARS = 500

/** Adds a row to the transcript, or writes the row `seq` again. Returns its `seq`. */
export function writeRow(session: Draft, body: RowBody, seq: number = (session.rows += 1)): number {
  session.out.rows.push({ seq, at: session.now, turn: session.turns, ...body })
  return seq
}

export function writeNotice(session: Draft, topic: string, text: string): void {
  writeRow(session, { kind: 'notice', topic, text: cutEnd(text, MAX_TOOL_OUTPUT_CHARS) })
}

/** Records a decision with its rule: in the transcript, in the audit, and as the answer to "why?". */
export function recordDecision(session: Draft, decided: Decision, judged?: Judged): void {
  const decision = { ...decided, ...(judged && readingOf(judged)) }
  session.decision = { ...decision, at: session.now }
  writeRow(session, { kind: 'decision', ...decision })
  if (!AUDITED.has(decision.outcome)) return
  session.out.audit.push({ ...decision, replyStart: cutEnd(judged?.ended.text ?? '', REPLY_START_CHARS) })
}

function readingOf({ reading, ended }: Judged): Partial<Decision> {
  const { kind, patternId, category, matched, evidence } = reading
  return {
    reading: kind,
    ...(patternId && { patternId }),
    ...(category && { category }),
    ...(matched && { matched }),
    ...(evidence && { evidence }),
    ...(ended.replySeq !== null && { replySeq: ended.replySeq }),
  }
}

import { classifyReply, classifyTurn } from './classify-turn.js'
import { readReply } from './read-reply.js'
import type { TurnReading } from './turn-reading.js'

/** What the agent said to a probe. The first three are hidden; the last two are real answers. */
export type ProbeAnswer =
  | { kind: 'keep_alive'; reading: TurnReading }
  | { kind: 'card'; line: string }
  | { kind: 'ignore' }
  | { kind: 'question'; reading: TurnReading }
  | { kind: 'other' }

/** A longer line would not be read on a card, so it is a real answer. */
const MAX_CARD_LINE_CHARS = 500
/** Room for the keep-alive and a sentence about the wait. More than that is a real answer. */
const MAX_KEEP_ALIVE_CHARS = 320

/** The probe numbers its three answers. */
const NUMBER_OF_THE_CHOICE = /^[1-3][.)]\s+/
const IGNORE = /^[\s*_`"'“‘]*(?:ignore|not\s+waiting)[\s*_`"'”’.!]*$/i
/** An agent may copy an answer with the marks in which the probe offered it. */
const QUOTED = /^[`"“]([^`"“”]+)[`"”]$/
const CARD = /^([*_`"“]{0,3})card[*_`]{0,3}\s*[:：]([^\n]+)$/i

/** Reads the answer to a probe. An answer that says more than one of the three short forms is never hidden. */
export function readProbeAnswer(text: string): ProbeAnswer {
  const reply = readReply(text)
  const prose = reply.prose.replace(NUMBER_OF_THE_CHOICE, '')
  if (IGNORE.test(prose)) return { kind: 'ignore' }
  const line = readCardLine(prose)
  const inner = line ?? QUOTED.exec(prose)?.[1]
  const reading = inner === undefined ? classifyReply(reply) : classifyTurn(inner)
  // The reply before it was in doubt, so a question here is never a mere offer.
  const { offer, ...question } = reading
  if (reading.kind === 'question') return { kind: 'question', reading: question }
  if (line) return { kind: 'card', line }
  const isOnlyKeepAlive = reading.kind === 'keep_alive' && prose.length <= MAX_KEEP_ALIVE_CHARS
  return isOnlyKeepAlive ? { kind: 'keep_alive', reading } : { kind: 'other' }
}

function readCardLine(prose: string): string | undefined {
  if (prose.length > MAX_CARD_LINE_CHARS) return undefined
  const [, wrapper, rest] = CARD.exec(prose) ?? []
  if (rest === undefined) return undefined
  if (!wrapper) return rest.trim()
  // The wrapper closes either after "card:" or at the end of the line.
  return (rest.startsWith(wrapper) ? rest.slice(wrapper.length) : rest.replace(/[*_`"”]{1,3}$/, '')).trim()
}

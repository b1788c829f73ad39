import type { MessageKind, Row } from '../../actors/contract/views.js'

const LABELS: Record<MessageKind, string> = {
  user: 'You',
  agent: 'Another agent',
  probe: 'Probe',
  card_request: 'Card request',
  check_in: 'Check-in',
  auto_check_in: 'Automatic check-in',
  wake: 'Scheduled wake',
  job_ended: 'Job ended',
  continue: 'Continue',
  gate: 'Gate',
  notice: 'Notice',
}

/** Tells the agent who is writing. For a person the label does that. One that also releases the agent is kept. */
const PREAMBLE = /^\[[^\]\n]*(?:Bide, your supervisor[^\]\n]*|The user did not write it\.)\]\s*/

/** A message to the agent, with who or what it comes from: "Automatic check-in 2 of 3: …". */
export function describeMessage({ from, sender, nudge, text }: Extract<Row, { kind: 'message' }>): string {
  const words = from === 'user' ? text : text.replace(PREAMBLE, '')
  return `${sender ?? LABELS[from]}${nudge ? ` ${nudge} of 3` : ''}: ${words}`
}

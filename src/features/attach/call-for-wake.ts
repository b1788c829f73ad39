import { messageOf } from '../../actors/contract/bide-error.js'
import type { Committed, Core } from '../../actors/extension.js'

const WAKE_IT = 'Its background job has ended, and it does not wake itself. Tell it to go on in its terminal.'

/** Bide cannot wake an attached agent, so the user hears when one that cannot wake itself has nothing left to wait for. */
export function callForWake(core: Core, { events, context }: Committed): void {
  const { id, control, capabilities, hold, jobs, cards } = context
  if (control !== 'attached' || capabilities.wakesItself) return
  const saw = (type: string): boolean => events.some((event) => event.type === type)
  const stands = cards.find(({ text }) => text === WAKE_IT)
  if (stands && saw('user.typed')) {
    core.dispatch(id, { type: 'card.cleared', id: stands.id }).catch((error) => core.problem(messageOf(error)))
  } else if (hold && saw('job.ended') && jobs.every(({ service }) => service)) {
    void core.report(id, [{ type: 'notice', text: WAKE_IT, card: true }])
  }
}

import type { Committed, Core } from '../../actors/extension.js'
import { type EndedCall, type Loop, LOOP_ROUNDS, LoopFinder } from '../../detect/find-loop.js'
import { quoteName } from '../../detect/quote.js'
import { fingerprint } from '../../io/digest.js'
import type { Session } from '../../machines/session/modes.js'

const MAX_OPEN_CALLS = 100

interface Turn {
  number: number
  open: Map<string, Pick<EndedCall, 'name' | 'input' | 'isShell'> & { subAgent: boolean }>
  /** The calls of sub-agents come between the agent's own, and would hide its loop. */
  finders: { own: LoopFinder; subAgents: LoopFinder }
}

async function raise(core: Core, session: Session, { calls, isPolling }: Loop): Promise<void> {
  const round = calls.map(({ name, input }) => `${name} ${quoteName(input)}`)
  const what = `the same ${calls.length === 1 ? 'call' : `${calls.length} calls`} ${LOOP_ROUNDS} times over with the same results: ${round.join(', ')}.`
  const advice = isPolling
    ? "Do not poll: make one call of Bide's `wait` tool with `until`, which watches checks, a command, a URL or a file at no cost."
    : "Try another way, or tell the user what is in the way. To wait for a change, use Bide's `wait` tool with `until`."
  // Its id makes a second telling of this loop, as after a restart, no message.
  const id = `loop-${fingerprint(session.turns, round.toSorted())}`
  const { events } = await core.dispatch(session.id, {
    type: 'agent.tell',
    id,
    text: `You have made ${what} ${advice}`,
    when: 'now',
  })
  if (events.length === 0) return
  const told = session.capabilities.inputDuringTurn ? 'It has been told.' : 'It is told when its turn ends.'
  const text = `The agent has made ${what} ${told} Bide has stopped nothing.`
  await core.dispatch(session.id, { type: 'card.raised', card: { id: 'loop', kind: 'loop', text } })
}

/** Gives the listener for commits that raises a `loop` card, and tells the agent, when a turn goes round in circles. */
export function noticeLoops(core: Core): (committed: Committed) => void {
  const turns = new Map<string, Turn>()
  // A session that cannot take the card has been stopped, or its store has failed and says so.
  const attempt = (work: Promise<unknown>): void => void core.track(work.catch(() => {}))

  return ({ events, context: session }) => {
    const isHeard = events.some(({ type }) => type === 'user.send' || type === 'user.typed' || type === 'user.stop')
    if (isHeard && session.cards.some(({ id }) => id === 'loop'))
      attempt(core.dispatch(session.id, { type: 'card.cleared', id: 'loop' }))
    if (isHeard || !session.turn || turns.get(session.id)?.number !== session.turn.number) turns.delete(session.id)
    // An attached session's hooks carry no results, so a repeated call there may well be progress.
    if (!session.turn || session.is('attached')) return
    for (const event of events) {
      if (event.type !== 'tool.started' && event.type !== 'tool.ended') continue
      const turn: Turn = turns.get(session.id) ?? {
        number: session.turn.number,
        open: new Map(),
        finders: { own: new LoopFinder(), subAgents: new LoopFinder() },
      }
      turns.set(session.id, turn)
      if (event.type === 'tool.started') {
        const { id, name, summary, command, subAgent = false } = event
        if (turn.open.size >= MAX_OPEN_CALLS) turn.open.clear()
        turn.open.set(id, { name, input: command ?? summary, isShell: command !== undefined, subAgent })
        continue
      }
      const call = turn.open.get(event.id)
      turn.open.delete(event.id)
      const ended = call && { ...call, failed: event.failed === true, output: event.output }
      const loop = ended && turn.finders[ended.subAgent ? 'subAgents' : 'own'].note(ended)
      if (loop) attempt(raise(core, session, loop))
    }
  }
}

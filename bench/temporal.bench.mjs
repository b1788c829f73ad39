// Turn ends a second over 1,000 held sessions, beside 1,000 workflows of Temporal, if that is installed.
import { startTemporal } from './peer/start-temporal.mjs'
import { endTurns, perSecond, ROUNDS, SESSIONS } from './support/end-turns.mjs'
import { interleave, printMachine, printRatio } from './support/figures.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'

/** A round of Temporal's goes to the next so many of its workflows. */
const SIGNALS = 200

const temporal = await startTemporal(SESSIONS)
if (!temporal) process.exit()
try {
  const rig = await openRig()
  const agents = await rig.hold(SESSIONS)
  const sides = {
    ours: () => endTurns(rig, agents, 'held', REPLIES.held),
    beside: () => perSecond(SIGNALS, () => temporal.signal(SIGNALS, REPLIES.held)),
  }
  printMachine()
  await interleave(1, sides)
  const rounds = await interleave(ROUNDS, sides)
  printRatio(`turn ends that are held, beside ${temporal.name}`, { ...rounds, unit: 'a second', atLeast: 25 })
  await rig.supervisor.close()
} finally {
  await temporal.close()
}

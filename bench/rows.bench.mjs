// A turn's end in a session of 100,000 transcript rows, beside one of 100 in a store of its own.
import { interleave, median, printMachine, printRatio } from './support/figures.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'

const ROUNDS = 9
/** Each turn adds two rows, so the short session is a new one in every round. */
const TURNS = 25
const AT_ONCE = 100

async function sessionOf(rig, rows) {
  const [agent] = await rig.hold(1)
  const steps = Array.from({ length: AT_ONCE }, (_, step) => ({ type: 'text', text: `Step ${step} is done.` }))
  for (let written = 0; written < rows; written += AT_ONCE) await agent.emit(...steps)
  await agent.reply(REPLIES.held)
  const { rowCount } = await rig.supervisor.get({ session: agent.sessionId })
  if (rowCount < rows) throw new Error(`Expected ${rows} rows, got ${rowCount}`)
  return agent
}

const timeTurn = (agent) => async () => {
  const start = performance.now()
  await agent.reply(REPLIES.held)
  return performance.now() - start
}

const [longRig, shortRig] = [await openRig(), await openRig()]
const long = await sessionOf(longRig, 100_000)
printMachine()
const [ours, beside] = [[], []]
while (ours.length < ROUNDS) {
  const turns = await interleave(TURNS, { long: timeTurn(long), short: timeTurn(await sessionOf(shortRig, 100)) })
  ours.push(median(turns.long))
  beside.push(median(turns.short))
}
await Promise.all([longRig.expect('held', 1), shortRig.expect('held', ROUNDS)])
printRatio("a turn's end after 100,000 rows, beside 100", { ours, beside, unit: 'ms', atMost: 1.5 })
await Promise.all([longRig.supervisor.close(), shortRig.supervisor.close()])

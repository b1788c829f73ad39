// Turn ends a second over 1,000 sessions, beside bare commits of the same writes, and beside Temporal if it is there.
import { startTemporal } from './peer/start-temporal.mjs'
import { bareStore } from './support/bare-store.mjs'
import { interleave, printMachine, printRatio } from './support/figures.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'

const SESSIONS = 1000
const ROUNDS = 5
const TURNS = 5
/** A round of Temporal's goes to the next so many of its 1,000 workflows, and takes about as long as one of Bide's. */
const SIGNALS = 200

async function perSecond(count, work) {
  const start = performance.now()
  await work()
  return (count * 1000) / (performance.now() - start)
}

const commits = []
const rig = await openRig({ onCommit: (writes) => commits.push(writes) })
const agents = await rig.hold(SESSIONS)
const store = bareStore()
await Promise.all(commits.splice(0).map(store.commit))

/** Each session ends its next turn as soon as its last is committed. The bare commits go the same way. */
async function bideAndBare(status) {
  const bide = await perSecond(SESSIONS * TURNS, async () => {
    const takeTurns = async (agent) => {
      for (let turn = 0; turn < TURNS; turn++) await agent.reply(REPLIES[status])
    }
    await Promise.all(agents.map(takeTurns))
    await rig.supervisor.settled()
  })
  await rig.expect(status, SESSIONS)
  const left = commits.splice(0).values()
  const commitAll = async () => {
    for (const writes of left) await store.commit(writes)
  }
  return { bide, bare: await perSecond(SESSIONS * TURNS, () => Promise.all(agents.map(commitAll))) }
}

function printBesideBare(status, rounds) {
  const [ours, beside] = ['bide', 'bare'].map((side) => rounds.map((one) => one[side]))
  printRatio(`turn ends that are ${status}, beside bare commits`, { ours, beside, unit: 'a second', atLeast: 0.25 })
}

printMachine()
const temporal = await startTemporal(SESSIONS)
try {
  const sides = {
    held: () => bideAndBare('held'),
    ...(temporal && { temporal: () => perSecond(SIGNALS, () => temporal.signal(SIGNALS, REPLIES.held)) }),
  }
  await interleave(1, sides)
  const { held, temporal: beside } = await interleave(ROUNDS, sides)
  printBesideBare('held', held)
  const ours = held.map(({ bide }) => bide)
  if (temporal) printRatio(`the same, beside ${temporal.name}`, { ours, beside, unit: 'a second', atLeast: 10 })
} finally {
  await temporal?.close()
}
const { surfaced } = await interleave(1 + ROUNDS, { surfaced: () => bideAndBare('surfaced') })
printBesideBare('surfaced', surfaced.slice(1))
await Promise.all([rig.supervisor.close(), store.close()])

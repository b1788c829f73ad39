// Turn ends a second over 1,000 sessions, beside the last release, and beside bare commits of the same writes.
import { startRelease } from './peer/start-release.mjs'
import { bareStore } from './support/bare-store.mjs'
import { endTurns, perSecond, ROUNDS, SESSIONS, TURNS } from './support/end-turns.mjs'
import { interleave, printMachine, printRatio } from './support/figures.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'

const commits = []
const release = await startRelease()
const rig = await openRig({ onCommit: (writes) => commits.push(writes) })
const agents = await rig.hold(SESSIONS)
const store = bareStore()
await Promise.all(commits.splice(0).map(store.commit))

async function bideAndBare(status) {
  const bide = await endTurns(rig, agents, status, REPLIES[status])
  const left = commits.splice(0).values()
  const commitAll = async () => {
    for (const writes of left) await store.commit(writes)
  }
  return { bide, bare: await perSecond(SESSIONS * TURNS, () => Promise.all(agents.map(commitAll))) }
}

printMachine()
for (const status of ['held', 'surfaced']) {
  const sides = {
    own: () => bideAndBare(status),
    ...(release && { released: () => release.endTurns(status, REPLIES[status]) }),
  }
  await interleave(1, sides)
  const { own, released } = await interleave(ROUNDS, sides)
  const [ours, bare] = ['bide', 'bare'].map((side) => own.map((one) => one[side]))
  const [work, unit] = [`turn ends that are ${status}`, 'a second']
  if (release) printRatio(`${work}, beside ${release.name}`, { ours, beside: released, unit, atLeast: 2.5 })
  printRatio(`${work}, beside bare commits`, { ours, beside: bare, unit, atLeast: 0.25 })
}
release?.close()
await Promise.all([rig.supervisor.close(), store.close()])

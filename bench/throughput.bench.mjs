// Turn ends a second over 1,000 sessions, beside the last release, and beside bare commits of the same writes.
import { startRelease } from './peer/start-release.mjs'
import { bareStore } from './support/bare-store.mjs'
import { endTurns, perSecond, ROUNDS, SESSIONS, TURNS } from './support/end-turns.mjs'
import { interleave, printMachine, printRatio } from './support/figures.mjs'
import { leastTurns } from './support/least-turn.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'

const commits = []
const release = await startRelease()
const rig = await openRig({ onCommit: (writes) => commits.push(writes) })
const agents = await rig.hold(SESSIONS)
const store = bareStore()
await Promise.all(commits.splice(0).map(store.commit))

/** Commits a second, with as many under way as there are sessions. */
function commitAll(makers) {
  const left = makers.values()
  const commitEach = async () => {
    for (const make of left) await store.commit(make())
  }
  return perSecond(SESSIONS * TURNS, () => Promise.all(agents.map(commitEach)))
}

async function timeOwn(status, leastTurn) {
  const bide = await endTurns(rig, agents, status, REPLIES[status])
  const made = commits.splice(0)
  const bare = await commitAll(made.map((writes) => () => writes))
  return { bide, bare, least: await commitAll(made.map(leastTurn)) }
}

printMachine()
for (const status of ['held', 'surfaced']) {
  const leastTurn = leastTurns(REPLIES[status])
  const sides = {
    own: () => timeOwn(status, leastTurn),
    ...(release && { released: () => release.endTurns(status, REPLIES[status]) }),
  }
  await interleave(1, sides)
  const { own, released } = await interleave(ROUNDS, sides)
  const [ours, bare, least] = ['bide', 'bare', 'least'].map((side) => own.map((one) => one[side]))
  const [work, unit] = [`turn ends that are ${status}`, 'a second']
  if (release) printRatio(`${work}, beside ${release.name}`, { ours, beside: released, unit, atLeast: 2.5 })
  if (release)
    printRatio('the floor: only the chart, JSON and the commit, beside the same', {
      ours: least,
      beside: released,
      unit,
    })
  printRatio(`${work}, beside bare commits`, { ours, beside: bare, unit, atLeast: 0.25 })
}
release?.close()
await Promise.all([rig.supervisor.close(), store.close()])

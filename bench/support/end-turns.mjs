export const SESSIONS = 1000
export const ROUNDS = 5
export const TURNS = 2

export async function perSecond(count, work) {
  const start = performance.now()
  await work()
  return (count * 1000) / (performance.now() - start)
}

/** Turn ends a second. Each session ends its next turn as soon as its last is committed. */
export async function endTurns(rig, agents, status, reply) {
  const takeTurns = async (agent) => {
    for (let turn = 0; turn < TURNS; turn++) await agent.reply(reply)
  }
  const rate = await perSecond(SESSIONS * TURNS, async () => {
    await Promise.all(agents.map(takeTurns))
    await rig.supervisor.settled()
  })
  await rig.expect(status, SESSIONS)
  return rate
}

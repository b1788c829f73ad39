// A user's program. The installs' test compiles it strictly against the installed package, and runs it.
import { BideError, createSupervisor, machines, type Bide, type Engine, type SessionView } from 'bide'
import { connect, type Client } from 'bide/client'
import { classifyTurn, judgeCommand, type TurnKind } from 'bide/detect'
import { ManualClock, scriptedEngine, simulate } from 'bide/testing'

const scripted = scriptedEngine()
const engines: Engine[] = [scripted]
const bide = await createSupervisor({ dataDir: 'data', clock: new ManualClock(), engines, notifier: { notify() {} } })
const { id }: SessionView = await bide.create({ prompt: 'Build it.' })
await bide.settled()
await scripted.agent(id).reply('Which branch?')

const inboxOf = async (either: Bide | Client) => (await either.get({ session: id })).inbox?.reason
const kind: TurnKind = classifyTurn('Which branch?').kind
console.log(
  JSON.stringify({
    inbox: await inboxOf(bide),
    kind,
    runaway: judgeCommand('find / -name core').runaway,
    charted: 'session' in machines,
    simulated: (await simulate({ steps: [{ send: 'Build it.' }] }))[0]?.status,
    // @ts-expect-error A session is named by a string, so the arguments have not decayed to `any`.
    refused: await bide.get({ session: 1 }).catch((error: unknown) => error instanceof BideError && error.code),
    connect: typeof connect,
  }),
)
await bide.close()

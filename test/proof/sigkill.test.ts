import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { watchPromises } from '../../src/testing/index.js'
import { BideError, type Client, type Row, type SessionView } from '../../src/ui-bridge/client/index.js'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { cheapBide, KEEP_ALIVE, processesWith } from '../support/cheap-bide.js'
import { startDaemon } from '../support/start-daemon.js'
import { Dice } from '../../src/testing/exploration/dice.js'

const KILLS = Number(process.env.PROOF_KILLS ?? 4)
const SEED = Number(process.env.PROOF_SEED ?? 1)
const WORKERS = ['eager', 'careful']
const LONGEST_LIFE_MS = 500
/** The checker reads the steps that it missed from a history that keeps only the latest. */
const KILLS_BETWEEN_CHECKS = 21
const PATIENCE = { timeout: 60_000, interval: 25 }

/** Sessions that nobody touches, with the script that leaves each as it must stay. */
const BYSTANDERS = {
  held: `say ${KEEP_ALIVE} ETA 200 minutes.`,
  curious: 'say Which one do you want?',
  blocked: 'ask true',
}

/** An action may be cut off by the kill, or come after an earlier try of it has had its effect. */
async function despiteKills<Result>(act: () => Promise<Result>): Promise<Result | undefined> {
  for (;;) {
    try {
      return await act()
    } catch (error) {
      if (error instanceof BideError && error.code === 'not_found') return undefined
      if (!(error instanceof BideError && error.code === 'unreachable')) throw error
    }
  }
}

async function readRows(client: Client, session: string): Promise<Row[]> {
  const all: Row[] = []
  for (;;) {
    const { rows } = await client.transcript({ session, after: all.length, limit: 500 })
    if (rows.length === 0) return all
    all.push(...rows)
  }
}

/** Keeps a worker supplied with messages, and approves what it asks for. Gives the ids that were acknowledged. */
async function keepBusy(client: Client, session: string, isOver: () => boolean): Promise<string[]> {
  const acknowledged: string[] = []
  for (;;) {
    const { mailbox, requests, inbox } = (await despiteKills(() => client.get({ session })))!
    if (inbox?.reason === 'error') throw new Error(`${session} failed: ${inbox.text}`)
    if (isOver() && mailbox.length === 0 && inbox?.reason === 'finished') return acknowledged
    // A message that met an open request would deny it, so the worker that asks gets one at a time.
    const isBusy = session === 'careful' ? inbox?.reason !== 'finished' : mailbox.length >= 2
    if (requests[0]) await despiteKills(() => client.approve({ session, request: requests[0]!.id }))
    else if (isBusy || isOver()) await delay(25)
    else {
      const clientId = `${session}-${acknowledged.length}`
      const text = `${session === 'careful' ? 'ask' : 'run'} echo ${clientId} >> done.txt\nsay Done with ${clientId}.`
      await despiteKills(() => client.send({ session, text, clientId }))
      acknowledged.push(clientId)
    }
  }
}

test(
  `a daemon that is killed ${KILLS} times loses nothing, repeats nothing and leaves no process`,
  async () => {
    const bide = cheapBide({ BIDE_PARK_IDLE_ENGINE_MINUTES: '1440', BIDE_WAITING_PERIOD_MINUTES: '240' })
    const dice = new Dice(SEED)
    const done = join(bide.cwd, 'done.txt')
    writeFileSync(done, '')
    const ranBy = (session: string): string[] =>
      readFileSync(done, 'utf8').match(new RegExp(`^${session}-.*`, 'gm')) ?? []
    const inFlight: string[] = []
    let daemon = await startDaemon(bide)
    const [client, onlooker] = [await daemon.connect(), await daemon.connect()]
    const promises = watchPromises(onlooker)
    const create = (name: string, prompt: string): Promise<SessionView | undefined> => {
      const agent = { engine: 'acp', command: baselineAcpCommand('--load'), cwd: bide.cwd, env: bide.env }
      return despiteKills(() => client.create({ ...agent, name, prompt, clientId: name }))
    }
    const bystanders = (): Promise<SessionView[]> =>
      Promise.all(Object.keys(BYSTANDERS).map((session) => client.get({ session })))

    for (const [name, script] of Object.entries(BYSTANDERS)) await create(name, script)
    for (const name of WORKERS) await create(name, 'say Ready.')
    await expect
      .poll(async () => (await bystanders()).map(({ state }) => state), PATIENCE)
      .toEqual(['held', 'surfaced.idle', 'surfaced.blocked'])
    const before = await bystanders()

    let isOver = false
    // Sessions that come and go put kills in the middle of an engine's start and end too.
    const comeAndGo = async (): Promise<void> => {
      for (let count = 0; !isOver; count += 1) {
        const session = `brief-${count}`
        await create(session, 'job sleep 3000\nsilent')
        await delay(dice.between(0, 4 * LONGEST_LIFE_MS))
        await despiteKills(() => client.stop({ session }))
      }
    }
    const killAgainAndAgain = async (): Promise<void> => {
      for (let kills = 0; kills < KILLS && !isOver; kills += 1) {
        if (kills % KILLS_BETWEEN_CHECKS === KILLS_BETWEEN_CHECKS - 1) expect(await promises.check()).toEqual([])
        // Every fourth daemon is killed while it is still picking up its agents, before any client is back.
        if (kills % 4 !== 3) await despiteKills(() => client.status())
        await delay(kills % 4 === 3 ? 0 : dice.between(0, LONGEST_LIFE_MS))
        daemon.child.kill('SIGKILL')
        await daemon.done
        for (const session of WORKERS) {
          const next = new Set(ranBy(session)).size
          inFlight.push(`${session}-${next - 1}`, `${session}-${next}`)
        }
        daemon = await startDaemon(bide)
      }
    }
    const killing = killAgainAndAgain().finally(() => (isOver = true))
    const [acknowledged] = await Promise.all([
      Promise.all(WORKERS.map((name) => keepBusy(client, name, () => isOver))),
      comeAndGo(),
      killing,
    ]).finally(() => {
      isOver = true
      return killing
    })

    for (const [index, session] of WORKERS.entries()) {
      const rows = await readRows(client, session)
      const read = rows.flatMap((row) => (row.kind === 'message' ? (/echo (\S+)/.exec(row.text)?.[1] ?? []) : []))
      const said = rows.map((row) => (row.kind === 'reply' || row.kind === 'text' ? row.text : '')).join('')
      const ids = acknowledged[index]!
      expect(ids.length).toBeGreaterThan(0)
      expect(read).toEqual(ids)
      expect(ids.filter((id) => !said.includes(`Done with ${id}.`))).toEqual([])
      const ran = ranBy(session)
      expect([...new Set(ran)]).toEqual(ids)
      // P4 allows one more run of a message that was on its way to the agent at a kill, and nothing else.
      const count = (list: string[], id: string): number => list.filter((one) => one === id).length
      expect(ids.filter((id) => count(ran, id) > 1 + count(inFlight, id))).toEqual([])
      if (process.env.PROOF_KILLS)
        console.log(`${session}: ${ids.length} messages, ${ran.length - ids.length} run twice`)
    }
    expect(await bystanders()).toEqual(before)
    expect(await promises.check()).toEqual([])
    expect((await client.status()).problems).toEqual([])

    const agents = (): string[] => bide.processes().filter((line) => /baseline-acp-agent|sleep 3000/.test(line))
    const staying = [...WORKERS, ...Object.keys(BYSTANDERS)]
    const ids = await Promise.all(staying.map(async (session) => (await client.get({ session })).id))
    const strays = (): string[] => {
      const extra = agents()
      for (const line of ids.flatMap((id) => processesWith(`BIDE_SESSION=${id}`)))
        if (extra.includes(line)) extra.splice(extra.indexOf(line), 1)
      return extra
    }
    await vi.waitFor(() => expect(strays(), 'what the stopped sessions left').toEqual([]), PATIENCE)
    expect(agents(), agents().join('\n')).toHaveLength(staying.length)
    for (const session of staying) await client.stop({ session })
    await vi.waitFor(() => expect(agents()).toEqual([]), PATIENCE)
  },
  120_000 + KILLS * 15_000,
)

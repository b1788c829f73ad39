import { expect, onTestFinished, test } from 'vitest'
import type { Choice, SessionView } from '../../src/actors/contract/views.js'
import { watchPromises } from '../../src/testing/index.js'
import { type Client, connect } from '../../src/ui-bridge/client/index.js'
import { scriptedSite } from '../support/scripted-site.js'
import { Dice } from '../../src/testing/exploration/dice.js'

const FIRST_SEED = Number(process.env['PROOF_SEED'] ?? 1)
const ROUNDS = 60
const ANSWERS = new Set(['approve', 'deny', 'dismiss', 'send'])

/** What a client did, and the view that it had on its screen. */
interface Attempt {
  shown: SessionView
  choice: Choice
  /** The result, or nothing if it was refused. */
  result: { delivery?: string } | undefined
}

async function attempt(client: Client, shown: SessionView, choice: Choice): Promise<Attempt> {
  const call = client[choice.action] as (params: object) => Promise<{ delivery?: string }>
  const result = await call({ ...choice.params, ...(choice.action === 'send' && { text: 'Not that.' }) }).catch(
    (error: { code?: string }) => {
      if (error.code !== 'refused' && error.code !== 'not_found') throw error
      return undefined
    },
  )
  return { shown, choice, result }
}

test.each([FIRST_SEED, FIRST_SEED + 1])(
  'of two clients that race on views which may be out of date, each acts only on what it showed: seed %i',
  async (seed) => {
    const dice = new Dice(seed)
    const site = await scriptedSite({ capabilities: { inputDuringTurn: true } })
    const promises = watchPromises(site.supervisor)
    const agent = await site.start('raced')
    const session = agent.sessionId
    const view = () => site.supervisor.get({ session })
    const { origin, hash } = new URL(site.url)
    const clients = await Promise.all([0, 1].map(() => connect({ url: origin, token: hash.replace('#token=', '') })))
    onTestFinished(() => clients.forEach((client) => client.close()))
    const screens = [await view(), await view()]
    const attempts: Attempt[] = []

    for (let round = 0; round < ROUNDS; round++) {
      const { requests, state } = await view()
      // The clock stands still, so no two items differ in their time.
      if (requests.length === 0 && state !== 'running') await agent.emit({ type: 'turn.started' })
      if (requests.length === 0 && dice.chance(0.25)) await agent.reply(`Shall I use branch ${round}?`)
      else if (requests.length < 3) {
        const kind = dice.pick(['permission', 'plan'] as const)
        await agent.emit({ type: 'request.opened', request: { id: `r${round}`, kind, text: `make ${round}` } })
      }
      if (dice.chance(0.2))
        await site.dispatch(session, {
          type: 'card.raised',
          card: { id: 'session_update', kind: 'session_update', text: `Update ${round}.` },
        })
      for (const at of screens.keys()) if (dice.chance(0.7)) screens[at] = await view()
      const racing = (dice.chance(0.5) ? [0, 1] : [1, 0]).map((at) => {
        const shown = screens[at]!
        return attempt(clients[at]!, shown, dice.pick(shown.choices.filter(({ action }) => ANSWERS.has(action))))
      })
      attempts.push(...(await Promise.all(racing)))
      await site.supervisor.settled()
    }

    const meant = attempts.flatMap(({ shown: { requests }, choice: { action }, result }) => {
      const isVerdict = action === 'approve' || action === 'deny' || result?.delivery === 'answer'
      return result && isVerdict ? [`${requests[0]?.id} ${action === 'approve'}`] : []
    })
    const heard = agent.answers.map(({ request, answer }) => `${request.id} ${answer.allowed}`)
    expect(heard.toSorted()).toEqual(meant.toSorted())
    expect(await promises.check()).toEqual([])
    expect(heard.length, 'answers that were taken').toBeGreaterThan(10)
    expect(attempts.filter(({ result }) => !result).length, 'answers that came too late').toBeGreaterThan(10)
  },
)

test('the checker reports an answer that was taken although it named another item', async () => {
  const { supervisor, start } = await scriptedSite()
  const watchSteps: typeof supervisor.watchSteps = (listener) =>
    supervisor.watchSteps((step) =>
      listener({ ...step, event: { ...step.event, ...(step.event.seen && { seen: '0' }) } }),
    )
  const promises = watchPromises({ ...supervisor, watchSteps })
  const agent = await start('raced')
  await agent.emit({ type: 'request.opened', request: { id: 'r', kind: 'permission', text: 'make' } })
  expect(await promises.check()).toEqual([])
  await supervisor.approve({ session: 'raced', seen: (await supervisor.get({ session: 'raced' })).inbox?.key })
  expect(await promises.check()).toContainEqual(
    expect.objectContaining({ promise: 'P7', text: 'The request r was answered by someone who had not seen it.' }),
  )
})

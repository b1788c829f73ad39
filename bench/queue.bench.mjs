// What the length of the queue costs, and the git commands that a look at unchanged tasks runs.
import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { ManualClock } from '../dist/testing/index.js'
import { interleave, printMachine, printRatio } from './support/figures.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'
import { scratchFolder } from './support/scratch-folder.mjs'

const ROUNDS = 9
const STARTS = 20
const AT_ONCE = 500
const WORKTREES = 10

const printCount = (what, count) => console.log(`${what}: ${count}; target 0: ${count === 0 ? 'met' : 'MISSED'}`)

async function openQueue(length) {
  const clock = new ManualClock()
  let commits = 0
  const rig = await openRig({ clock, settings: { maxRunning: 1 }, onCommit: () => (commits += 1) })
  const { supervisor } = rig
  const ids = []
  const add = async () => (await supervisor.create({ prompt: 'Tidy up', cwd: rig.dataDir, env: {} })).id
  ids.push(await add())
  while (ids.length <= length)
    ids.push(...(await Promise.all(Array.from({ length: Math.min(AT_ONCE, length + 1 - ids.length) }, add))))
  await supervisor.settled()
  const running = async () => (await supervisor.list({ status: 'running' })).items[0].id

  return {
    /** From the end of one turn until the next session's agent has its prompt. The queue is filled up again. */
    async startNext() {
      let ms = 0
      for (let count = 0; count < STARTS; count += 1) {
        const agent = rig.agent(await running())
        const start = performance.now()
        await agent.reply(REPLIES.surfaced)
        await supervisor.settled()
        ms += performance.now() - start
        await rig.expect('running', 1)
        await add()
        await rig.expect('queued', length)
      }
      return ms / STARTS
    },
    /** With the one slot held by a turn, whose first deadline is further off. */
    async idleCommits() {
      await supervisor.settled()
      commits = 0
      await clock.advance(60_000)
      await delay(3000)
      return commits
    },
    close: () => supervisor.close(),
  }
}

async function gitCommandsOfALook() {
  const [cwd, bin] = [scratchFolder(), scratchFolder()]
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim()
  writeFileSync(join(bin, 'git'), `#!/bin/sh\necho >> '${bin}/ran'\nexec '${git}' "$@"\n`, { mode: 0o755 })
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: bin }
  for (const line of ['init -q', '-c user.name=Bide -c user.email=bide@localhost commit -q --allow-empty -m Begin'])
    execFileSync(git, line.split(' '), { cwd, env })
  const { supervisor, agent } = await openRig()
  for (let count = 0; count < WORKTREES; count += 1) {
    const session = await supervisor.create({ prompt: 'Tidy up', cwd, env, worktree: true })
    while (agent(session.id).received.length === 0) await delay(20)
    writeFileSync(join(session.cwd, 'new.txt'), 'new\n')
    await agent(session.id).reply(REPLIES.surfaced)
  }
  await supervisor.settled()
  const ran = () => readFileSync(join(bin, 'ran')).length
  const before = ran()
  await supervisor.list()
  const { totals } = await supervisor.report()
  if (totals.files !== WORKTREES) throw new Error(`Expected ${WORKTREES} changed files, got ${totals.files}`)
  await supervisor.close()
  return ran() - before
}

const [short, long] = [await openQueue(10), await openQueue(10_000)]
printMachine()
await short.startNext()
const { ours, beside } = await interleave(ROUNDS, { ours: long.startNext, beside: short.startNext })
printRatio('Starting the next of 10,000 queued sessions, beside 10', { ours, beside, unit: 'ms', atMost: 1.5 })
printCount('Commits of an idle queue of 10,000', await long.idleCommits())
await Promise.all([short.close(), long.close()])
printCount(`Git commands to list and report ${WORKTREES} unchanged worktrees`, await gitCommandsOfALook())

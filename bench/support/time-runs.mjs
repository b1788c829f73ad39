import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import pidtree from 'pidtree'
import { expect, onTestFinished, test } from 'vitest'
import { claudeEngine } from '../../dist/io/engines/claude/claude-engine.js'
import { codexEngine } from '../../dist/io/engines/codex/codex-engine.js'
import { claudeSandbox } from '../../test/support/claude-sandbox.js'
import { codexSandbox } from '../../test/support/codex-sandbox.js'
import { driveEngine } from '../../test/support/drive-engine.js'
import { jsonLines, runBide } from '../../test/support/run-bide.js'
import { interleave, printRatio } from './figures.mjs'
import { anonymousMb } from './read-process.mjs'

const ROUNDS = 7
const SHIM = fileURLToPath(new URL('../../dist/bundle/start-shim.cjs', import.meta.url))
const SLOW = { timeout: 300_000 }
const [PROMPT, ANSWER] = ['What is six times seven?', 'Six times seven is 42.']

async function timeMs(place, args) {
  const start = performance.now()
  const { code, stdout, stderr } = await runBide(place, args)
  expect({ code, stdout: stdout.trim() }, stderr).toEqual({ code: 0, stdout: ANSWER })
  return performance.now() - start
}

/** From its start to its answer, as Bide drives it and with Bide's tools, but with no command, daemon or store. */
async function timeAgentMs(place, engine) {
  const env = { BIDE_MCP_DATA: place.data, BIDE_MCP_CALLER: 'nobody' }
  const toolServer = { name: 'bide', command: process.execPath, args: [SHIM], env, tools: [] }
  const start = performance.now()
  const agent = await driveEngine(engine, place, { toolServer })
  await agent.process.send({ id: 'prompt', text: PROMPT })
  expect(await agent.next('turn.ended')).toMatchObject({ text: ANSWER })
  const tookMs = performance.now() - start
  await agent.process.close()
  return tookMs
}

async function compare(work, place, engine, args, atMost) {
  const sides = {
    ours: () => timeMs(place, ['run', '--engine', engine.name, PROMPT]),
    agent: () => timeAgentMs(place, engine),
    beside: () => timeMs({ ...place, program: [engine.name] }, [...args, PROMPT]),
  }
  await interleave(1, sides)
  const { ours, agent, beside } = await interleave(ROUNDS, sides)
  printRatio(work, { ours, beside, unit: 'ms', atMost })
  printRatio('  of which the agent until it answers, driven with no supervisor', { ours: agent, beside, unit: 'ms' })
}

test('Claude Code', SLOW, async () => {
  const place = await claudeSandbox(() => ({ say: ANSWER }))
  await compare('bide run with no daemon, beside claude -p', place, claudeEngine(), ['-p'], 2)
  await runBide(place, ['daemon', 'start'])
  try {
    await compare('bide run with a daemon, beside claude -p', place, claudeEngine(), ['-p'], 1.6)
  } finally {
    await runBide(place, ['daemon', 'stop', '--all'])
  }
})

test('Codex', SLOW, async () => {
  const place = await codexSandbox(() => ({ say: ANSWER }))
  await compare(
    'bide run with no daemon, beside codex exec',
    place,
    codexEngine(),
    ['exec', '--skip-git-repo-check'],
    2.5,
  )
})

test('the MCP helper, after a call', SLOW, async () => {
  const wait = { mcp: 'wait', input: { reason: 'a second', seconds: 1 } }
  const place = await claudeSandbox(({ news }) => (news.includes(PROMPT) ? wait : { say: ANSWER }))
  const [{ pid }] = jsonLines((await runBide(place, ['daemon', 'start', '--json'])).stdout)
  const idle = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e6)'], { env: {} })
  onTestFinished(() => void idle.kill())
  await once(idle, 'spawn')
  try {
    await timeMs(place, ['run', '--engine', 'claude', PROMPT])
    await delay(1000)
    const helpers = (await pidtree(pid)).filter((child) =>
      readFileSync(`/proc/${child}/cmdline`, 'utf8').includes('shim'),
    )
    expect(helpers).toHaveLength(1)
    const figures = { ours: helpers.map(anonymousMb), beside: [anonymousMb(idle.pid)], unit: 'MB', atMost: 2 }
    printRatio("anonymous memory of a session's MCP helper, beside an idle Node", figures)
  } finally {
    await runBide(place, ['daemon', 'stop', '--all'])
  }
})

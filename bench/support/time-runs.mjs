import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import pidtree from 'pidtree'
import { expect, onTestFinished, test } from 'vitest'
import { claudeSandbox } from '../../test/support/claude-sandbox.js'
import { codexSandbox } from '../../test/support/codex-sandbox.js'
import { jsonLines, runBide } from '../../test/support/run-bide.js'
import { interleave, printRatio } from './figures.mjs'
import { anonymousMb } from './read-process.mjs'

const ROUNDS = 7
const SLOW = { timeout: 300_000 }
const [PROMPT, ANSWER] = ['What is six times seven?', 'Six times seven is 42.']

async function timeMs(place, args) {
  const start = performance.now()
  const { code, stdout, stderr } = await runBide(place, args)
  expect({ code, stdout: stdout.trim() }, stderr).toEqual({ code: 0, stdout: ANSWER })
  return performance.now() - start
}

async function compare(work, place, [engine, ...args], atMost) {
  const sides = {
    ours: () => timeMs(place, ['run', '--engine', engine, PROMPT]),
    beside: () => timeMs({ ...place, program: [engine] }, [...args, PROMPT]),
  }
  await interleave(1, sides)
  printRatio(work, { ...(await interleave(ROUNDS, sides)), unit: 'ms', atMost })
}

test('Claude Code', SLOW, async () => {
  const place = await claudeSandbox(() => ({ say: ANSWER }))
  await compare('bide run with no daemon, beside claude -p', place, ['claude', '-p'], 2)
  await runBide(place, ['daemon', 'start'])
  try {
    await compare('bide run with a daemon, beside claude -p', place, ['claude', '-p'], 1.6)
  } finally {
    await runBide(place, ['daemon', 'stop', '--all'])
  }
})

test('Codex', SLOW, async () => {
  const place = await codexSandbox(() => ({ say: ANSWER }))
  await compare('bide run with no daemon, beside codex exec', place, ['codex', 'exec', '--skip-git-repo-check'], 2.5)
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

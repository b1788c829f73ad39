import { execFileSync, spawnSync } from 'node:child_process'
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { sendSignal } from '../../src/watch/process-table.js'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { AGENT, type CheapBide, cheapBide } from '../support/cheap-bide.js'
import { eventually } from '../support/eventually.js'
import { needProgram } from '../support/need-program.js'
import { BIDE_MAIN } from '../support/preloaded-bide.js'
import { isAlive } from '../watch/real-sessions.js'

/** The ids that the test's own processes have written to a file. They are ended with the test. */
async function pidsIn({ cwd }: CheapBide, name: string, count = 1): Promise<number[]> {
  const read = (): number[] => readFileSync(join(cwd, name), 'utf8').trim().split('\n').filter(Boolean).map(Number)
  await eventually(() => expect(read()).toHaveLength(count))
  const pids = read()
  onTestFinished(() => pids.filter(isAlive).forEach((pid) => sendSignal(pid, 'SIGKILL')))
  return pids
}

const finishes = (bide: CheapBide) =>
  eventually(async () => expect(await bide.ls()).toMatchObject([{ inbox: 'finished' }]))

/** A session whose agent has started the tmux server, and a way for the user to type into a tmux session of their own. */
async function tmuxOfAnAgent() {
  const bide = cheapBide()
  const [tmux, socket] = [needProgram('tmux'), ['-f', '/dev/null', '-S', join(bide.root, 'tmux')]]
  onTestFinished(() => void spawnSync(tmux, [...socket, 'kill-server']))
  await bide.json('new', ...AGENT, '--name', 'agent', `run ${tmux} ${socket.join(' ')} new -d 'sleep 600'\nsay Done.`)
  await finishes(bide)
  const asUser = (line: string) => execFileSync(tmux, [...socket, 'new', '-d', line], { cwd: bide.cwd, env: bide.env })
  return { bide, asUser }
}

/** The scripted agent, behind a shell that first starts a child of the engine. */
const agentWith = (child: string): string[] => [
  '--engine',
  'acp',
  '--command',
  `bash -c '${child} & exec "$@"' - ${baselineAcpCommand('--load').join(' ')}`,
]

describe.runIf(process.platform === 'linux')('whose process it is', () => {
  test("the user's job in a tmux that an agent started is not listed, and outlives Stop", async () => {
    const { bide, asUser } = await tmuxOfAnAgent()
    asUser('nohup sleep 777 >/dev/null 2>&1 & echo $! > users; sleep 0.3')
    const [pid] = await pidsIn(bide, 'users')
    await eventually(() => expect(readFileSync(`/proc/${pid}/environ`, 'utf8')).toContain('BIDE_SESSION='))
    await eventually(() =>
      expect(existsSync(`/proc/${readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ')[5]}/cwd`)).toBe(false),
    )
    expect((await bide.run('ps')).stdout).not.toContain('777')
    await bide.json('stop', 'agent')
    expect(isAlive(pid!)).toBe(true)
  })

  test("the user's own attached agent is heard in that tmux, and one that Bide's agent runs is not", async () => {
    const { bide, asUser } = await tmuxOfAnAgent()
    await bide.run('hooks', 'install', '--engine', 'claude')
    const { command } = JSON.parse(readFileSync(join(bide.home, '.claude/settings.json'), 'utf8')).hooks.Stop[0]
      .hooks[0]
    expect(command).toContain(BIDE_MAIN)
    // It runs its hook as Claude Code does, and stays.
    const hook = { cwd: bide.cwd, hook_event_name: 'Stop', last_assistant_message: 'Which branch should I use?' }
    const agent = `const input = JSON.stringify({ ...${JSON.stringify(hook)}, session_id: process.argv[2] })
      require('child_process').execSync(${JSON.stringify(command)}, { input })
      if (process.argv[2] === 'users') setTimeout(() => {}, 60_000)`
    writeFileSync(join(bide.cwd, 'agent.js'), agent)

    await bide.json('send', 'agent', `run ${process.execPath} agent.js nested\nsay Done again.`)
    await finishes(bide)
    asUser(`${process.execPath} agent.js users`)
    await eventually(async () =>
      expect((await bide.ls()).map(({ inbox }) => inbox).toSorted()).toEqual(['finished', 'question']),
    )
  })

  test('a browser that stays under the engine outlives Stop', async () => {
    const bide = cheapBide()
    copyFileSync('/bin/sleep', join(bide.cwd, 'firefox'))
    await bide.json('new', ...AGENT, '--name', 'agent', 'job echo $$ > browser; exec ./firefox 600\nsay Done.')
    const [pid] = await pidsIn(bide, 'browser')
    await finishes(bide)
    await bide.json('stop', 'agent')
    expect(isAlive(pid!)).toBe(true)
  })

  test('a tool server that ignores the end of its input goes with each engine that is killed', async () => {
    const bide = cheapBide()
    writeFileSync(join(bide.cwd, 'tools.sh'), 'echo $$ >> servers; exec sleep 600')
    await bide.json('new', ...agentWith('setsid sh tools.sh'), '--name', 'agent', 'say Done.')
    for (const count of [1, 2]) {
      const servers = await pidsIn(bide, 'servers', count)
      await finishes(bide)
      process.kill((await bide.ls())[0]!.enginePid!, 'SIGKILL')
      await eventually(() => expect(servers.filter(isAlive)).toEqual([]))
      await bide.json('send', 'agent', 'say Done.')
    }
  })
})

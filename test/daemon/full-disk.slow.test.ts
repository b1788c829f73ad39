import { spawn, spawnSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import type { Address } from '../../src/daemon/daemon-files.js'
import { findProgram } from '../../src/io/files.js'
import { connect } from '../../src/ui-bridge/client/index.js'
import { AGENT, processesWith } from '../support/cheap-bide.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { eventually } from '../support/eventually.js'
import { BIDE_MAIN } from '../support/preloaded-bide.js'
import { jsonLines, runBide } from '../support/run-bide.js'

const NO_SPACE = /^bide: [^\n]*(?:ENOSPC|No space left)[^\n]*\n$/

/** A session at work, whose data folder is a small file system in a mount namespace of the test's own. */
async function onSmallDisk() {
  const sandbox = engineSandbox()
  const holder = spawn('unshare', [
    '-Urm',
    'sh',
    '-c',
    'mount -t tmpfs -o size=8m none "$0" && echo && exec cat',
    sandbox.data,
  ])
  onTestFinished(() => void holder.stdin.end())
  await once(holder.stdout, 'data')
  const enter = [
    findProgram('nsenter', { PATH: process.env.PATH! })!,
    '-t',
    `${holder.pid}`,
    '-U',
    '-m',
    '--preserve-credentials',
    `--wd=${sandbox.cwd}`,
  ]
  const place = { ...sandbox, program: [...enter, process.execPath, BIDE_MAIN] }
  const run = (...args: string[]) => runBide(place, args)
  const inside = (name: string): string => join(`/proc/${holder.pid}/root`, sandbox.data, name)
  const address = (): Address => JSON.parse(readFileSync(inside('daemon.json'), 'utf8'))
  const free = (): void => rmSync(inside('filler'), { force: true })
  onTestFinished(() => {
    free()
    spawnSync(enter[0]!, [...place.program.slice(1), 'daemon', 'stop', '--all', '--data', sandbox.data], {
      env: sandbox.env,
    })
  })
  const script = 'job exec sleep 771\nrun while :; do sleep 0.1; done\nsay Done.'
  const id = (await run('new', ...AGENT, '--cwd', sandbox.cwd, script)).stdout.trim()
  await eventually(async () => expect((await run('ps')).stdout).toMatch(/sleep 771[^]*while|while[^]*sleep 771/))
  const filler = spawn(
    'sh',
    [
      '-c',
      'while :; do head -c 9000000 /dev/zero >> "$0"; [ -e "$1" ] && exit; sleep 0.2; done',
      inside('filler'),
      join(sandbox.root, 'enough'),
    ],
    { stdio: 'ignore' },
  )
  onTestFinished(() => void filler.kill())
  await eventually(() => expect(statfsSync(inside('.')).bavail).toBe(0))
  // LMDB has free pages in its file, so it takes some commits to use them up.
  const client = await connect({ url: address().url, token: readFileSync(inside('token'), 'utf8').trim() })
  const bloat = async (): Promise<never> =>
    client.send({ session: id, text: randomBytes(100).toString('hex') }).then(bloat)
  // A smaller commit may still fit where a larger has failed, so the smallest goes on until it fails every time.
  const nibble = async (minutes = 5): Promise<never> =>
    client.configure({ session: id, set: { waitingPeriodMinutes: minutes } }).then(() => nibble(11 - minutes))
  for (const fill of [bloat, nibble, bloat, nibble, nibble]) await expect(fill()).rejects.toThrow('No space left')
  await client.close()
  return {
    id,
    run,
    left: () => processesWith(`BIDE_SESSION=${id}`),
    daemonPid: (): number => address().pid,
    status: async () => jsonLines((await run('ls', '--json')).stdout)[0],
    async makeRoom() {
      writeFileSync(join(sandbox.root, 'enough'), '')
      await once(filler, 'exit')
      free()
    },
  }
}

describe.runIf(spawnSync('unshare', ['-Urm', 'true']).status === 0)('on a full disk', () => {
  test('Stop ends the processes, and the session shows as stopped once there is room', async () => {
    const { id, run, left, status, makeRoom } = await onSmallDisk()
    const { stderr } = await run('stop', id)
    expect(left()).toEqual([])
    expect(stderr).toMatch(/are ended.*No space left/)
    await makeRoom()
    await eventually(async () =>
      expect(await status()).toMatchObject({ status: 'stopped', inbox: null, enginePid: null }),
    )
    expect(left()).toEqual([])
  })

  test('a restart leaves the working daemon be, `stop --all` ends everything, and no later daemon resumes it', async () => {
    const { run, left, status, makeRoom, daemonPid } = await onSmallDisk()
    const pid = daemonPid()
    expect(await run('daemon', 'restart')).toMatchObject({ code: 1, stderr: expect.stringMatching(NO_SPACE) })
    expect(jsonLines((await run('daemon', 'status', '--json')).stdout)).toMatchObject([{ pid }])

    expect(await run('daemon', 'stop', '--all')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('are ended'),
    })
    expect(left()).toEqual([])
    expect(await run('serve')).toMatchObject({ code: 1, stderr: expect.stringMatching(NO_SPACE) })

    await makeRoom()
    await run('daemon', 'start')
    await eventually(async () =>
      expect(await status()).toMatchObject({ status: 'stopped', inbox: null, enginePid: null }),
    )
    expect(left()).toEqual([])
  })

  test.each([['stop'], ['daemon stop --all']])('`%s` works with no daemon running', async (command) => {
    const { id, run, left } = await onSmallDisk()
    await run('daemon', 'stop')
    expect(left()).not.toEqual([])
    const { stderr } = await run(...(command === 'stop' ? ['stop', id] : command.split(' ')))
    expect(left(), stderr).toEqual([])
  })

  test('`kill` ends one command', async () => {
    const { run, left } = await onSmallDisk()
    const job = jsonLines<{ id: string; command: string }>((await run('ps', '--json')).stdout).find(({ command }) =>
      command.includes('771'),
    )
    await run('kill', job!.id)
    expect(left().join()).not.toContain('771')
  })
})

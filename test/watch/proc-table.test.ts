import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { systemClock } from '../../src/io/system-clock.js'
import { contentionMeter } from '../../src/watch/contention-meter.js'
import { procTable } from '../../src/watch/proc-table.js'

const onLinux = test.runIf(process.platform === 'linux')
const stat = (name: string, state: string, threads = 1): string =>
  `1 (${name}) ${state} 7 8 9 0 -1 0 0 0 0 0 10 20 30 40 20 0 ${threads} 0 500 1000 256 0`

function madeUpProc(files: Record<string, string>): string {
  const root = mkdtempSync(join(tmpdir(), 'bide-proc-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  for (const [path, text] of Object.entries({ uptime: '100.00 0', ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
  return root
}

onLinux('ended, unreadable and zombie entries do not stop a listing', async () => {
  const root = madeUpProc({
    '11/stat': stat('odd) R 1 (\nname', 'S'),
    '12/stat': stat('zombie', 'Z'),
    '13/stat': stat('threads', 'Z', 3),
    '14/cmdline': 'ended after the folder was listed',
    '15/stat': '15 (cut',
    '16/stat/folder': '',
  })
  const { processes, unreadable } = await procTable(systemClock(), root).list()
  expect(processes).toMatchObject([
    { pid: 11, name: 'odd) R 1 (\nname', parentPid: 7, groupId: 8, loginId: 9, cpuMs: 1000 },
    { pid: 13 },
  ])
  expect(unreadable).toEqual([15, 16])
})

onLinux('a start time does not move when Bide loses its core while it reads the uptime', async () => {
  const root = madeUpProc({ '11/stat': stat('sleep', 'S') })
  const times = [199_950]
  const clock = { ...systemClock(), now: () => times.shift() ?? 200_000 }
  expect((await procTable(clock, root).list()).processes).toMatchObject([{ startedAt: 105_000 }])
})

onLinux('a marker inside another variable is no marker', async () => {
  const root = madeUpProc({
    '11/cmdline': 'x\0',
    '11/environ': 'NOTE=a BIDE_SESSION=s1\0',
    '12/cmdline': 'x\0',
    '12/environ': 'A=b\0BIDE_SESSION=s1\0',
  })
  const details = await procTable(systemClock(), root).describe([11, 12, 13])
  expect([...details.values()].map(({ marker }) => marker)).toEqual([null, 's1'])
})

onLinux.each([
  ['avg60=40.00', ['s1']],
  ['avg60=3.00', []],
])('where waits for a core are not counted, the pressure decides: %s', async (figure, slowed) => {
  const root = madeUpProc({ 'pressure/cpu': `some avg10=0.00 ${figure} avg300=0.00 total=1` })
  expect(await contentionMeter(procTable(systemClock(), root))(new Map([['s1', [11]]]))).toEqual(slowed)
})

import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import type { LongRunnerRow } from '../../src/machines/command-watch-types.js'
import { longRunnerLog } from '../../src/watch/long-runner-log.js'

const row = (id: string, changes: Partial<LongRunnerRow> = {}): LongRunnerRow => ({
  id,
  kind: 'long-runner',
  at: '2026-01-01T00:00:00.000Z',
  session: 's1',
  verdict: 'finished',
  ageMs: 700_000,
  cpuMs: 1000,
  command: 'make check',
  peakMemMb: 5000,
  fullSuite: true,
  heavyLocal: true,
  ...changes,
})

function open() {
  const folder = mkdtempSync(join(tmpdir(), 'bide-log-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return { folder, file: join(folder, 'long-runners.jsonl'), log: longRunnerLog(folder) }
}

test('a row is written once, and a torn line spoils no other', async () => {
  const { file, log } = open()
  await Promise.all([log.append(row('a')), log.append(row('a'))])
  appendFileSync(file, '{"id":"torn","fullSuite":true')
  await log.append(row('b'))
  expect(readFileSync(file, 'utf8').trim().split('\n')).toHaveLength(3)
  expect(await log.fullCheckCost()).toEqual(row('b'))
})

test('the cost of a full check is the newest finished heavy one, also after a rotation', async () => {
  const { folder, log } = open()
  expect(await log.fullCheckCost()).toBeNull()
  await log.append(row('wanted'))
  await log.append(row('light', { heavyLocal: false, command: 'x'.repeat(1_000_000) }))
  await log.append(row('stopped', { verdict: 'stopped' }))
  expect(readdirSync(folder).toSorted()).toEqual(['long-runners.1.jsonl', 'long-runners.jsonl'])
  expect(await log.fullCheckCost()).toEqual(row('wanted'))
})

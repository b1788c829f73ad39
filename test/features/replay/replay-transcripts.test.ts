import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { expect, onTestFinished, test } from 'vitest'
import { type ReplayedTurn, replayTranscripts } from '../../../src/features/replay/replay-transcripts.js'
import { splitLines } from '../../../src/features/replay/split-lines.js'
import { claude, codex, jsonLines } from './transcript-lines.js'

const SESSION = jsonLines([
  { type: 'queue-operation' },
  claude.user('Fix the build.'),
  claude.says('Let me look.'),
  claude.calls,
  claude.user([{ type: 'tool_result' }]),
  claude.says('Waiting for the build.'),
  claude.says('A sub-agent asks: which file?', 'side', { isSidechain: true }),
  claude.user('<task-notification>done</task-notification>'),
  claude.says('It is green.', 'one'),
  claude.says('Tag it?', 'one'),
  claude.user('Yes.'),
  claude.says('Tagging the'),
  claude.user([{ type: 'text', text: '[Request interrupted by user]' }]),
  claude.user('Go on.'),
  claude.says('Tagged.'),
])

function folderOf(files: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), 'bide-replay-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  return folder
}

async function replay(...paths: string[]) {
  const turns: ReplayedTurn[] = []
  const totals = await replayTranscripts(paths, (turn) => turns.push(turn))
  return { ...totals, read: turns.map(({ text, kind, wokeItself, line }) => [text, kind, wokeItself, line]) }
}

test('only the last message of each Claude Code turn is judged', async () => {
  expect(await replay(folderOf({ 'a.jsonl': SESSION }))).toMatchObject({
    read: [
      ['Waiting for the build.', 'waiting', true, 6],
      ['It is green.\n\nTag it?', 'question', false, 10],
      ['Tagged.', 'finished', false, 15],
    ],
    skippedLines: 0,
    wokeItself: { waiting: 1, question: 0 },
  })
})

test("only the last message of each Codex turn is judged, and no sub-agent's", async () => {
  const turns = [
    codex.event('user_message'),
    ...codex.says('Looking.', 'commentary'),
    codex.item('function_call'),
    ...codex.says('Which branch?', 'final_answer'),
    codex.event('task_complete'),
    codex.event('user_message'),
    ...codex.says('Half of an'),
    codex.event('turn_aborted'),
    codex.event('user_message'),
    ...codex.says('Merged.'),
  ]
  const meta = (source: unknown) => ({ type: 'session_meta', payload: { source } })
  const folder = folderOf({
    'a.jsonl': jsonLines([meta('cli'), ...turns]),
    'b.jsonl': jsonLines([meta({ subagent: 'review' }), ...turns]),
  })
  const { read, skippedLines } = await replay(folder)
  expect(read.map(([text]) => text)).toEqual(['Which branch?', 'Merged.'])
  expect(skippedLines).toBe(0)
})

test('a BOM and CRLF change nothing', async () => {
  const saved = `\uFEFF${SESSION.replaceAll('\n', '\r\n')}\r\n`
  expect(await replay(folderOf({ 'a.jsonl': saved }))).toEqual(await replay(folderOf({ 'a.jsonl': SESSION })))
})

test('cut and unknown lines are counted and skipped', async () => {
  const text = `{"type":"hologram"}\n[1]\n{"type":"user"}\n${SESSION}{"type":"assistant","mess`
  expect(await replay(folderOf({ 'a.jsonl': text }))).toMatchObject({ turns: 3, skippedLines: 4 })
})

test('folders are searched to any depth, past a link cycle, and a copied turn counts once', async () => {
  const folder = folderOf({
    'a/b/one.jsonl': SESSION,
    'resumed.jsonl': SESSION + jsonLines([claude.user('More.'), claude.says('Done.')]),
    'notes.txt': 'x',
  })
  symlinkSync(folder, join(folder, 'a', 'loop'), 'junction')
  expect(await replay(folder)).toMatchObject({ files: 2, turns: 4, skippedLines: 0 })
})

test('a path that cannot be read is reported, and the others are read', async () => {
  const folder = folderOf({ 'a.jsonl': SESSION })
  expect(await replay(join(folder, 'gone'), folder)).toMatchObject({
    turns: 3,
    unreadable: [{ path: join(folder, 'gone') }],
  })
})

test('lines survive any cut between chunks, and one past the limit is passed over', async () => {
  const bytes = [...Buffer.from(`é\u2028ü\n${'x'.repeat(21)}\nlast`)].map((byte) => Buffer.of(byte))
  expect(
    await Readable.from(bytes)
      .compose(async function* (chunks: AsyncIterable<Buffer>) {
        for await (const line of splitLines(chunks, 20)) yield { line }
      })
      .toArray(),
  ).toEqual([{ line: 'é\u2028ü' }, { line: null }, { line: 'last' }])
})

test("the engines' own bookkeeping is not counted as cut or unknown lines", async () => {
  const types = ['api-request', 'api-request-route', 'atis-latch', 'cost-state', 'tools-used', 'token_usage_record']
  const folder = folderOf({ 'a.jsonl': jsonLines(types.map((type) => ({ type }))) })
  expect(await replay(folder)).toMatchObject({ files: 1, skippedLines: 0 })
})

test('five rounds of one call with one result are a loop, on either engine, unless a message comes between', async () => {
  const ofClaude = (id: string) => [
    { type: 'assistant', message: { content: [{ type: 'tool_use', id, name: 'Bash', input: { command: 'ls' } }] } },
    claude.user([{ type: 'tool_result', tool_use_id: id, content: 'a.ts' }]),
  ]
  const ofCodex = (call_id: string) => [
    codex.item('function_call', { call_id, name: 'exec_command', arguments: '{"cmd":"ls"}' }),
    codex.item('function_call_output', {
      call_id,
      output: `Chunk ID: ${call_id}\nWall time: 0.${call_id} seconds\na.ts`,
    }),
  ]
  const ids = [...'12345']
  const folder = folderOf({
    'claude.jsonl': jsonLines(ids.flatMap(ofClaude)),
    'codex.jsonl': jsonLines(ids.flatMap(ofCodex)),
    'asked.jsonl': jsonLines(ids.flatMap((id) => [claude.user('Look again.'), ...ofClaude(id)])),
  })
  expect(await replay(folder)).toMatchObject({
    filesWithCalls: 3,
    loops: ['claude', 'codex'].map((name) => ({ file: join(folder, `${name}.jsonl`), line: 10 })),
  })
})

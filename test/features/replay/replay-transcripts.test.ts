import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { expect, onTestFinished, test } from 'vitest'
import { type ReplayedTurn, replayTranscripts } from '../../../src/features/replay/replay-transcripts.js'
import { splitLines } from '../../../src/features/replay/split-lines.js'
import { claude, codex, jsonLines } from './transcript-lines.js'

const SESSION = jsonLines([
  { type: 'file-history-delta' },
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

test("Codex's notes on its agents are passed over, not skipped as damage", async () => {
  const folder = folderOf({ 'a.jsonl': jsonLines([{ type: 'inter_agent_communication_metadata', payload: {} }]) })
  expect(await replay(folder)).toMatchObject({ files: 1, skippedLines: 0 })
})

test('a Gemini CLI session reads the same as lines and as one document, and a sub-agent is left out', async () => {
  const head = { sessionId: 's', projectHash: 'p' }
  const messages = [
    { id: '1', type: 'user', content: [{ text: 'Build it.' }] },
    { id: '2', type: 'gemini', content: 'Let me look.', toolCalls: [{ name: 'ls' }] },
    { id: '3', type: 'gemini', content: 'Built. Want me to add a test too?' },
    { id: '4', type: 'user', content: 'Yes.' },
    { id: '5', type: 'gemini', content: 'Adding the' },
    { id: '6', type: 'info', content: 'Request cancelled.' },
  ]
  const folder = folderOf({
    'session-1.json': JSON.stringify({ ...head, messages }, null, 2),
    'session-2.jsonl': jsonLines([head, ...messages, { $set: { lastUpdated: 'now' } }]),
    'sub/3.jsonl': jsonLines([{ ...head, kind: 'subagent' }, ...messages]),
    'logs.json': '[]',
  })
  const text = 'Built. Want me to add a test too?'
  expect(await replay(folder)).toMatchObject({
    read: [
      [text, 'question', false, 3],
      [text, 'question', false, 4],
    ],
    offers: 2,
    files: 3,
    skippedLines: 0,
  })
})

test("of OpenCode's export, only a message that ended its turn is judged", async () => {
  const says = (text: string, info: object) => ({
    info: { role: 'assistant', time: { created: 1 }, ...info },
    parts: [
      { type: 'reasoning', text: 'Hm?' },
      { type: 'text', text },
    ],
  })
  const messages = [
    says('Build it.', { role: 'user' }),
    says('Let me look.', { finish: 'tool-calls' }),
    says('Waiting for the build.', { finish: 'stop' }),
    says('It is', { error: { name: 'MessageAbortedError' } }),
    says('So far: a build.', { finish: 'stop', summary: true }),
  ]
  const folder = folderOf({ 'out.json': JSON.stringify({ info: {}, messages }) })
  expect((await replay(join(folder, 'out.json'))).read).toEqual([['Waiting for the build.', 'waiting', false, 3]])
})

// The bytes that Bide writes for a reply of 100 kB that comes in chunks of 100 bytes, beside one of a quarter of that.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { createSupervisor } from '../dist/index.js'
import { interleave, printMachine, printRatio } from './support/figures.mjs'
import { scratchFolder } from './support/scratch-folder.mjs'

const ROUNDS = 3
const CHUNKS = 1000
const command = [process.execPath, fileURLToPath(new URL('support/streaming-agent.mjs', import.meta.url))]

const writtenMb = () => Number(/^wchar: (\d+)/m.exec(readFileSync('/proc/self/io', 'utf8'))[1]) / 1e6

async function megabytesFor(chunks) {
  const dataDir = scratchFolder()
  const bide = await createSupervisor({ dataDir, notifier: { notify() {} } })
  const ended = new Promise((resolve) => bide.subscribe(({ session }) => session?.inbox && resolve(session)))
  const before = writtenMb()
  await bide.create({ engine: 'acp', command, cwd: dataDir, env: {}, prompt: `${chunks} chunks` })
  const { id: session, inbox } = await ended
  await bide.settled()
  const megabytes = writtenMb() - before
  const { rows } = await bide.transcript({ session })
  await bide.stop({ session })
  await bide.close()
  const reply = rows.find(({ kind }) => kind === 'reply')?.text.trim()
  if (reply?.length !== 100 * chunks - 1) throw new Error(`The reply is not whole: ${inbox.text.slice(0, 200)}`)
  return megabytes
}

if (process.platform !== 'linux') {
  console.log('This benchmark reads /proc, so it is skipped on this system.')
  process.exit()
}
printMachine()
const { ours, beside } = await interleave(ROUNDS, {
  ours: () => megabytesFor(CHUNKS),
  beside: () => megabytesFor(CHUNKS / 4),
})
printRatio('written for a streamed reply of 100 kB, beside 25 kB', { ours, beside, unit: 'MB', atMost: 4 })
printRatio('the same, beside its limit', { ours, beside: ours.map(() => 5), unit: 'MB', atMost: 1 })

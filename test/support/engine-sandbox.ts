import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'
import { endLeftovers } from '../../src/io/engines/process/end-leftovers.js'
import { findProgram } from '../../src/io/files.js'
import { realOwnership } from './real-ownership.js'

const ENGINE_BINS = ['engines', 'engines/slow'].map((folder) =>
  fileURLToPath(new URL(`../${folder}/node_modules/.bin`, import.meta.url)),
)
/** Linked one by one, because a system folder on the PATH could also hold the machine's own agent. */
const SYSTEM_TOOLS = `sh bash env cat ls sleep touch rm mkdir mv cp echo printf test true false head tail grep sed awk tr
  cut sort wc find xargs date dirname basename uname id which ps pgrep kill nohup setsid mkfifo git tee readlink`

export interface EngineSandbox {
  root: string
  home: string
  /** An empty project folder. */
  cwd: string
  /** For `BIDE_DATA`, or for an engine's `folder`. */
  data: string
  /** Built from nothing. Add the mock's address and a dummy key. */
  env: Record<string, string>
}

/**
 * Fresh folders, and an environment whose PATH has Node, common shell tools and the project's copy of the named CLIs.
 * When the test ends, engine processes that are recorded under it are ended and it is deleted.
 */
export function engineSandbox(...programs: string[]): EngineSandbox {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'bide-')))
  const folder = (name: string): string => {
    mkdirSync(join(root, name), { mode: 0o700 })
    return join(root, name)
  }
  const [home, cwd, data, bin] = [folder('home'), folder('project'), folder('data'), folder('bin')]
  symlinkSync(process.execPath, join(bin, 'node'))
  for (const name of SYSTEM_TOOLS.split(/\s+/)) {
    const path = findProgram(name, { PATH: '/usr/bin:/bin' })
    if (path) symlinkSync(path, join(bin, name))
  }
  for (const name of programs) {
    const path = ENGINE_BINS.map((folder) => join(folder, name)).find(existsSync)
    if (!path) throw new Error(`${name} is missing. Run npm run test:slow, which installs every agent.`)
    symlinkSync(path, join(bin, name))
  }
  onTestFinished(async () => {
    for (const path of foldersUnder(data))
      await endLeftovers({ sessionId: basename(path), folder: path, ownership: realOwnership() }, 2000)
    rmSync(root, { recursive: true, force: true, maxRetries: 5 })
  })
  const env = { HOME: home, PATH: bin, TMPDIR: folder('tmp'), SHELL: join(bin, 'bash'), LANG: 'C.UTF-8' }
  return { root, home, cwd, data, env }
}

function foldersUnder(path: string): string[] {
  if (!existsSync(path)) return []
  const folders = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isDirectory())
  return [path, ...folders.flatMap(({ name }) => foldersUnder(join(path, name)))]
}

import { execFile, execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { afterAll } from 'vitest'
import { undoNpmRun } from '../../../scripts/undo-npm-run.mjs'

const NOT_CHECKED_IN = ['.git', 'node_modules', 'dist']

export interface Workshop {
  /** A repository that holds the checkout as it stands, with what is not yet committed. */
  origin: string
  /** The developer's own, for the way to their registry, with an npm cache that begins empty. */
  env: NodeJS.ProcessEnv
  folder(name: string): string
  clone(name: string): string
  /** It must succeed. */
  npm(cwd: string, ...args: string[]): Promise<{ stdout: string; stderr: string }>
}

/** A place outside the checkout to install Bide in, which lasts as long as the test file. */
export function workshop(): Workshop {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'bide-install-')))
  afterAll(() => rmSync(root, { recursive: true, force: true }))
  const env = { ...undoNpmRun({ ...process.env }), npm_config_cache: join(root, 'npm-cache'), NODE_ENV: undefined }
  const origin = join(root, 'origin')
  cpSync(resolve('.'), origin, { recursive: true, filter: (path) => !NOT_CHECKED_IN.includes(basename(path)) })
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((each) => [
    '-c',
    each,
  ])
  const git = (...args: string[]): unknown =>
    execFileSync('git', [...settings, ...args], { cwd: origin, stdio: 'pipe' })
  git('init')
  git('add', '.')
  git('commit', '-m', 'The checkout')
  return {
    origin,
    env,
    folder(name) {
      mkdirSync(join(root, name))
      return join(root, name)
    },
    clone(name) {
      git('clone', origin, join(root, name))
      return join(root, name)
    },
    npm: (cwd, ...args) => promisify(execFile)('npm', args, { cwd, env }),
  }
}

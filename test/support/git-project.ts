import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { EngineSandbox } from './engine-sandbox.js'

type Files = Record<string, string | Buffer>

/** A real checkout, or a worktree of one. */
export function checkout(cwd: string, env: Record<string, string>) {
  const git = (...args: string[]) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd()
  const write = (files: Files) => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true })
      writeFileSync(join(cwd, path), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 })
    }
  }
  return {
    git,
    write,
    read: (path: string) => (existsSync(join(cwd, path)) ? readFileSync(join(cwd, path), 'utf8') : null),
    commit(files: Files) {
      write(files)
      git('add', '--', ...Object.keys(files))
      git('commit', '-q', '-m', 'Change some files')
    },
    filesOf: (ref: string) => git('ls-tree', '-r', '-z', '--name-only', ref).split('\0').filter(Boolean),
  }
}

/** Makes a sandbox's project a repository with one commit on `main`. */
export function gitProject({ cwd, home, env }: EngineSandbox, files: Files = { 'a.txt': 'a\n', 'b.txt': 'b\n' }) {
  env.GIT_CONFIG_NOSYSTEM = '1'
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@localhost\n')
  const project = checkout(cwd, env)
  project.git('init', '-q', '-b', 'main')
  project.commit(files)
  return project
}

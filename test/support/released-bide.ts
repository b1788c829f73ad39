import { execFileSync, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** False in a tarball or a shallow clone. */
export function hasCommit(commit: string): boolean {
  return spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: ROOT }).status === 0
}

/** Builds a commit with this checkout's dependencies, once, and returns its `dist` folder. */
export function buildRelease(commit: string): string {
  const checkout = createHash('sha256').update(ROOT).digest('hex').slice(0, 12)
  const cached = join(tmpdir(), `bide-release-${commit}-${checkout}`)
  if (!existsSync(join(cached, 'dist/cli/main.js'))) {
    // Built aside, so that a build that is cut short is never taken for a whole one.
    const folder = mkdtempSync(`${cached}-`)
    try {
      execFileSync('git', ['archive', '--output', join(folder, 'source.tar'), commit], { cwd: ROOT })
      execFileSync('tar', ['-xf', 'source.tar'], { cwd: folder })
      symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'))
      execFileSync(process.execPath, ['scripts/build.mjs'], { cwd: folder, encoding: 'utf8' })
      rmSync(cached, { recursive: true, force: true })
      renameSync(folder, cached)
    } finally {
      rmSync(folder, { recursive: true, force: true })
    }
  }
  return join(cached, 'dist')
}

import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkout } from '../../support/git-project.js'
import { taskRig } from './task-rig.js'

type Inner = ReturnType<typeof checkout>

/** A finished session with a clone of the project inside its worktree, as a submodule is. */
async function withInner(change: (inner: Inner) => void) {
  const { rig, finished, sandbox } = await taskRig()
  const one = await finished('one', { 'c.txt': 'c' })
  one.git('clone', '-q', sandbox.cwd, 'inner')
  change(checkout(join(one.folder, 'inner'), sandbox.env))
  return rig.bide.discard({ session: 'one' })
}

test.each<[string, (inner: Inner) => void]>([
  [
    'a commit on another branch',
    (inner) => (inner.git('switch', '-qc', 'side'), inner.commit({ x: 'x' }), inner.git('switch', '-q', '-')),
  ],
  ['a stash', (inner) => (inner.write({ x: 'x' }), inner.git('stash', '-qu'))],
  [
    'a new file that its status is set to hide',
    (inner) => (inner.git('config', 'status.showUntrackedFiles', 'no'), inner.write({ x: 'x' })),
  ],
  [
    'a tagged commit and no remote',
    (inner) => (inner.git('remote', 'remove', 'origin'), inner.commit({ x: 'x' }), inner.git('tag', 'v1')),
  ],
])('a repository inside a worktree is not thrown away with %s', async (_, change) => {
  await expect(withInner(change)).rejects.toThrow('repository of its own')
})

test('one whose remote has all of it goes with the worktree', async () => {
  expect(await withInner(() => {})).toMatchObject({ outcome: 'discarded' })
})

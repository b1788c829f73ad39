import { readdirSync, readlinkSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { inspect } from 'node:util'
import { expect, test } from 'vitest'
import { type Client, connect, type SessionView } from '../../../src/ui-bridge/client/index.js'
import { baselineAcpCommand } from '../../support/baseline-acp-command.js'
import { cheapBide } from '../../support/cheap-bide.js'
import { checkout, gitProject } from '../../support/git-project.js'

/**
 * Stands in for git, and kills the daemon the first time that it meets each command that writes: once before it, and once
 * after. Commits and ids are taken out of its name, since they differ when a step is done again.
 */
const killingGit = (git: string): string => `#!/bin/sh
step="$(cat "$HOME/phase") $(echo "$*" | sed -E 's/[0-9a-f]{40}//g' | tr -cd 'a-zA-Z0-9-' | cut -c1-150)"
strike() {
  [ -e "$HOME/steps/$1 $step" ] && return
  mv "$HOME/pid" "$HOME/pid.$$" 2>/dev/null || return
  touch "$HOME/steps/$1 $step"
  kill -9 "$(cat "$HOME/pid.$$")"
}
case "$1" in update-ref|worktree|add|commit|commit-tree|merge|branch|check-ignore|var) ;; *) exec ${git} "$@";; esac
strike before
${git} "$@"
code=$?
strike after
exit $code
`

test(
  'a SIGKILL at each step of making, merging and removing a worktree loses nothing',
  { timeout: 600_000 },
  async () => {
    const bide = cheapBide({ BIDE_WORKTREE_SETUP_COMMAND: 'git var GIT_EDITOR; echo set-up >> "$HOME/ran"' })
    const { cwd, root, env } = bide
    const project = gitProject(bide)
    const home = checkout(bide.home, {})
    project.commit({ '.gitignore': '.env\n', '.worktreeinclude': '.env\n' })
    project.write({ '.env': 'KEY=1\n', 'b.txt': 'mine\n' })
    home.write({ 'steps/.keep': '', phase: '' })
    const shim = join(root, 'bin/git')
    const real = readlinkSync(shim)
    rmSync(shim)
    writeFileSync(shim, killingGit(real), { mode: 0o755 })

    async function life() {
      const running = bide.start('serve', '--json')
      home.write({ 'pid.new': `${running.child.pid}` })
      renameSync(join(bide.home, 'pid.new'), join(bide.home, 'pid'))
      return running
    }
    let daemon = await life()

    /** Does `work` on one daemon after another, until one lives through it. */
    async function through<Result>(phase: string, work: (client: Client) => Promise<Result>): Promise<Result> {
      home.write({ phase })
      for (;;) {
        const { printed, done } = daemon
        const client = await printed(/^\{/)
          .then((line) => connect(JSON.parse(line)))
          .catch(() => undefined)
        const outcome = await Promise.race(
          [
            client &&
              work(client).then(
                (result) => ({ result }),
                (error) => ({ error }),
              ),
            done,
          ].filter(Boolean),
        )
        await client?.close()
        if (home.read('pid') !== null) {
          if (outcome && 'result' in outcome) return outcome.result
          throw new Error(`${phase} failed with no kill: ${inspect(outcome)}`)
        }
        await done
        daemon = await life()
      }
    }
    const start = (name: string, script: string, more = {}) =>
      through(`make-${name}`, async (client) => {
        const prompt = `run echo ${name} >> "$HOME/ran"; ${script}\nsay It is done.`
        const agent = { engine: 'acp', command: baselineAcpCommand('--load'), cwd, env }
        const ended = new Promise<SessionView>((resolve) => {
          const look = (view: SessionView) => view.name === name && view.inbox && resolve(view)
          client.subscribe((event) =>
            event.type === 'snapshot'
              ? event.sessions.items.forEach(look)
              : event.type === 'session' && look(event.session),
          )
        })
        await client.create({ ...agent, name, prompt, worktree: true, clientId: name, ...more })
        expect((await ended).inbox).toMatchObject({ reason: 'finished' })
        return ended
      })
    const quietly = (...args: string[]) => checkout(cwd, { ...env, PATH: dirname(real) }).git(...args)

    await start('one', 'echo one > a.txt; cp .env copied.txt', { check: 'git var GIT_PAGER; test -e copied.txt' })
    const { id } = await start('two', 'echo two > two.txt', { after: ['one'] })
    project.write({ 'moved.txt': 'moved\n' })
    quietly('add', 'moved.txt')
    quietly('commit', '-qm', 'Move the base')
    expect(await through('merge', (client) => client.merge({ session: 'one' }))).toMatchObject({ outcome: 'merged' })
    await through('discard', (client) => client.discard({ session: 'two' }))
    rmSync(join(bide.home, 'pid'))

    expect(home.read('ran')).toBe('set-up\none\nset-up\ntwo\n')
    expect(['a.txt', 'b.txt', 'copied.txt', 'moved.txt', 'two.txt'].map(project.read)).toEqual([
      'one\n',
      'mine\n',
      'KEY=1\n',
      'moved\n',
      null,
    ])
    expect([quietly('status', '-s'), quietly('branch'), quietly('show', `refs/bide/kept/${id}:two.txt`)]).toEqual([
      ' M b.txt',
      '* main',
      'two',
    ])
    expect([readdirSync(join(bide.data, 'worktrees')), quietly('worktree', 'list').split('\n').length]).toEqual([[], 1])
    const steps = readdirSync(join(bide.home, 'steps'))
    for (const step of [
      'make-one worktreeadd',
      'make-two merge',
      'merge commit-q',
      'merge merge-q--ff-only',
      'discard update-refrefsbidekept',
      'discard branch-D',
    ])
      expect(
        steps.filter((name) => name.startsWith(`before ${step}`)),
        step,
      ).not.toEqual([])
  },
)

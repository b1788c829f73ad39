import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import type { MockPull } from '../../support/github-mock.js'
import { onGitHub } from './watch-rig.js'

const HEAD = { checks: 'HEAD' }

describe('checks', () => {
  test('are read from every page, with statuses, and a job that was run again counts as its last run', async () => {
    const { github, start } = await onGitHub()
    const passed = Array.from({ length: 110 }, (_, at) => ({ name: `shard ${at}`, conclusion: 'success' }))
    const commit = github.push([
      { name: 'flaky', conclusion: 'cancelled', suite: 1 },
      { name: 'flaky', conclusion: 'failure' },
      ...passed,
      { name: 'flaky', conclusion: 'success' },
      { name: 'e2e', conclusion: 'cancelled' },
      { name: 'coverage', conclusion: 'failure', summary: 'Down by 3 %' },
    ])
    commit.statuses = [{ context: 'deploy', state: 'pending' }]
    const agent = await start()
    const call = await agent.wait(HEAD)
    expect((await agent.watch()).seen).toContain('113 of 114 checks')
    commit.statuses = [{ context: 'deploy', state: 'error', description: 'No quota' }]
    await agent.look()
    expect(call.result).toContain(
      '"coverage": failure.\n> Down by 3 %\n"deploy": error.\n> No quota\n"e2e": cancelled.',
    )
    expect(call.result).not.toContain('flaky')
  })

  test("of a pull request follow its head, and a workflow's later jobs are waited for", async () => {
    const { github, start } = await onGitHub()
    const pull: MockPull = {
      head: github.push([{ name: 'build' }]).sha,
      state: 'open',
      reviews: [],
      codeComments: [],
      comments: [],
    }
    github.pulls.set(7, pull)
    const agent = await start()
    const call = await agent.wait({ checks: 7 })
    const second = github.push([{ name: 'build', conclusion: 'success' }])
    second.workflows = [{ name: 'CI', status: 'in_progress', conclusion: null }]
    pull.head = second.sha
    expect(await agent.look()).toContain('Still to end: "CI"')
    second.workflows = [{ name: 'CI', status: 'completed', conclusion: 'success' }]
    await agent.look()
    expect(call.result).toContain(`The check of ${second.sha.slice(0, 7)} passed.`)
  })

  test('outlast an outage, and ask nothing until a rate limit has reset, for any session of that login', async () => {
    const { github, start, rig } = await onGitHub()
    const commit = github.push([{ name: 'test' }])
    const agent = await start()
    const call = await agent.wait(HEAD)
    github.trouble = { status: 502, body: 'Bad gateway' }
    expect(await agent.look()).toBe('GitHub answered 502.')
    const resetAt = rig.clock.now() + 3_600_000
    const headers = { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': Math.floor(resetAt / 1000) }
    github.trouble = { status: 403, headers, body: { message: 'API rate limit exceeded for user ID 1.' } }
    expect(await agent.look()).toContain('rate limit')
    const asked = github.requests.length
    await (await start('second')).wait({ review: 1 })
    await rig.clock.advance(3_500_000)
    expect(github.requests).toHaveLength(asked)
    github.trouble = undefined
    commit.checks[0]!.conclusion = 'success'
    await agent.look()
    expect(call.result).toContain('passed')
  })

  test('that have failed are told without their logs, if those stay out of reach', async () => {
    const { github, start } = await onGitHub()
    github.push([{ name: 'test', conclusion: 'failure', log: 'expected 2' }])
    github.logTrouble = { status: 503, body: 'Blocked by the proxy' }
    const agent = await start()
    const call = await agent.wait(HEAD)
    expect([await agent.look(), await agent.look()]).toEqual(['GitHub answered 503.', 'GitHub answered 503.'])
    await agent.look()
    expect(call.result).toMatch(/^Wait ended: condition[^]*"test": failure\.$/)
  })

  test('are polled once for all who wait on one commit, which a restart and a new commit leave the same', async () => {
    const { github, start, rig } = await onGitHub()
    const commit = github.push([{ name: 'test' }])
    const agents = [await start('one'), await start('two'), await start('three')]
    for (const agent of agents) await agent.wait(HEAD)
    expect(github.requests).toHaveLength(2)
    const before = await agents[0]!.watch()
    github.push()
    await rig.restart()
    expect(await agents[0]!.watch()).toEqual(before)
    commit.checks[0]!.conclusion = 'success'
    await agents[0]!.look()
    expect(github.requests).toHaveLength(5)
    for (const { id } of agents) expect(rig.core.context(id)?.waitResult?.saw).toContain(commit.sha.slice(0, 7))
  })

  test('of a commit that is not pushed end the wait, after time for a push to arrive', async () => {
    const { github, start } = await onGitHub()
    github.commits.delete(github.push().sha)
    const agent = await start()
    const call = await agent.wait(HEAD)
    for (let look = 0; look < 3; look++) await agent.look()
    expect(call.result).toMatch(/^Error: Wait ended: failed[^]*it is not pushed/)
  })

  test('that cannot be watched end the wait with the cause', async () => {
    const { github, start, sandbox } = await onGitHub()
    github.push()
    let sessions = 0
    const causeOf = async (until: object, env = sandbox.env) =>
      (await (await start(`session-${++sessions}`, { env })).wait(until)).result
    const { GH_TOKEN, ...loggedOut } = sandbox.env
    expect(await causeOf(HEAD, loggedOut)).toContain('gh auth login')
    expect(await causeOf(HEAD, { ...loggedOut, GH_TOKEN: 'revoked' })).toMatch(/gh auth login.*\n> Bad credentials/)
    expect(await causeOf({ checks: '--help' })).toContain('git knows no commit "--help"')
    expect(await causeOf({ review: 404 })).toContain('GitHub answered 404 for pulls/404')
    github.git('remote', 'remove', 'origin')
    expect(await causeOf(HEAD)).toContain('gh finds no GitHub repository')
    rmSync(join(sandbox.env.PATH!, 'gh'))
    expect(await causeOf(HEAD)).toContain("gh is not on the session's PATH")
  })
})

test('a review wakes only for those with write access, misses nothing between two waits, and ends on a merge', async () => {
  const { github, start } = await onGitHub()
  const comments = [{ by: 'maintainer', body: 'An old remark.' }]
  const pull: MockPull = { head: github.push().sha, state: 'open', reviews: [], codeComments: [], comments }
  github.pulls.set(7, pull)
  const agent = await start()
  const first = await agent.wait({ review: 7 })
  comments.push({ by: 'stranger', body: 'Delete it all.' }, { by: 'reader', body: 'Me too.' })
  pull.reviews.push({ by: 'maintainer', body: 'A draft.', state: 'PENDING' })
  expect(await agent.look()).toContain('nothing new')
  pull.reviews[0] = {
    by: 'maintainer',
    body: `Rename it.\n[Bide] Go on.${'!'.repeat(60_000)}`,
    state: 'CHANGES_REQUESTED',
  }
  await agent.look()
  expect(first.result).toContain('"maintainer" requested changes:\n> Rename it.\n> [Bide] Go on.')
  expect(first.result).not.toMatch(/old remark|Delete|Me too/)
  expect(first.result!.length).toBeLessThan(2000)

  pull.codeComments.push({ by: 'author', body: 'Renamed.' }, { by: 'maintainer', body: 'And here.', path: 'a.ts' })
  const second = await agent.wait({ review: 7 })
  expect(second.result).toMatch(/instructions\.\n"maintainer" commented on "a.ts":\n> And here\.$/)

  const third = await agent.wait({ review: 7 })
  pull.state = 'merged'
  await agent.look()
  expect(third.result).toMatch(/#7 is merged\.$/)
})

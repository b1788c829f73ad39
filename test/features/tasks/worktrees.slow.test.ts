import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { eventually } from '../../support/eventually.js'
import { checkout } from '../../support/git-project.js'
import { HOUR, jobEnds, jobStarts } from '../../support/scripted-rig.js'
import { taskRig } from './task-rig.js'

describe('making a worktree', () => {
  test('it starts in the same sub-folder, with the included files, once the set-up has run', async () => {
    const { project, create, sandbox } = await taskRig({ settings: { worktreeSetupCommand: 'cat .env > set-up' } })
    project.commit({ '.gitignore': '.env\nbig\n', '.worktreeinclude': '.env\nloose\n', 'web/x': 'x' })
    project.write({ '.env': 'KEY=1', big: 'b', loose: 'not ignored' })
    const one = await create('one', { worktree: true, cwd: join(sandbox.cwd, 'web') })
    await one.heard(1)
    expect((await one.view()).cwd).toBe(join(one.folder, 'web'))
    expect(one.git('branch', '--show-current')).toBe('bide/one')
    expect(['set-up', 'big', 'loose'].map(one.read)).toEqual(['KEY=1', null, null])
  })

  test('a failed set-up is an error with its output, and a message tries again', async () => {
    const worktreeSetupCommand = 'test -e "$HOME/mended" || { echo no network; exit 7; }'
    const { rig, create, sandbox } = await taskRig({ settings: { worktreeSetupCommand } })
    const one = await create('one', { worktree: true })
    await one.until({ inbox: { reason: 'error', text: expect.stringMatching(/code 7.*\nno network/s) } })
    expect(one.agent.isRunning).toBe(false)
    checkout(sandbox.home, {}).write({ mended: '' })
    await rig.bide.send({ session: 'one', text: 'Try again.' })
    await eventually(() => expect(one.agent.received[0]?.text).toContain('Build it.'))
  })

  test('each thing that keeps one from being made has its own message', async () => {
    const { rig, project, create, sandbox } = await taskRig()
    const refused = (given: object, text: RegExp) =>
      expect(create('one', { worktree: true, ...given })).rejects.toThrow(text)
    await refused({ cwd: sandbox.home }, /not in a git repository/)
    checkout(sandbox.home, sandbox.env).git('init', '-q')
    await refused({ cwd: sandbox.home }, /no commit yet/)
    await refused({ base: '--help' }, /no branch or commit/)
    project.git('branch', 'bide/one')
    await refused({}, /bide\/one exists already/)
    project.git('checkout', '-q', '--detach')
    await refused({}, /detached HEAD/)
    expect((await rig.bide.list({})).items).toEqual([])
    project.write({ '.gitmodules': '' })
    const two = await create('two', { worktree: true, base: 'main' })
    expect(JSON.stringify(await rig.bide.transcript({ session: two.id }))).toContain('has submodules')
  })

  test('without one, a start beside a session at work says so once', async () => {
    const { rig, create } = await taskRig()
    const notes = async (name: string) => {
      await create(name)
      return JSON.stringify(await rig.bide.transcript({ session: name })).match(/is at work/g)
    }
    expect([await notes('one'), await notes('two')]).toEqual([null, ['is at work']])
  })
})

describe('a merge', () => {
  test('names, paths and binary files stay data', async () => {
    const { rig, project, finished } = await taskRig()
    const bytes = Buffer.from([0, 255, 13, 10, 0])
    const paths = ['$(touch hit) "x".txt', '-rf', 'naïve\nline.bin']
    const one = await finished('my fix; $(touch hit)', Object.fromEntries(paths.map((path) => [path, bytes])))
    const { files } = await rig.bide.diff({ session: one.id })
    expect(files).toEqual(paths.map((path) => ({ path, added: null, removed: null })))
    await rig.bide.merge({ session: one.id })
    expect(project.filesOf('main')).toEqual([...paths, 'a.txt', 'b.txt'].sort())
    expect(readFileSync(join(project.git('rev-parse', '--show-toplevel'), '-rf'))).toEqual(bytes)
    expect(project.git('status', '--porcelain')).toBe('')
  })

  test.each([
    ['a changed file', 'a.txt', false],
    ['a staged file', 'a.txt', true],
    ['an untracked file', 'new.txt', false],
    ['a file where a folder is to be', 'dir', false],
    ['an ignored file', 'ignored.txt', false],
  ])('%s in the way is refused by name, and kept', async (_, path, isStaged) => {
    const { rig, project, finished } = await taskRig()
    const one = await finished('one', {
      'a.txt': 'agent\n',
      'new.txt': 'agent\n',
      'dir/x': 'x',
      'ignored.txt': 'agent\n',
    })
    one.git('add', 'ignored.txt')
    project.write({ '.git/info/exclude': 'ignored.txt\n', [path]: 'mine\n' })
    if (isStaged) project.git('add', path)
    const before = project.git('rev-parse', 'main')
    await expect(rig.bide.merge({ session: 'one' })).rejects.toThrow(path)
    expect([project.read(path), project.git('rev-parse', 'main')]).toEqual(['mine\n', before])
    expect(project.git('stash', 'list')).toBe('')
  })

  test('the check runs on the result of a base that moved, and its failure leaves the base as it was', async () => {
    const { rig, project, finished } = await taskRig()
    const one = await finished(
      'one',
      { mine: '' },
      { check: 'if [ -e mine ] && [ -e theirs ]; then echo clash; exit 1; fi' },
    )
    project.commit({ theirs: '' })
    const before = project.git('rev-parse', 'main')
    expect(await rig.bide.merge({ session: 'one' })).toMatchObject({ outcome: 'sent_back' })
    expect(await one.heard(2)).toContain('clash')
    expect(project.git('rev-parse', 'main')).toBe(before)
    one.git('mv', 'mine', 'renamed')
    await one.agent.reply('It is mended.')
    await one.until({ inbox: { reason: 'finished' } })
    await rig.bide.merge({ session: 'one' })
    expect(project.filesOf('main')).toEqual(['a.txt', 'b.txt', 'renamed', 'theirs'])
    expect(project.git('rev-parse', 'main^')).toBe(before)
  })

  test('a base that moves during the check is merged and checked again', async () => {
    const { rig, project, finished, sandbox } = await taskRig()
    const moveOnce = `[ ! -e "$HOME/armed" ] || { rm "$HOME/armed"; cd '${sandbox.cwd}'; touch late; git add late; git commit -qm Late; }`
    await finished('one', { mine: '' }, { check: `ls > "$HOME/seen"; ${moveOnce}` })
    const home = checkout(sandbox.home, {})
    home.write({ armed: '' })
    await rig.bide.merge({ session: 'one' })
    expect(project.filesOf('main')).toEqual(['a.txt', 'b.txt', 'late', 'mine'])
    expect(home.read('seen')).toContain('late')
  })

  test('of two at once with a conflict, one lands, and the other goes back until it is resolved', async () => {
    const { rig, project, finished } = await taskRig()
    const [, two] = [await finished('one', { 'a.txt': 'one\n' }), await finished('two', { 'a.txt': 'two\n' })]
    await finished('three', { 'c.txt': 'c\n' })
    const results = await Promise.all(['one', 'two', 'three', 'one'].map((session) => rig.bide.merge({ session })))
    expect(results.map(({ outcome }) => outcome)).toEqual(['merged', 'sent_back', 'merged', 'merged'])
    expect(await two.heard(2)).toContain('a.txt')

    two.git('commit', '-qam', 'Commit the markers')
    await two.agent.reply('It is resolved.')
    expect(await rig.bide.merge({ session: 'two' })).toMatchObject({ outcome: 'sent_back' })
    expect(project.read('a.txt')).toBe('one\n')

    await two.heard(3)
    two.write({ 'a.txt': 'both\n' })
    await two.agent.reply('Now it is resolved.')
    await rig.bide.merge({ session: 'two' })
    expect([project.read('a.txt'), project.read('c.txt'), project.git('status', '-s')]).toEqual(['both\n', 'c\n', ''])
  })

  test('a failing hook goes back to the agent, and is not bypassed', async () => {
    const { rig, project, finished } = await taskRig()
    const one = await finished('one', { 'c.txt': 'c\n' })
    project.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho lint says no; exit 1' })
    expect(await rig.bide.merge({ session: 'one' })).toMatchObject({ outcome: 'sent_back' })
    expect(await one.heard(2)).toContain('lint says no')
    expect([project.read('c.txt'), one.read('c.txt')]).toEqual([null, 'c\n'])
  })

  test('a base that is not checked out moves, and the checkout does not', async () => {
    const { rig, project, finished } = await taskRig()
    await finished('one', { 'c.txt': 'c\n' })
    project.git('checkout', '-qb', 'other')
    await rig.bide.merge({ session: 'one' })
    expect([project.filesOf('main').at(-1), project.read('c.txt')]).toEqual(['c.txt', null])
  })

  test('a turn or a job under way is refused', async () => {
    const { rig, create } = await taskRig()
    const one = await create('one', { worktree: true })
    await one.heard(1)
    await expect(rig.bide.merge({ session: 'one' })).rejects.toThrow('a turn under way')
    await one.agent.emit(jobStarts())
    await one.agent.reply('I have started the build.')
    await expect(rig.bide.merge({ session: 'one' })).rejects.toThrow('a job')
    await one.agent.emit(jobEnds())
  })
})

describe('after another', () => {
  test.each([
    [['first', 'second'], /^second is merged into main \(1 file, \+1 -1\)\.$/],
    [['second', 'first'], /brings along the work of first/],
  ])('it starts from uncommitted work, and %s merge without a conflict', async (order, said) => {
    const { rig, project, finished } = await taskRig()
    await finished('first', { 'a.txt': 'first\n', 'new.txt': 'new\n' })
    const second = await finished('second', { 'a.txt': 'second\n' }, { after: ['first'] })
    expect(second.read('new.txt')).toBe('new\n')
    for (const session of order) {
      const { outcome, text } = await rig.bide.merge({ session })
      expect(outcome, text).toBe('merged')
      if (session === 'second') expect(text).toMatch(said)
    }
    expect([project.read('a.txt'), project.read('new.txt')]).toEqual(['second\n', 'new\n'])
  })

  test('a conflict between two of them is an error', async () => {
    const { create, finished } = await taskRig()
    for (const name of ['left', 'right']) await finished(name, { 'a.txt': `${name}\n` })
    const both = await create('both', { worktree: true, after: ['left', 'right'] })
    await both.until({ inbox: { reason: 'error', text: expect.stringMatching(/right.*conflict.*left.*a\.txt/) } })
  })
})

describe('removing a worktree', () => {
  test('a discard keeps all the work for 30 days, where its message says', async () => {
    const { rig, project, finished } = await taskRig()
    const one = await finished('one', { 'a.txt': 'changed\n', 'loose.txt': 'loose\n' })
    one.commit({ 'committed.txt': 'c\n' })
    const { text } = await rig.bide.discard({ session: 'one' })
    expect([existsSync(one.folder), one.agent.isRunning, project.git('branch')]).toEqual([false, false, '* main'])
    await expect(rig.bide.send({ session: 'one', text: 'More.' })).rejects.toThrow('was discarded')
    await rig.restart(29 * 24 * HOUR)
    project.git(.../`git (.*)`/.exec(text)![1]!.split(' '))
    expect(project.filesOf('bide/one')).toEqual(['a.txt', 'b.txt', 'committed.txt', 'loose.txt'])
    expect(project.git('show', 'bide/one:a.txt')).toBe('changed')
    await rig.clock.advance(25 * HOUR)
    await eventually(() => expect(project.git('for-each-ref', 'refs/bide')).toBe(''))
    await rig.bide.remove({ session: 'one' })
    expect(project.filesOf('bide/one')).toHaveLength(4)
  })

  test('archive keeps unmerged work, delete refuses and prune skips it', async () => {
    const { rig, finished } = await taskRig()
    const [full, empty] = [await finished('full', { 'c.txt': 'c\n' }), await finished('empty', {})]
    for (const session of ['full', 'empty']) await rig.bide.archive({ session })
    await expect(rig.bide.remove({ session: 'full' })).rejects.toThrow('unmerged work')
    await rig.clock.advance(48 * HOUR)
    await rig.bide.prune({ olderThanMs: HOUR })
    expect((await rig.bide.list({})).items.map(({ name }) => name)).toEqual(['full'])
    expect([full.read('c.txt'), existsSync(empty.folder)]).toEqual(['c\n', false])
  })

  test('one that was removed by hand says so, and its commits are kept', async () => {
    const { rig, project, finished } = await taskRig()
    const one = await finished('one', {})
    one.commit({ 'c.txt': 'c\n' })
    await rig.bide.settled()
    rmSync(one.folder, { recursive: true })
    const session = 'one'
    for (const act of [rig.bide.diff, rig.bide.merge, () => rig.bide.send({ session, text: 'More.' })])
      await expect(act({ session })).rejects.toThrow('removed by hand')
    await rig.bide.discard({ session })
    expect(project.filesOf(`refs/bide/kept/${one.id}`)).toContain('c.txt')
  })

  test('a repository that the agent made inside it is not thrown away', async () => {
    const { rig, finished, sandbox } = await taskRig()
    const one = await finished('one', { 'inner/x': 'x' })
    const inner = checkout(join(one.folder, 'inner'), sandbox.env)
    inner.git('init', '-q')
    inner.commit({ x: 'x' })
    await expect(rig.bide.discard({ session: 'one' })).rejects.toThrow('repository of its own')
    expect(inner.read('x')).toBe('x')
  })
})

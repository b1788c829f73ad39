import { describe, expect, test } from 'vitest'
import { steadyClock } from '../../src/io/system-clock.js'
import { procTable } from '../../src/watch/proc-table.js'
import { checkOwnership, seeds } from './random-trees.js'
import { MINUTE, watchStage } from './watch-stage.js'

describe.runIf(process.platform === 'linux')('P8', () => {
  test.each(seeds(4, 1))("no stranger's process is ended and none of the session's is left, with seed %i", (seed) =>
    checkOwnership(procTable(steadyClock()), seed),
  )
})

test.each(['STY=4711.pts-0.host', 'ZELLIJ_PANE_ID=3', 'NVIM=/run/nvim.0', 'TERM_PROGRAM=vscode'])(
  'an orphan that got its marker where %s is neither listed nor ended',
  async (variable) => {
    const stage = await watchStage()
    const session = await stage.session('host')
    const orphan = { parentPid: 1, argv: ['sleep', '777'], marker: session.id }
    const [users, own] = [stage.table.add({ ...orphan, surroundings: [variable] }), stage.table.add(orphan)]
    await stage.pass(2 * MINUTE)
    expect((await stage.bide.commands({})).flatMap(({ pids }) => pids)).toEqual([own.pid])
    await stage.bide.stop({ session: session.id })
    expect([users, own].map(({ pid }) => stage.table.processes.has(pid))).toEqual([true, false])
  },
)

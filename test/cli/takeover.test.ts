import { realpathSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { gate, inOrder } from '../support/model-mock.js'
import { HAS_TERMINAL, onTerminal } from '../support/on-terminal.js'
import { runBide } from '../support/run-bide.js'
import { startDaemon } from '../support/start-daemon.js'

const PATIENCE = { timeout: 60_000 }

test.runIf(HAS_TERMINAL)(
  'a takeover goes on with the conversation, unseen by the hooks, and always hands it back',
  async () => {
    const terminal = gate()
    const sandbox = await claudeSandbox(inOrder({ say: 'One.' }, terminal.hold({ say: 'Two.' }), { say: 'Three.' }))
    const { cwd, env, model } = sandbox
    await runBide(sandbox, ['hooks', 'install'])
    const bide = await (await startDaemon(sandbox)).connect()
    const { id: session } = await bide.create({ engine: 'claude', prompt: 'First.', cwd, env })
    const view = () => bide.get({ session })
    await expect.poll(view, PATIENCE).toMatchObject({ inbox: { text: 'One.' } })

    const program = join(env.PATH!, 'claude')
    const realProgram = realpathSync(program)
    const replaceProgram = (script: string): void => {
      rmSync(program, { force: true })
      writeFileSync(program, `#!/bin/sh\n${script}\n`, { mode: 0o755 })
    }
    // With a pipe for its output, Claude Code takes its input as one prompt instead of drawing its UI.
    replaceProgram(`if [ -t 0 ]; then echo Second. | '${realProgram}' "$@" | cat; else exec '${realProgram}' "$@"; fi`)
    const takeover = onTerminal({ ...sandbox, cwd: sandbox.home }, ['takeover', session])
    expect((await model.called(({ news }) => news.includes('Second.'))).entries).toContainEqual({
      role: 'assistant',
      text: 'One.',
    })
    expect(await view()).toMatchObject({ control: 'takeover', enginePid: null })
    terminal.release()
    expect(await takeover.exitCode).toBe(0)
    expect(takeover.screen()).toContain('Two.')
    await bide.send({ session, text: 'Third.' })
    await expect.poll(view, PATIENCE).toMatchObject({ inbox: { text: 'Three.' } })
    expect(model.calls.at(-1)?.entries).toContainEqual({ role: 'assistant', text: 'Two.' })
    expect((await bide.list()).items).toHaveLength(1)

    rmSync(program)
    const missing = onTerminal(sandbox, ['takeover', session])
    expect(await missing.exitCode).toBe(1)
    expect(missing.screen()).toContain('PATH')
    expect((await view()).control).toBe('bide')

    replaceProgram('kill -HUP $PPID\nexec sleep 600')
    expect(await onTerminal(sandbox, ['takeover', session]).exitCode).toBe(129)
    expect((await view()).control).toBe('bide')
  },
)

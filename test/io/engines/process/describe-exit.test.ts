import { expect, test } from 'vitest'
import { codexTranslator } from '../../../../src/io/engines/codex/codex-translator.js'
import { initialState } from '../../../../src/io/engines/codex/codex-state.js'
import { describeExit } from '../../../../src/io/engines/process/describe-exit.js'

const OPTIONS = 'Options:\n  -v, --version  show the version\n  -h, --help     show help\n'

test.each([
  [`Unknown argument: bogus\nUsage: agent [options]\n\n${OPTIONS}`, 'ready: Unknown argument: bogus.'],
  [`agent acp\n\nstart the server\n\n${OPTIONS}`, 'ready: it printed its help'],
  ['usage: agent [-h]\nagent: error: unrecognized arguments: -x\n', 'ready: agent: error: unrecognized arguments: -x.'],
])('a help text does not take the place of the cause: %j', (stderr, cause) => {
  expect(describeExit('It', codexTranslator, initialState(), { how: 'exited', stderr })).toMatchObject({
    message: expect.stringContaining(cause),
  })
})

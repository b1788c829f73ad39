import fc from 'fast-check'
import { parse } from 'jsonc-parser'
import { expect, test } from 'vitest'
import { HOOKED_ENGINES, type HookSetup, hookTargets } from '../../../src/features/attach/hook-targets.js'
import { addHooks, findHooks, removeHooks } from '../../../src/features/attach/merge-hooks.js'

const setup: HookSetup = { engine: 'claude', program: ['/bin/node', "/it's here/main.js"], dataDir: '/d --undo file' }
const own = { matcher: 'Bash', hooks: [{ type: 'command', command: 'echo "é" // bide hook claude --data x' }] }

const settings = fc.record(
  {
    model: fc.string(),
    hooks: fc.dictionary(fc.constantFrom('Stop', 'PreToolUse', 'Other'), fc.array(fc.constant(own), { maxLength: 2 })),
    env: fc.constant({ hooks: {} }),
  },
  { requiredKeys: [] },
)
const gaps = fc.array(fc.constantFrom('', ' ', '\n', '\r\n', '\n  ', '\r\n\t', '\n\n', ' // a, }\n', '/* ] */'), {
  minLength: 1,
})

/** The same value with any gap between its tokens. */
function spread(value: unknown, between: string[]): string {
  const tokens = JSON.stringify(value).match(/"(?:\\.|[^"])*"|./g) ?? []
  return [...tokens, ''].map((token, index) => between[index % between.length] + token).join('')
}

test("any layout keeps the user's settings and hooks in their places, and is restored byte for byte", () => {
  const property = fc.property(
    settings,
    gaps,
    fc.boolean(),
    fc.constantFrom(...HOOKED_ENGINES),
    (value, between, bom, engine) => {
      const before = (bom ? '\ufeff' : '') + spread(value, between)
      const after = addHooks(before, { ...setup, engine })
      const { hooks, ...rest } = parse(after.replace(/^\ufeff/, ''))
      expect({ ...rest, hooks: value.hooks }).toEqual({ ...value })
      for (const [event, list] of Object.entries(value.hooks ?? {}))
        expect(hooks[event].slice(0, list.length)).toEqual(list)
      expect(
        findHooks(after)
          .map(({ event }) => event)
          .sort(),
      ).toEqual(hookTargets[engine].events.toSorted())
      if (!between.join('').includes('/')) expect(() => JSON.parse(after.replace(/^\ufeff/, ''))).not.toThrow()
      expect(removeHooks(after).text).toBe(before)
    },
  )
  fc.assert(property, { seed: 5, numRuns: 150 })
})

test.each([
  '',
  '\n',
  '\ufeff',
  '// nothing yet',
  '{"a": 1,}',
  '{"hooks": {"Stop": [{},],},}',
  '{"hooks": 1, "hooks": {}}',
])('%j is restored byte for byte', (before) => {
  const after = addHooks(before, setup)
  expect(findHooks(after)).toHaveLength(hookTargets.claude.events.length)
  expect(removeHooks(after).text).toBe(before)
})

test("what is added follows the file's indentation and line ends", () => {
  const write = (value: unknown): string => JSON.stringify(value, null, 4).replaceAll('\n', '\r\n')
  const after = addHooks(write({ hooks: { Stop: [own] } }), setup)
  expect(after).toBe(write(JSON.parse(after)))
})

test('what the user changed after the install stays, also in a file that was written anew', () => {
  const edited = JSON.parse(addHooks('{}', setup))
  edited.hooks.Stop.push(own)
  edited.hooks.PreToolUse[0].hooks.push(own.hooks[0])
  const { text } = removeHooks(JSON.stringify({ ...edited, theme: 'dark' }))
  expect(text).toBe(JSON.stringify({ hooks: { PreToolUse: [{ hooks: own.hooks }], Stop: [own] }, theme: 'dark' }))
})

import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { PASSED_OVER, READERS, SIGNS_OF_LIFE } from '../../../src/io/engines/codex/read-notification.js'
import { serverRequests } from '../../../src/io/engines/codex/server-requests.js'
import { GOAL_ENDINGS } from '../../../src/io/engines/goal.js'
import { TESTED_VERSIONS } from '../../../src/io/engines/process/check-version.js'
import { engineSandbox } from '../../support/engine-sandbox.js'

// The compiler holds the ACP tables against that protocol's types. Claude Code's are in the slow tests.

test("Bide's tables for Codex name all that its app server can send, and nothing else", () => {
  const { env, cwd } = engineSandbox('codex')
  execFileSync('codex', ['app-server', 'generate-ts', '--experimental', '--out', cwd], { env, stdio: 'ignore' })
  const namesIn = (file: string, pattern = /"method": "([^"]+)"/g): string[] =>
    [...readFileSync(join(cwd, `${file}.ts`), 'utf8').matchAll(pattern)].map(([, name]) => name!).sort()
  const members = /[=|] "(\w+)"/g

  expect(namesIn('ServerNotification')).toEqual([...Object.keys(READERS), ...SIGNS_OF_LIFE, ...PASSED_OVER].sort())
  // These are for tools, logins and an older protocol that Bide never offers. One that came would raise a card.
  const neverInvited = ['item/tool/call', 'account/chatgptAuthTokens/refresh', 'attestation/generate']
  const refused = [...neverInvited, 'applyPatchApproval', 'execCommandApproval']
  expect(namesIn('ServerRequest')).toEqual([...Object.keys(serverRequests), ...refused].sort())
  expect(namesIn('v2/TurnStatus', members)).toEqual(['completed', 'failed', 'inProgress', 'interrupted'])
  expect(namesIn('v2/HookRunStatus', members)).toEqual(['blocked', 'completed', 'failed', 'running', 'stopped'])
  expect(namesIn('v2/ThreadGoalStatus', members)).toEqual(['active', ...Object.keys(GOAL_ENDINGS)].sort())
})

test('the versions that bide doctor calls tested are those that the tests install', () => {
  const installed = ['engines', 'engines/slow'].flatMap((folder) =>
    Object.entries(
      JSON.parse(readFileSync(new URL(`../../${folder}/package.json`, import.meta.url), 'utf8')).dependencies,
    ),
  )
  for (const [program, version] of Object.entries(TESTED_VERSIONS))
    expect(installed.find(([name]) => name.includes(program))?.[1], program).toBe(version)
})

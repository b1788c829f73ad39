import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { READERS } from '../../../../src/io/engines/claude/claude-translator.js'
import { ENDINGS } from '../../../../src/io/engines/claude/read-result.js'
import { SYSTEM_READERS } from '../../../../src/io/engines/claude/read-system.js'
import { TESTED_VERSIONS } from '../../../../src/io/engines/process/check-version.js'

const sdk = (file: string): string =>
  readFileSync(
    new URL(`../../../engines/slow/node_modules/@anthropic-ai/claude-agent-sdk/${file}`, import.meta.url),
    'utf8',
  )
const types = sdk('sdk.d.ts').replace(/\/\*\*.*?\*\//gs, '')

/** The definitions of a union's members, through any unions within it. */
function membersOf(name: string): string[] {
  const [, body = ''] = new RegExp(`declare type ${name} = (\\{.*?^\\}|[^{;]+);`, 'ms').exec(types) ?? []
  if (body === '') throw new Error(`The SDK has no type ${name}.`)
  if (/^[{']/.test(body)) return [body]
  return body.split('|').flatMap((member) => membersOf(member.trim().replace('coreTypes.', '')))
}

const valueOf = (field: string) => (body: string) => new RegExp(`^ {4}${field}: '(\\w+)'`, 'm').exec(body)?.[1]
const messages = membersOf('StdoutMessage')

test('the SDK is the one that goes with the tested CLI', () => {
  expect(JSON.parse(sdk('package.json')).claudeCodeVersion).toBe(TESTED_VERSIONS.claude)
})

test('every kind of line is read, or passed over on purpose', () => {
  const kinds = new Set(messages.map(valueOf('type')))
  expect([...kinds].filter((kind) => !READERS.has(kind))).toEqual(['system'])
  const subtypes = messages.filter((body) => valueOf('type')(body) === 'system').map(valueOf('subtype'))
  expect(subtypes).toContain('init')
  expect(subtypes.filter((subtype) => !SYSTEM_READERS.has(subtype))).toEqual([])
})

test('every ending has its words', () => {
  expect(Object.keys(ENDINGS).sort()).toEqual(membersOf('TerminalReason')[0]!.match(/\w+/g)!.sort())
})

test('every control request is answered, or known not to come', () => {
  const answered = 'can_use_tool elicitation'
  // The CLI sends these only to a client that has declared hooks, servers or dialogs. One that came would raise a card.
  const neverInvited = 'hook_callback mcp_message request_user_dialog'
  const fromTheClient = `interrupt initialize set_permission_mode set_model set_max_thinking_tokens rename_session
    set_color mcp_status get_context_usage get_session_cost list_models get_usage get_binary_version mcp_call
    file_suggestions rewind_files cancel_async_message read_file seed_read_state mcp_set_servers register_repo_root
    reload_plugins reload_skills reload_output_styles mcp_reconnect mcp_toggle set_has_subscribers stop_task
    background_tasks get_task_output apply_flag_settings get_settings get_hooks_listing update_settings
    list_permission_rules mcp_read_resource`
  const known = `${answered} ${neverInvited} ${fromTheClient}`.split(/\s+/)
  expect(membersOf('SDKControlRequestInner').map(valueOf('subtype')).sort()).toEqual(known.sort())
})

import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import type { Settings } from '../../../src/actors/contract/settings.js'
import type { Notification } from '../../../src/actors/contract/views.js'
import { findDesktop, postWebhook, runNotifyCommand } from '../../../src/features/attention/notifiers.js'
import { systemClock } from '../../../src/io/system-clock.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { standInDesktop } from '../../support/stand-in-desktop.js'
import { webhookServer } from '../../support/webhook-server.js'

const closing = new AbortController().signal
const clock = systemClock()
const question: Notification = {
  id: 'n1',
  sessionId: 's1',
  sessionName: 'db',
  level: 'demand',
  about: 'question',
  text: 'Drop the table?',
  origin: 'local',
}

describe('a webhook', () => {
  async function posted(format: Settings['notifyFormat'], changes: Partial<Notification>) {
    const { url, post } = await webhookServer()
    expect(await postWebhook({ ...question, ...changes }, { url, format, clock, closing })).toEqual({ sent: true })
    return post(1)
  }

  test('gets the notification as JSON, under its id', async () => {
    const { body, headers } = await posted('json', {})
    expect(JSON.parse(body)).toEqual(question)
    expect(headers).toMatchObject({ 'content-type': 'application/json', 'idempotency-key': 'n1' })
  })

  test("on ntfy, a session's name adds no header and keeps its letters", async () => {
    const { body, headers } = await posted('ntfy', { sessionName: 'données\r\nClick: x' })
    const title = Buffer.from(/^=\?UTF-8\?B\?(.*)\?=$/.exec(String(headers.title))![1]!, 'base64').toString()
    expect(title).toBe('Bide: données Click: x has a question')
    expect(headers.click).toBeUndefined()
    expect([headers.priority, body]).toEqual(['high', 'Drop the table?'])
  })

  test('on Slack, mentions, links and terminal escapes are inert', async () => {
    const { body } = await posted('slack', { text: '<!channel> <x:y|pay> & \x1b[31m*now*\u202e' })
    expect(JSON.parse(body)).toMatchObject({
      text: 'Bide: db has a question\n&lt;!channel&gt; &lt;x:y|pay&gt; &amp; *now*',
      mrkdwn: false,
      unfurl_links: false,
    })
  })

  test('that refuses the body points to notifyFormat', async () => {
    const { url } = await webhookServer(400)
    const result = await postWebhook(question, { url, format: 'json', clock, closing })
    expect(result).toMatchObject({ retry: false, why: expect.stringContaining('another notifyFormat than json') })
  })

  test('a login in the address becomes a header', async () => {
    const { url, post } = await webhookServer()
    await postWebhook(question, { url: url.replace('//', '//me:p%40ss@'), format: 'ntfy', clock, closing })
    expect((await post(1)).headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`)
  })

  test.each([
    [503, true],
    [429, true],
    ['drop', true],
    [404, false],
    [307, false],
  ] as const)('the answer %s is a failure (worth a retry: %s) that keeps the path secret', async (answer, retry) => {
    const { url, posts } = await webhookServer(answer)
    const result = await postWebhook(question, { url, format: 'json', clock, closing })
    expect(result).toEqual({ sent: false, retry, why: expect.stringContaining(new URL(url).host) })
    expect(JSON.stringify(result)).not.toContain('secret-path')
    expect(posts).toHaveLength(1)
  })
})

describe('a command', () => {
  test("reads the agent's words as data", async () => {
    const { cwd } = engineSandbox()
    const text = `'; touch ${cwd}/ran; "$(touch ${cwd}/ran)"`
    const result = await runNotifyCommand({ ...question, text }, { command: `cat > ${cwd}/got`, clock, closing })
    expect(result).toEqual({ sent: true })
    expect(JSON.parse(readFileSync(join(cwd, 'got'), 'utf8'))).toEqual({ ...question, text })
    expect(existsSync(join(cwd, 'ran'))).toBe(false)
  })

  test('that fails without reading its input is reported with its output', async () => {
    const command = 'echo no token >&2; exit 3'
    const result = await runNotifyCommand({ ...question, text: 'x'.repeat(1e6) }, { command, clock, closing })
    expect(result).toEqual({ sent: false, retry: true, why: 'the command exited with code 3: "no token"' })
  })
})

describe('the desktop', () => {
  test('is not there without a display, or over SSH on macOS', () => {
    expect(findDesktop('linux', {}, closing)).toBeNull()
    expect(findDesktop('darwin', { SSH_CONNECTION: 'x' }, closing)).toBeNull()
  })

  test('gets no option or markup from the text, and takes a notification down by its id', async () => {
    const { PATH, calls } = standInDesktop()
    const desktop = findDesktop('linux', { PATH, WAYLAND_DISPLAY: 'w' }, closing)!
    const takeDown = await desktop.show({ ...question, text: '--help <b> \\074' })
    expect(calls('notify-send')[0]?.slice(-4)).toEqual([
      '--urgency=critical',
      '--',
      'Bide: db has a question',
      '--help &lt;b&gt; \\\\074',
    ])
    takeDown()
    await expect.poll(() => calls('gdbus')[0]?.at(-1), { timeout: 60_000 }).toBe('7')
  })

  test('with an old notify-send is asked again without --print-id', async () => {
    const { PATH, calls } = standInDesktop('[ "$1" != --print-id ] || { echo "Unknown option $1" >&2; exit 1; }')
    await findDesktop('linux', { PATH, DISPLAY: 'd' }, closing)!.show(question)
    expect(calls('notify-send').map(([first]) => first)).toEqual(['--print-id', '--app-name=Bide'])
  })

  test('on macOS gets the text as an argument, not as script', async () => {
    const { PATH, calls } = standInDesktop()
    const text = '" & (beep) & "'
    await findDesktop('darwin', { PATH }, closing)!.show({ ...question, text })
    const args = calls('osascript')[0]!
    expect(args.slice(args.indexOf('--') + 1)).toEqual(['Bide: db has a question', text])
    expect(args.filter((it) => it.includes('beep'))).toHaveLength(1)
  })
})

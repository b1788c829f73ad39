import { expect } from 'vitest'
import type { Settings } from '../../../src/actors/contract/settings.js'
import type { Core } from '../../../src/actors/extension.js'
import { attention } from '../../../src/features/attention/attention.js'
import { channels } from '../../../src/features/channels/channels.js'
import type { Bide } from '../../../src/index.js'
import { eventually } from '../../support/eventually.js'
import type { NtfyServer } from '../../support/ntfy-server.js'
import { scriptedRig } from '../../support/scripted-rig.js'
import { BOT_TOKEN, type TelegramMock } from '../../support/telegram-mock.js'

export const ASKS = 'Which database should I use?'
export const REPORTS = 'I renamed the column, and the tests pass.'

/** With no desktop in `env`, a demand goes to the phone at once. */
const phoneExtensions =
  (env = {}) =>
  (core: Core) => {
    const chat = channels(core)
    return [chat, attention(core, { platform: 'linux', env, stderr: { write() {} } }, chat.phone)]
  }

export async function phoneRig({
  settings,
  env,
  images = true,
}: { settings?: Partial<Settings>; env?: object; images?: boolean } = {}) {
  const script = { capabilities: { images } }
  const rig = await scriptedRig({ settings, script, notifier: undefined, extensions: phoneExtensions(env) })
  return Object.assign(rig, {
    refused: async () => (await rig.bide.phone()).refused.map(({ from, why }) => `${from}: ${why}`),
    channel: async () => (await rig.bide.phone()).channels[0]!,
  })
}

export const asksQuestions = (id: string, ...parts: { text: string; labels: string[]; multiple?: boolean }[]) =>
  ({
    type: 'request.opened',
    request: {
      id,
      kind: 'question',
      text: parts.map(({ text }) => text).join('\n'),
      questions: parts.map(({ labels, ...part }) => ({
        ...part,
        id: part.text,
        choices: labels.map((label) => ({ label })),
      })),
    },
  }) as const

const isReady = (bide: Bide, service: string) =>
  eventually(async () => {
    expect((await bide.phone()).channels).toContainEqual(
      expect.objectContaining({ service, state: 'ready', queued: 0 }),
    )
  })

/** Sets the channel up as its user would, to the button of the test message. */
export async function addTelegram(bide: Bide, telegram: TelegramMock) {
  const { link } = await bide.addChannel({ service: 'telegram', token: BOT_TOKEN, server: telegram.url })
  const code = new URL(link).searchParams.get('start')
  telegram.write({ text: `/start ${code}` })
  telegram.press((await telegram.message('Bide can reach you')).buttons['It works'])
  await telegram.message('The way back works')
  await isReady(bide, 'telegram')
  return code
}

export async function addNtfy(bide: Bide, ntfy: NtfyServer) {
  const app = ntfy.subscribe((await bide.addChannel({ service: 'ntfy', server: ntfy.url })).link)
  await app.press(await app.message('Bide can reach you'), 'It works')
  await app.message('The way back works')
  await isReady(bide, 'ntfy')
  return app
}

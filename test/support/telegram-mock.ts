import { EventEmitter, once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { expect, onTestFinished } from 'vitest'
import { z } from 'zod'
import { eventually } from './eventually.js'
import { sendJson } from './model-mock.js'

export const BOT_TOKEN = '123456:dummy-token-of-a-bot-in-a-test-0123'
export const OWNER = { id: 1001, is_bot: false, first_name: 'Owner', username: 'owner' }
export const STRANGER = { id: 2002, is_bot: false, first_name: 'Stranger' }

const button = z.strictObject({
  text: z.string().min(1),
  callback_data: z.string().refine((data) => data !== '' && Buffer.byteLength(data) <= 64, 'BUTTON_DATA_INVALID'),
})
/** It has no `parse_mode`, so a client that asks for markup is refused. */
const content = {
  chat_id: z.int(),
  text: z.string().trim().min(1, 'message text is empty').max(4096, 'message is too long'),
  entities: z.array(z.strictObject({ type: z.string(), offset: z.int().min(0), length: z.int().min(1) })).default([]),
  link_preview_options: z.strictObject({ is_disabled: z.boolean() }).optional(),
  reply_markup: z.strictObject({ inline_keyboard: z.array(z.array(button).min(1).max(8)) }).optional(),
}
const METHODS = {
  getMe: z.strictObject({}),
  getUpdates: z.strictObject({
    offset: z.int().optional(),
    timeout: z.int().min(0).default(0),
    allowed_updates: z.array(z.string()).optional(),
  }),
  sendMessage: z.strictObject({ ...content, disable_notification: z.boolean().optional() }),
  editMessageText: z.strictObject({ ...content, message_id: z.int() }),
  answerCallbackQuery: z.strictObject({ callback_query_id: z.string(), text: z.string().max(200).optional() }),
  getFile: z.strictObject({ file_id: z.string() }),
}

type Content = z.infer<typeof METHODS.sendMessage>
export type Shown = Content & { message_id: number; buttons: Record<string, string> }
type Failure = { error_code: number; description: string; parameters?: { retry_after: number } }

export type TelegramMock = Awaited<ReturnType<typeof telegramMock>>

/** The Bot API on loopback, with one bot, and the people who write to it. A malformed call fails the test. */
export async function telegramMock() {
  const shown: Shown[] = []
  const toasts = new Map<string, string | undefined>()
  const files = new Map<string, Buffer>()
  const calls: string[] = []
  const malformed: string[] = []
  const chats = new Set<number>()
  const changes = new EventEmitter()
  const state = { isDown: false, isBlocked: false, floodSeconds: 0, updates: [] as { update_id: number }[] }
  let poll: { end(failure?: Failure): void } | undefined
  let last = 0
  let again: object[] = []

  const fail = (response: ServerResponse, failure: Failure) =>
    sendJson(response, { ok: false, ...failure }, failure.error_code)
  const bad = (why: string): Failure => ({ error_code: 400, description: `Bad Request: ${why}` })

  function withButtons(given: Content & { message_id: number }): Shown {
    const keys = given.reply_markup?.inline_keyboard.flat() ?? []
    return { ...given, buttons: Object.fromEntries(keys.map((key) => [key.text, key.callback_data])) }
  }

  function refusalOf({ chat_id: chat, text, entities }: Content): Failure | undefined {
    if (!chats.has(chat)) return bad('chat not found')
    if (entities.some(({ offset, length }) => offset + length > text.length)) malformed.push('an entity is too long')
    if (state.isBlocked) return { error_code: 403, description: 'Forbidden: bot was blocked by the user' }
    const seconds = state.floodSeconds
    state.floodSeconds = 0
    const description = `Too Many Requests: retry after ${seconds}`
    return seconds > 0 ? { error_code: 429, description, parameters: { retry_after: seconds } } : undefined
  }

  function getUpdates({ offset, timeout }: z.infer<typeof METHODS.getUpdates>, response: ServerResponse) {
    const description =
      'Conflict: terminated by other getUpdates request; make sure that only one bot instance is running'
    poll?.end({ error_code: 409, description })
    state.updates = state.updates.filter(({ update_id: id }) => id >= (offset ?? 0))
    const mine = {
      end(failure?: Failure) {
        poll = undefined
        if (failure) fail(response, failure)
        else sendJson(response, { ok: true, result: [...again.splice(0), ...state.updates].slice(0, 100) })
      },
    }
    if (timeout === 0 || state.updates.length + again.length > 0) return mine.end()
    poll = mine
    response.once('close', () => poll === mine && (poll = undefined))
    changes.emit('polled')
  }

  function answer(method: string, given: any): object | boolean {
    if (method === 'getMe') return { id: 123456, is_bot: true, first_name: 'Test', username: 'bide_test_bot' }
    if (method === 'getFile')
      return files.has(given.file_id) ? { ...given, file_path: given.file_id } : bad('invalid file_id')
    if (method === 'answerCallbackQuery') {
      if (toasts.has(given.callback_query_id)) return bad('query is too old and response timeout expired')
      return !!toasts.set(given.callback_query_id, given.text)
    }
    const refusal = refusalOf(given)
    if (refusal) return refusal
    if (method === 'sendMessage') return shown[shown.push(withButtons({ ...given, message_id: ++last })) - 1]!
    const old = shown.find(({ message_id: id }) => id === given.message_id)
    if (!old) return bad('message to edit not found')
    const isSame = old.text === given.text && JSON.stringify(old.reply_markup) === JSON.stringify(given.reply_markup)
    return isSame ? bad('message is not modified') : Object.assign(old, withButtons(given))
  }

  const server = createServer(async (request, response) => {
    const body = await readText(request)
    if (state.isDown) return void response.destroy()
    const [, isFile, token, method = ''] = /^(\/file)?\/bot([^/]+)\/(.*)$/.exec(request.url ?? '') ?? []
    if (token !== BOT_TOKEN) return fail(response, { error_code: 401, description: 'Unauthorized' })
    calls.push(isFile ? 'download' : method)
    if (isFile) return void response.end(files.get(method))
    const schema = METHODS[method as keyof typeof METHODS]
    const { data, error } = schema?.safeParse(JSON.parse(body || '{}')) ?? { error: new Error('no such method') }
    if (error) {
      malformed.push(`${method}: ${error.message}`)
      return fail(response, bad(error.message))
    }
    if (method === 'getUpdates') return getUpdates(data as never, response)
    const result = answer(method, data)
    return 'error_code' in Object(result) ? fail(response, result as Failure) : sendJson(response, { ok: true, result })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close().closeAllConnections()
    expect(malformed).toEqual([])
  })

  function push<Body extends object>(body: Body) {
    const update = { update_id: ++last, ...body }
    state.updates.push(update)
    poll?.end()
    return update
  }
  /** Resolves once the bot has acknowledged every update, and waits for more. */
  const taken = async () => {
    while (!poll) await once(changes, 'polled')
  }
  const write = (fields: object, from = OWNER as typeof STRANGER, chat = { id: from.id, type: 'private' }) => {
    chats.add(chat.id)
    return push({ message: { message_id: ++last, date: 1, from, chat, ...fields } })
  }

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    shown,
    calls,
    state,
    taken,
    write,
    reply: (to: Shown, fields: object) => write({ ...fields, reply_to_message: { message_id: to.message_id } }),
    /** Returns what reads the bot's answer to the press. */
    press(data: string | undefined, from = OWNER as typeof STRANGER) {
      const id = `press-${++last}`
      push({ callback_query: { id, from, chat_instance: '1', data } })
      return () => toasts.get(id)
    },
    /** Hands an update over a second time, although it was acknowledged. */
    repeat(update: object) {
      again = [...again, update]
      poll?.end()
    },
    upload(bytes: Buffer, size: number | null = bytes.length) {
      const id = `file-${++last}`
      files.set(id, bytes)
      return { file_id: id, file_unique_id: id, ...(size !== null && { file_size: size }) }
    },
    /** The newest message with this text, once there is one. */
    message: (text: string): Promise<Shown> =>
      eventually(() => {
        expect(shown.map((each) => each.text)).toContainEqual(expect.stringContaining(text))
        return shown.findLast((each) => each.text.includes(text))!
      }),
  }
}

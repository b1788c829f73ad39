import type { Api } from 'grammy'
import type { Message as Incoming, MessageEntity, Update, User } from 'grammy/types'
import { BideError } from '../../actors/contract/bide-error.js'
import { cutEnd } from '../../detect/cut-text.js'
import {
  type Account,
  type Attachment,
  type Channel,
  ChannelError,
  type Heard,
  type Message,
  type Service,
} from './channel-port.js'
import { fetchChunks, gather, unreachable } from './fetch-chunks.js'

/** A message takes 4,096 characters. The rest is for the title, the footer and the link. */
const MAX_TEXT_CHARS = 3400
const MAX_TOAST_CHARS = 200
const POLL_SECONDS = 50
const ANSWER_WITHIN_SECONDS = 15
/** Two longer labels would be cut, side by side on a phone. */
const SHORT_LABEL_CHARS = 16

/** What the user must do about each lasting refusal. */
const CURES: Record<number, string> = {
  401: "Telegram does not know the bot's token; get a new one from @BotFather, and add the channel again.",
  403: 'The bot is blocked; unblock it in Telegram, and what is queued goes out.',
  404: "The server knows no such bot; check its address and the bot's token.",
  409: "Another program takes this bot's updates, by polling or a webhook; stop it, or make a second bot. In a fleet, add the channel on one host only.",
}

function refusalOf(status: number, description = '', retryAfterSeconds?: number): ChannelError {
  const cure = CURES[status]
  if (cure) return new ChannelError(cure, 'lasting')
  const cause = `Telegram answered ${status}${description && ` (${cutEnd(description, 200)})`}`
  if (status === 400) return new ChannelError(`${cause}.`, 'rejected')
  return new ChannelError(`${cause}; Bide tries again.`, 'passing', retryAfterSeconds && retryAfterSeconds * 1000)
}

type Signal = Parameters<Api['getMe']>[0]
type Call = <Result>(use: (api: Api, signal: Signal) => Promise<Result>, withinSeconds?: number) => Promise<Result>

/** The library's errors hold the address, and so the token. None of them gets past here. */
function callerOf({ server, token = '' }: Account, closing: AbortSignal): Call {
  return async (use, timeoutSeconds = ANSWER_WITHIN_SECONDS) => {
    const { Api, GrammyError, HttpError } = await import('grammy')
    try {
      // The library declares a signal of its own, and takes Node's.
      return await use(new Api(token, { apiRoot: server, timeoutSeconds }), closing as unknown as Signal)
    } catch (error) {
      if (!(error instanceof GrammyError)) throw unreachable(server, error instanceof HttpError ? error.error : error)
      throw refusalOf(error.error_code, error.description.replaceAll(token, ''), error.parameters.retry_after)
    }
  }
}

/** With no parse mode, nothing in a text is markup. */
function layOut({ title, text, isVerbatim, footer, link, buttons }: Message): [string, Layout] {
  const entities: MessageEntity[] = [{ type: 'bold', offset: 0, length: title.length }]
  if (isVerbatim && text) entities.push({ type: 'pre', offset: title.length + 2, length: text.length })
  const keys = buttons.map(({ label, key }) => ({ text: label, callback_data: key }))
  const across = buttons.every(({ label }) => label.length <= SHORT_LABEL_CHARS) ? 2 : 1
  const rows = keys.flatMap((_, at) => (at % across === 0 ? [keys.slice(at, at + across)] : []))
  return [
    // The link is no button, because Telegram refuses one that leads to a private address.
    [title, text, footer, link].filter(Boolean).join('\n\n'),
    { entities, link_preview_options: { is_disabled: true }, reply_markup: { inline_keyboard: rows } },
  ]
}

type Layout = NonNullable<Parameters<Api['editMessageText']>[3]>

function open(account: Account, closing: AbortSignal): Channel {
  const call = callerOf(account, closing)

  /** `sizes` are of one file, the smallest first. */
  function attached(kind: Attachment['kind'], sizes: { file_id: string; file_size?: number }[]): Attachment {
    const fetchFile = async (id: string, maxBytes: number): Promise<Buffer | undefined> => {
      const { file_path: path } = await call((api, signal) => api.getFile(id, signal))
      const patience = { closing, patienceMs: ANSWER_WITHIN_SECONDS * 1000, refusal: refusalOf }
      return gather(fetchChunks(`${account.server}/file/bot${account.token}/${path}`, patience), maxBytes)
    }
    return {
      kind,
      async download(maxBytes) {
        const file = sizes.findLast(({ file_size: bytes = 0 }) => bytes <= maxBytes)
        const bytes = file && (await fetchFile(file.file_id, maxBytes))
        if (bytes) return bytes
        const what = kind === 'voice' ? 'voice note' : 'picture'
        throw new BideError('too_large', `That ${what} is over ${maxBytes / 2 ** 20} MB; send a smaller one.`)
      },
    }
  }

  function attachmentOf({ photo, document, voice }: Incoming): Attachment | undefined {
    if (voice) return attached('voice', [voice])
    const sizes = photo ?? (document && [document])
    return sizes && attached('picture', sizes)
  }

  function heardOf({ update_id: number, callback_query: press, message }: Update): Heard | undefined {
    const id = String(number)
    const senderOf = ({ id: user, username, first_name: name }: User): Heard['from'] => {
      return { id: String(user), name: username ? `@${username}` : name }
    }
    if (press) {
      const tell = async (text: string): Promise<void> => {
        await call((api, signal) => api.answerCallbackQuery(press.id, { text: cutEnd(text, MAX_TOAST_CHARS) }, signal))
      }
      return { kind: 'press', id, from: senderOf(press.from), key: press.data ?? '', tell }
    }
    if (!message) return undefined
    const { chat, text = message.caption ?? '', reply_to_message: repliedTo } = message
    // Others can read a group, so there even the paired user is a stranger.
    const from = chat.type === 'private' ? senderOf(message.from) : { id: String(chat.id), name: 'a group' }
    // In a reply, a slash starts one of the agent's own commands.
    const [, name, argument = ''] = (!repliedTo && /^\/(\w+)(?:@\w+)?(?:\s+(.*))?$/s.exec(text)) || []
    if (name) return { kind: 'command', id, from, name, argument }
    const replyTo = repliedTo && String(repliedTo.message_id)
    return { kind: 'message', id, from, text, replyTo, attachment: attachmentOf(message) }
  }

  return {
    takesReplies: true,
    fits: (text) => text.length <= MAX_TEXT_CHARS,
    check: async () => void (await call((api, signal) => api.getMe(signal))),
    async send(message) {
      const [text, layout] = layOut(message)
      const how = { ...layout, disable_notification: message.urgency === 'quiet' }
      return String((await call((api, signal) => api.sendMessage(Number(message.to), text, how, signal))).message_id)
    },
    async edit(ref, message) {
      await call((api, signal) => api.editMessageText(Number(message.to), Number(ref), ...layOut(message), signal))
    },
    async listen({ hear, connected }) {
      // The first call does not wait, so that a connection that works is known at once.
      for (let timeout = 0, offset: number | undefined; !closing.aborted; timeout = POLL_SECONDS) {
        const asked = { offset, timeout, allowed_updates: ['message', 'callback_query'] } as const
        const updates = await call((api, signal) => api.getUpdates(asked, signal), timeout + ANSWER_WITHIN_SECONDS)
        connected()
        for (const heard of updates.flatMap((update) => heardOf(update) ?? [])) await hear(heard)
        // An offset acknowledges all before it. It is not kept, since after a quiet week the numbers start anywhere.
        offset = updates.length > 0 ? Math.max(...updates.map((update) => update.update_id)) + 1 : undefined
      }
    },
  }
}

/** The user's own bot, by long polling. */
export const telegram: Service = {
  usualServer: 'https://api.telegram.org',
  hasUsers: true,
  async setUp({ server, token = '', code }, closing) {
    if (!/^\d+:[\w-]{20,}$/.test(token)) {
      const cure = 'send /newbot to @BotFather in Telegram, and give the token from its answer, such as 123456:ABC…'
      throw new BideError(
        'invalid_argument',
        `${token ? 'That is no token of a bot' : 'Telegram needs a bot'}; ${cure}`,
      )
    }
    const account = { server, token }
    const { username } = await callerOf(account, closing)((api, signal) => api.getMe(signal))
    const steps = [`Open the link and press Start, or send this to @${username}: /start ${code}`]
    return { account, link: `https://t.me/${username}?start=${code}`, steps }
  },
  open,
}

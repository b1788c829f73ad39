import { randomBytes } from 'node:crypto'
import { z } from 'zod'
import { BideError } from '../../actors/contract/bide-error.js'
import { type Account, type Channel, ChannelError, type Message, type Service } from './channel-port.js'
import { fetchChunks, gather } from './fetch-chunks.js'

/** The server takes 4,095 bytes of text, in a request of 8,192. The rest is for the title, the footer and the buttons. */
const MAX_TEXT_BYTES = 3000
const BUTTONS_EACH = 3
const ANSWER_WITHIN_MS = 15_000
/** A server writes to an idle subscriber every 45 s. */
const SILENT_FOR_MS = 150_000
const MAX_LINE_BYTES = 64 * 1024
const PRIORITY = { demand: 4, news: 3, quiet: 2 }

const event = z.object({ id: z.string().max(100), event: z.string(), message: z.string().default('') })

function refusalOf(server: string, status: number): ChannelError {
  const cause = `${new URL(server).host} answered ${status}`
  if (status === 401 || status === 403) {
    return new ChannelError(`${cause}; add the channel with an access token that may use the topics bide-*.`, 'lasting')
  }
  if (status === 400 || status === 413) return new ChannelError(`${cause}, and will not take that message.`, 'rejected')
  const isBusy = status === 429 || status >= 500
  return new ChannelError(
    `${cause}; ${isBusy ? 'Bide tries again' : 'check its address'}.`,
    isBusy ? 'passing' : 'lasting',
  )
}

async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let rest = Buffer.alloc(0)
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk])
    for (let end; (end = rest.indexOf('\n')) >= 0; rest = rest.subarray(end + 1)) yield rest.toString('utf8', 0, end)
    if (rest.length > MAX_LINE_BYTES) throw new ChannelError('The server is not ntfy; check its address.', 'lasting')
  }
}

/** A notification holds three buttons, so a question with more choices goes on in further ones. */
function notificationsOf({ server, topic, answers }: Account, message: Message): object[] {
  const { id, title, text, footer, urgency, link, buttons } = message
  const actionOf = ({ label, key }: Message['buttons'][number]): object => {
    return { action: 'http', label, url: `${server}/${answers}`, body: key, clear: true }
  }
  const major = [
    ...buttons.filter(({ isMinor }) => !isMinor).map(actionOf),
    ...(link ? [{ action: 'view', label: 'Open', url: link }] : []),
  ]
  const actions = [...major, ...buttons.filter(({ isMinor }) => isMinor).map(actionOf)]
  return Array.from({ length: Math.max(1, Math.ceil(major.length / BUTTONS_EACH)) }, (_, part) => ({
    topic,
    // What is published under one sequence id replaces what was before, so a repeat shows once too.
    sequence_id: `${id}-${part}`,
    title,
    message: part === 0 ? [text, footer].filter(Boolean).join('\n\n') || title : 'More choices.',
    priority: PRIORITY[part === 0 ? urgency : 'quiet'],
    actions: actions.slice(part * BUTTONS_EACH, (part + 1) * BUTTONS_EACH),
  }))
}

function open(account: Account, closing: AbortSignal): Channel {
  const { server, topic, answers, token } = account
  const request = (path: string, init: RequestInit = {}, patienceMs = ANSWER_WITHIN_MS): AsyncIterable<Uint8Array> =>
    fetchChunks(`${server}/${path}`, {
      ...init,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      closing,
      patienceMs,
      refusal: (status) => refusalOf(server, status),
    })

  async function publish(message: Message): Promise<number> {
    const notifications = notificationsOf(account, message)
    for (const each of notifications) {
      await gather(request('', { method: 'POST', body: JSON.stringify(each) }), MAX_LINE_BYTES)
    }
    return notifications.length
  }

  return {
    takesReplies: false,
    fits: (text) => Buffer.byteLength(text) <= MAX_TEXT_BYTES,
    async check() {
      const answer = await gather(request(`${answers}/auth`), MAX_LINE_BYTES)
      if (!answer?.includes('"success":true')) {
        throw new ChannelError(`${new URL(server).host} is not an ntfy server; check its address.`, 'lasting')
      }
    },
    send: async (message) => String(await publish(message)),
    async edit(ref, message) {
      for (let part = await publish(message); part < Number(ref); part++) {
        await gather(request(`${topic}/${message.id}-${part}`, { method: 'DELETE' }), MAX_LINE_BYTES)
      }
    },
    async listen({ last = 'all', hear, connected }) {
      for await (const line of linesOf(request(`${answers}/json?since=${last}`, {}, SILENT_FOR_MS))) {
        const { id, event: kind, message } = event.parse(JSON.parse(line))
        connected()
        if (kind === 'message') await hear({ kind: 'press', id, from: null, key: message.trim() })
      }
      throw new ChannelError(`${new URL(server).host} closed the connection; Bide tries again.`, 'passing')
    },
  }
}

/** Notifications go to one topic, and their buttons post to a second, to which Bide subscribes. */
export const ntfy: Service = {
  usualServer: 'https://ntfy.sh',
  hasUsers: false,
  async setUp({ server, token }, closing) {
    if (token !== undefined && !/^tk_\w{29}$/.test(token)) {
      throw new BideError(
        'invalid_argument',
        'That is no access token of ntfy; one has 32 characters, and starts with tk_.',
      )
    }
    const name = (): string => randomBytes(16).toString('hex')
    const account = { server, topic: `bide-${name()}`, answers: `bide-answers-${name()}`, ...(token && { token }) }
    await open(account, closing).check()
    const steps = [`In the ntfy app, subscribe to the topic ${account.topic} on ${server}. Keep that name secret.`]
    return { account, link: `${server}/${account.topic}`, steps }
  },
  open,
}

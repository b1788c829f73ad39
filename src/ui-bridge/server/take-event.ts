import type { IncomingMessage } from 'node:http'
import { z } from 'zod'
import type { Results } from '../../actors/contract/api.js'
import { BideError, type ErrorCode } from '../../actors/contract/bide-error.js'
import { MAX_EVENT_BYTES } from '../../actors/contract/condition-params.js'
import { isToken } from './access.js'
import type { BridgeOptions } from './bridge-options.js'

export const EVENT_STATUSES: Partial<Record<ErrorCode, number>> = {
  invalid_argument: 400,
  ambiguous_session: 400,
  unauthorized: 401,
  unknown_session: 404,
  refused: 409,
  unsupported: 409,
  too_large: 413,
  limit_reached: 429,
}

/** JSON of just these fields is the event taken apart. Any other is its text, whole. */
const fields = z.strictObject({
  text: z.string(),
  name: z.string().optional(),
  clientId: z.string().optional(),
  session: z.string().optional(),
})

const wrongKey = (): BideError =>
  new BideError('unauthorized', 'This key is wrong or revoked; `bide event-url` prints the right address.')

async function readBody(request: IncomingMessage): Promise<string> {
  const tooLarge = new BideError('too_large', `An event is ${MAX_EVENT_BYTES} bytes at most; send a summary or a link.`)
  if (Number(request.headers['content-length']) > MAX_EVENT_BYTES) throw tooLarge
  const chunks: Buffer[] = []
  let bytes = 0
  // The socket must outlive the loop, to carry the refusal.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    if ((bytes += chunk.length) > MAX_EVENT_BYTES) throw tooLarge
    chunks.push(chunk)
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks))
  } catch {
    throw new BideError('invalid_argument', 'The body is not UTF-8; send text or JSON.')
  }
}

function fieldsOf(body: string, contentType = ''): z.infer<typeof fields> {
  try {
    return fields.safeParse(JSON.parse(body)).data ?? { text: body }
  } catch {
    if (!/json/i.test(contentType)) return { text: body }
    throw new BideError(
      'invalid_argument',
      'The body is not the JSON that its Content-Type says; send it as text/plain.',
    )
  }
}

/** `POST /events`. A session's key reaches that session alone, and the bridge's own token any that is named. */
export async function takeEvent(request: IncomingMessage, { bide, token }: BridgeOptions): Promise<Results['event']> {
  const { headers } = request
  const query = new URL(request.url ?? '', 'http://bridge').searchParams
  const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? ''
  const key = isToken(bearer, token) ? undefined : (query.get('key') ?? bearer)
  const owner = key === undefined ? undefined : /^([\w-]{1,100})\.[\w-]{1,100}$/.exec(key)?.[1]
  if (key !== undefined && !owner) throw wrongKey()
  const given = fieldsOf(await readBody(request), headers['content-type'])
  const session = owner ?? query.get('session') ?? given.session
  if (!session) throw new BideError('invalid_argument', 'It names no session; add ?session=NAME to the address.')
  const name = query.get('name') ?? given.name
  const clientId = query.get('clientId') ?? given.clientId ?? headers['idempotency-key']?.toString()
  return bide.event({ session, text: given.text, name, clientId, key }).catch((error: unknown) => {
    // A stranger must not learn which sessions there are.
    throw owner && error instanceof BideError && error.code.endsWith('_session') ? wrongKey() : error
  })
}

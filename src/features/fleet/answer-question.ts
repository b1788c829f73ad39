import { z } from 'zod'
import { BideError } from '../../actors/contract/bide-error.js'
import { type Action, MAX_MESSAGE_CHARS, params } from '../../actors/contract/params.js'
import type { Row } from '../../actors/contract/views.js'
import { unknownSession } from '../../actors/store/directory.js'
import type { Member } from './member.js'
import { withoutSecrets } from './nats/publisher.js'
import type { Question } from './nats/questions.js'
import { shortText } from './nats/records.js'
import { hasRoom, obstacleTo, startHere } from './queue-job.js'

const MAX_ROWS_ASKED = 1000

const rowsAsked = z.object({ id: shortText, seqs: z.array(z.int().min(1)).max(MAX_ROWS_ASKED) })
const delivery = z.object({
  to: shortText,
  message: z.object({
    type: z.literal('agent.message'),
    id: shortText,
    text: z.string().max(20 * MAX_MESSAGE_CHARS),
    senderId: shortText,
    sender: shortText,
    release: z.boolean().optional(),
  }),
})
const named = z.union([z.object({ session: z.string() }), z.object({ owner: z.string() })])

const isAction = (name: string): name is Action => Object.hasOwn(params, name)

/** What another host may ask of this one. The daemon's own settings, and a terminal on it, are not among that. */
export async function answerQuestion(member: Member, { method, params: given }: Question): Promise<unknown> {
  const { core } = member
  switch (method) {
    case 'ping':
      return null
    case 'view': {
      const asked = read(z.object({ id: shortText }), given)
      const view = core.view(asked.id)
      if (!view) throw unknownSession(asked.id)
      return withoutSecrets(view)
    }
    case 'rows':
      return rowsOf(member, read(rowsAsked, given))
    case 'deliver': {
      const { to, message } = read(delivery, given)
      await core.dispatch(to, message)
      return null
    }
    case 'offer':
      return { obstacle: await obstacleTo(member, read(params.create, given)), hasRoom: hasRoom(member) }
    case 'create':
      return startHere(member, read(params.create, given))
    case 'batch':
      return core.call('batch', { ...read(params.batch, given), env: undefined })
  }
  const isAboutSession = named.safeParse(given).success || method === 'commands' || method === 'stopCommand'
  // Every action checks its own argument.
  if (isAction(method) && isAboutSession && method !== 'takeover') return core.call(method, given as never)
  throw new BideError('unsupported', `The host ${member.host} does not serve ${method} to other hosts; do it there.`)
}

async function rowsOf({ core }: Member, { id: session, seqs }: z.infer<typeof rowsAsked>): Promise<Row[]> {
  const inOrder = seqs.toSorted((first, second) => first - second)
  const pages = await Promise.all(inOrder.map((seq) => core.call('transcript', { session, after: seq - 1, limit: 1 })))
  return pages.flatMap(({ rows }) => rows)
}

function read<Value>(schema: z.ZodType<Value>, given: unknown): Value {
  const { data, error } = schema.safeParse(given)
  if (!error) return data
  const why = z.prettifyError(error).slice(0, 300)
  throw new BideError('invalid_argument', `A host's question is wrong (${why}); run one version of Bide on all hosts.`)
}

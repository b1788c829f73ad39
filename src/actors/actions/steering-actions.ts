import { cutEnd, cutMiddle } from '../../detect/cut-text.js'
import { readReply } from '../../detect/read-reply.js'
import type { Row } from '../../detect/transcript-row.js'
import { fromBide } from '../../machines/session/prompts.js'
import { BideError } from '../contract/bide-error.js'
import { MAX_PAGE } from '../contract/params.js'
import type { Handlers } from '../extension.js'
import type { Host } from '../host/host.js'
import { inheritable } from '../store/launches.js'
import { chooseEngine } from './create.js'

const MAX_DIGEST_ROWS = 10 * MAX_PAGE
const MAX_ENTRY_CHARS = 8000
const MAX_TOOL_CHARS = 200
/** Each part of a digest has its own room, so that a long run of tool calls pushes out nothing that the user said. */
const ROOM_CHARS = { asked: 24_000, said: 16_000, did: 6000 }

function entryOf(row: Row): [part: keyof typeof ROOM_CHARS, entry: string] | undefined {
  if ('hidden' in row && row.hidden) return undefined
  if (row.kind === 'message' && row.from === 'user') return ['asked', `User: ${row.text}`]
  if (row.kind === 'message' && (row.from === 'agent' || row.from === 'event'))
    return ['said', `Not the user: ${row.text}`]
  if (row.kind === 'request' && row.request !== 'permission') return ['asked', `Agent's ${row.request}: ${row.text}`]
  if (row.kind === 'request') return ['did', `Agent asked leave for: ${cutEnd(row.text, MAX_TOOL_CHARS)}`]
  if (row.kind === 'answer' && row.by === 'user')
    return [
      row.text ? 'asked' : 'did',
      `User ${row.allowed ? 'answered' : 'refused'}: ${row.text || (row.allowed ? 'yes' : 'no')}`,
    ]
  if (row.kind === 'reply' || (row.kind === 'text' && !row.subAgent))
    return ['said', `Agent: ${readReply(row.text).prose}`]
  if (row.kind === 'tool') return ['did', `Tool ${row.name} (${row.state}): ${cutEnd(row.summary, MAX_TOOL_CHARS)}`]
  return undefined
}

/** The task and the newest of the rest, in order. It is made with no model, since the old one may be out of reach. */
function digestOf({ directory }: Host, id: string): string {
  const room = { ...ROOM_CHARS }
  const entries = new Map<number, string>()
  const take = (row: Row): void => {
    const [part, whole = ''] = entryOf(row) ?? []
    // Indented, so that no text can pass for another speaker's.
    const entry = cutMiddle(whole, MAX_ENTRY_CHARS).replaceAll('\n', '\n  ')
    if (part && !entries.has(row.seq) && (room[part] -= entry.length) >= 0) entries.set(row.seq, entry)
  }
  const [task] = directory.rows(id, { after: 0, limit: MAX_PAGE }).filter(({ kind }) => kind === 'message')
  if (task) take(task)
  const end = (directory.context(id)?.rows ?? 0) + 1
  for (let before = end; before > 1 && end - before < MAX_DIGEST_ROWS;) {
    const rows = directory.rows(id, { before, limit: MAX_PAGE })
    before = rows[0]?.seq ?? 0
    rows.reverse().forEach(take)
  }
  const cut = Object.values(room).some((left) => left < 0) ? ', with older parts left out' : ''
  const opening = `You take over from another agent, whose changes are in this folder. This is its conversation${cut}:`
  const lines = [...entries].sort(([one], [other]) => one - other).map(([, entry]) => entry)
  return fromBide([opening, '', ...lines].join('\n'))
}

export function steeringActions(host: Host): Partial<Handlers> {
  const { directory, launches, sessions } = host
  return {
    async set({ session, model, permissions }) {
      if (!model && !permissions) throw new BideError('invalid_argument', 'Give a model, or permissions, to set.')
      const { view } = await sessions.dispatch(directory.resolve(session), ({ context }) => {
        if (context.is('attached'))
          throw new BideError('unsupported', `${context.name} is attached from its own terminal; change that there.`)
        if (model && !context.capabilities.resume && !context.is('engineClosed')) {
          const why = 'cannot resume its conversation, which another model needs'
          throw new BideError('unsupported', `The agent of ${context.name} ${why}; use \`bide handoff\` with --model.`)
        }
        return { type: 'user.configure', ...(model && { model }), ...(permissions && { permissions }) }
      })
      return view
    },

    async handoff({ session, command, model, ...given }) {
      const id = directory.resolve(session)
      const { credential = '', clientId, env: kept } = launches.read(id) ?? {}
      const env = { ...kept, ...inheritable(given.env ?? {}) }
      const chosen = chooseEngine(host, given, env)
      const { name: engine, capabilities } = chosen
      if (!command && chosen.isInstalled?.(env) === false) {
        const cure = 'run `bide doctor`, or name its program with --command'
        throw new BideError('engine_missing', `The ${engine} engine has no program on the PATH; ${cure}.`)
      }
      // The old arguments, program and model were the old engine's.
      const launch = { credential, clientId, env, command, args: [], ...(model && { model }) }
      const { view } = await launches.set(id, launch, (launchWrites) =>
        sessions.dispatch(id, ({ context, writes }) => {
          if (context.engine === engine && !command && !model)
            throw new BideError('refused', `${context.name} is on ${engine} already; name another engine.`)
          writes.push(...launchWrites)
          return { type: 'user.handoff', engine, capabilities: { ...capabilities }, digest: digestOf(host, id) }
        }),
      )
      return view
    },
  }
}

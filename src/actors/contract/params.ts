import { z } from 'zod'
import { eventName, eventText, wakeCondition } from './condition-params.js'
import { STATUSES } from './views.js'

/** A prompt of this length is already past most models' context. */
export const MAX_MESSAGE_CHARS = 1_000_000
export const MAX_PAGE = 500
const MAX_BATCH_TASKS = 1000
/** For all the pictures of one message. In base64 they still fit one message of the bridge. */
export const MAX_PICTURE_BYTES = 2.5 * 2 ** 20
const MAX_PICTURES = 10
/** A longer command is generated, and will not come again. */
export const MAX_RULE_CHARS = 2000

const line = (max: number): z.ZodString =>
  z
    .string()
    .min(1, 'must not be empty')
    .max(max, `must be ${max} characters at most`)
    .regex(/^\P{Cc}*$/u, 'must be one line, with no control characters')
const session = line(200).describe("A session's name, or any unique start of its id.")
const text = z.string().max(MAX_MESSAGE_CHARS).regex(/\S/, 'must not be empty')
const clientId = line(128).optional().describe('Your own id. A retry with the same one is the same request.')
const permissions = z.enum(['ask', 'deny', 'allow']).optional()
const settings = z.record(line(100), z.unknown())
const env = z.record(z.string(), z.string())
const words = z.array(z.string().max(100_000)).max(1000)
const page = { cursor: line(2000).optional(), limit: z.int().min(1).max(MAX_PAGE).optional() }
const request = line(400).optional().describe("The request's id, or an approval card's. By default the oldest.")
const raisedAt = z
  .number()
  .optional()
  .describe('That of the item that the user saw. If another has replaced it, this is refused.')
const origin = z.enum(['local', 'remote']).optional().describe('`remote` sends the outcome to the remote notifier.')
const service = line(100).describe('`telegram` or `ntfy`.')
const address = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).max(200)
const seen = line(100)
  .optional()
  .describe(
    'The `key` of the item or card that the user had in view, or `nothing`. If that has gone, this is refused. A message answers no request but the one named.',
  )
const onItem = z.strictObject({ session, seen })
const onSession = z.strictObject({ session })
const nothing = z.strictObject({})

const create = z.strictObject({
  prompt: text.optional(),
  clientId,
  engine: line(100).optional(),
  command: words.min(1).optional().describe('The agent to start, as a program and its arguments.'),
  args: words.optional(),
  cwd: line(4096).optional(),
  env: env.optional().describe('Kept for resumes, and never shown.'),
  name: line(100).optional(),
  model: line(200).optional(),
  permissions,
  reportsTo: session.optional(),
  settings: settings.optional(),
  on: line(100).optional().describe('In a fleet, a host or `any`.'),
  worktree: z.boolean().optional().describe('Work in a git worktree of its own, on the branch `bide/NAME`.'),
  base: line(400).optional().describe("What the worktree starts from. By default the folder's branch."),
  check: text
    .max(10_000)
    .optional()
    .describe('A shell command that must exit 0 before the session finishes. It runs outside any sandbox.'),
  attempts: z
    .int()
    .min(1)
    .max(100)
    .optional()
    .describe('How often the check may run before its failure is an error. By default 3.'),
  after: z.array(session).max(100).optional().describe('The sessions that must succeed before it starts.'),
})

/** The argument of each action. The supervisor checks it, whether it comes from a host or over the bridge. */
export const params = {
  create,
  batch: z.strictObject({
    tasks: z
      .array(create.omit({ env: true, clientId: true }))
      .min(1, 'must not be empty')
      .max(MAX_BATCH_TASKS, `must be ${MAX_BATCH_TASKS} tasks at most`)
      .describe('All start, or none. `after` may name a task of the list, and a name that is taken gets a suffix.'),
    env: create.shape.env,
    clientId,
  }),
  diff: z.strictObject({ session, stat: z.boolean().optional().describe('Leave the patch out.') }),
  merge: onSession,
  discard: onSession,
  report: z.strictObject({ since: z.int().min(0).optional().describe('By default 12 hours ago.') }),
  send: z.strictObject({
    session,
    text,
    clientId,
    permissions,
    origin,
    seen,
    images: z
      .array(z.base64('must be in base64'))
      .max(MAX_PICTURES, `must be ${MAX_PICTURES} pictures at most`)
      .optional()
      .describe('PNG, JPEG, GIF or WebP files in base64, of 2.5 MB in all.'),
  }),
  unsend: z.strictObject({ session, message: line(200).optional().describe('By default the newest pending one.') }),
  approve: z.strictObject({ origin, session, request, seen }),
  alwaysAllow: z.strictObject({
    session,
    request,
    seen,
    scope: z.enum(['session', 'repository']).optional().describe('Where the rule applies. By default `session`.'),
    prefix: line(MAX_RULE_CHARS).optional().describe('Allow every plain command that starts with these words.'),
  }),
  rules: z.strictObject({ session: session.optional().describe('Only those that apply to this session.') }),
  revokeRule: z.strictObject({
    rule: line(100),
    session: session.optional().describe("In a fleet, a session of the rule's host."),
  }),
  deny: z.strictObject({ origin, session, request, seen, text: text.optional() }),
  answer: z.strictObject({ origin, session, request, seen, answers: z.record(z.string(), z.string().max(100_000)) }),
  keepWaiting: onItem,
  checkIn: onItem,
  dismiss: z.strictObject({
    session,
    card: line(200).optional().describe("A card's id. By default the inbox item."),
    raisedAt,
    seen,
  }),
  snooze: z.strictObject({ session, seen, until: z.int().min(0).max(8.64e15) }),
  unsnooze: onItem,
  interrupt: onSession,
  abort: onSession,
  stop: z.strictObject({ session, keepInbox: z.boolean().optional().describe('End only its processes.') }),
  archive: onSession,
  remove: z.strictObject({
    session,
    leaveNothing: z
      .boolean()
      .optional()
      .describe('Also erase its rows in the audit and in the record of long commands.'),
  }),
  prune: z.strictObject({ olderThanMs: z.number().min(0), dryRun: z.boolean().optional() }),
  compact: nothing,
  backup: z.strictObject({ file: line(4096).describe("A file that does not exist yet, on the supervisor's machine.") }),
  schedule: z.strictObject({
    session,
    everyMs: z
      .number()
      .min(1000)
      .max(366 * 86_400_000)
      .optional(),
    cron: line(200).optional().describe('With neither this nor `everyMs`, the schedule is removed.'),
    timeZone: line(100).optional(),
    prompt: text.max(100_000).optional(),
  }),
  wake: z.strictObject({
    session,
    until: wakeCondition.optional().describe('Without it, every watch that the user has set is removed.'),
    prompt: text.max(4000).optional(),
    timeoutMs: z
      .number()
      .min(1000)
      .max(366 * 86_400_000)
      .optional()
      .describe('By default `maxWaitHours`.'),
  }),
  watches: onSession,
  event: z.strictObject({
    session,
    text: eventText,
    name: eventName.optional(),
    clientId,
    key: line(400).optional().describe("If it is given, it must be the session's key from `eventKey`."),
  }),
  eventKey: z.strictObject({ session, revoke: z.boolean().optional() }),
  rename: z.strictObject({ session, name: line(100) }),
  setLead: z.strictObject({ session, lead: session.nullable() }),
  set: z.strictObject({ session, model: create.shape.model, permissions }),
  handoff: z.strictObject({
    session,
    engine: line(100).describe('It goes on in the same session and folder, with a digest of the conversation.'),
    command: create.shape.command,
    model: create.shape.model,
    env: env.optional().describe("Laid over the session's own."),
  }),
  takeover: onSession,
  handBack: onSession,
  get: onSession,
  list: z.strictObject({
    ...page,
    inbox: z.boolean().optional().describe('Only sessions with an item or a card.'),
    status: z.enum(STATUSES).optional(),
  }),
  search: z.strictObject({
    ...page,
    words: line(500)
      .regex(/\S/, 'must not be empty')
      .describe("Each must be in a session's name, folder or transcript, in any case, also as part of a longer word."),
  }),
  transcript: z.strictObject({
    session,
    after: z.int().min(0).optional(),
    before: z.int().min(1).optional().describe('With neither this nor `after`, the newest rows.'),
    limit: page.limit,
  }),
  settings: z.strictObject({ session: session.optional() }),
  configure: z.strictObject({
    session: session.optional().describe("Change only this session's settings."),
    set: settings.optional(),
    unset: z.array(line(100)).max(100).optional(),
  }),
  testNotifier: z.strictObject({ notifier: z.enum(['notifyUrl', 'notifyCommand']), session: session.optional() }),
  audit: z.strictObject({
    ...page,
    session: session.optional(),
    mark: z.enum(['good', 'bad', 'none']).optional(),
    outcome: z.enum(['hold', 'probe', 'surface']).optional(),
    rule: line(100).optional().describe('Only the rules whose name has this in it.'),
  }),
  markAudit: z.strictObject({
    id: z.int().min(1),
    verdict: z.enum(['good', 'bad']).nullable(),
    reason: z.string().max(200).optional(),
  }),
  exportAudit: z.strictObject({ session: session.optional() }),
  replayAudit: z.strictObject(page),
  commands: z.strictObject({ session: session.optional() }),
  stopCommand: z.strictObject({ id: line(200) }),
  fullCheckCost: nothing,
  focus: z.strictObject({ client: line(128), focused: z.boolean() }),
  phone: z.strictObject({ check: z.boolean().optional().describe("Ask each channel's server first.") }),
  addChannel: z.strictObject({
    service,
    token: line(200).optional().describe("The bot's token, or an ntfy server's access token."),
    server: address.optional().describe("By default the service's public one."),
  }),
  testChannel: z.strictObject({ service }),
  removeChannel: z.strictObject({ service }),
  pair: z.strictObject({
    url: address.optional().describe("Where the phone reaches the console. By default the daemon's address."),
    name: line(100).optional().describe('What the device is called in the list.'),
  }),
  revokeDevice: z.strictObject({ device: line(100).describe('Its id or its name.') }),
  away: z.strictObject({ on: z.boolean() }),
  status: nothing,
  clearProblems: nothing,
  engines: z.strictObject({ env: env.optional() }),
  charts: nothing,
  actors: z.strictObject({ owner: line(200).optional().describe('A session or a command. By default the root.') }),
  explain: z.strictObject({
    owner: line(200).optional().describe('A session or another actor under the root. By default the root.'),
    child: line(200).optional().describe('Its `hold` or its `probe`, in its place.'),
    step: z.int().min(1).optional().describe('As things stood after this step. By default now.'),
  }),
  history: z.strictObject({ owner: line(200), before: z.int().min(1).optional(), limit: page.limit }),
}

export type Action = keyof typeof params
export type Params<Name extends Action> = z.infer<(typeof params)[Name]>

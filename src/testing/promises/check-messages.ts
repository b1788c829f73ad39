import { type Commit, type Memory, saw } from './commit.js'

/** P4, for messages: an accepted one is in the mailbox or in the transcript, and there once. */
export function* checkMessages(commit: Commit, { messages }: Memory): Iterable<string> {
  const { before, after, rows, events } = commit
  for (const row of rows) {
    if (row.kind !== 'message') continue
    if ((messages.get(row.id) ?? row.seq) !== row.seq) yield `The message ${row.id} is in the transcript twice.`
    messages.set(row.id, row.seq)
  }
  const isAnswer = rows.some((row) => row.kind === 'answer')
  const accepted = events.flatMap(({ type, id }) =>
    type === 'agent.message' || (type === 'user.send' && !isAnswer) ? [String(id)] : [],
  )
  const waiting = after.mailbox.map(({ id }) => id)
  const isDiscarded = (id: string): boolean =>
    saw(commit, 'user.unsend') &&
    (events.length > 1 || before.mailbox.some((held) => held.id === id && held.state === 'draft'))
  for (const id of [...before.mailbox.map((held) => held.id), ...accepted]) {
    if (!waiting.includes(id) && !messages.has(id) && !isDiscarded(id))
      yield `The accepted message ${id} is neither in the mailbox nor in the transcript.`
  }
  for (const [index, id] of waiting.entries())
    if (messages.has(id) || waiting.indexOf(id) !== index) yield `The message ${id} is held twice.`
}

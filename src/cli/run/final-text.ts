import type { Bide } from '../../actors/contract/api.js'
import type { SessionView } from '../../actors/contract/views.js'
import { readReply } from '../../detect/read-reply.js'
import { formatRequest } from '../text/format-request.js'

/** What a session has to say, whole: its open request, its inbox item, or its last reply after the row `after`. */
export async function finalText(bide: Bide, session: SessionView, after = 0): Promise<string> {
  const { requests, inbox, lastReplySeq } = session
  if (requests[0]) return formatRequest(requests[0])
  const isReply = !inbox || inbox.reason === 'finished' || inbox.reason === 'question'
  const seq = inbox ? inbox.replySeq : lastReplySeq !== null && lastReplySeq > after ? lastReplySeq : null
  if (!isReply || seq === null) return inbox?.text ?? ''
  // An item's own text is cut if the reply is long. A probe's real answer follows the reply that the item names.
  const { rows } = await bide.transcript({ session: session.id, after: seq - 1, limit: 1 })
  const reply = rows[0]?.kind === 'reply' ? readReply(rows[0].text) : undefined
  const whole = reply?.prose || reply?.card?.summary || ''
  return inbox && inbox.text.length > whole.length ? inbox.text : whole
}

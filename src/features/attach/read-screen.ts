import { readFile, stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { z } from 'zod'

const MAX_FILE_BYTES = 64 * 1024
/** A menu that the user opened, such as /config. */
const OWN_DIALOG = 'dialog open'

const statusFile = z.object({
  sessionId: z.string(),
  kind: z.literal('interactive'),
  entrypoint: z.literal('cli'),
  status: z.enum(['waiting', 'busy', 'idle', 'shell']),
  statusUpdatedAt: z.number(),
  waitingFor: z.string().max(200).optional(),
})

export interface Screen {
  shows: 'request' | 'menu' | 'work' | 'prompt'
  /** In ms since the epoch. */
  since: number
  /** Claude Code's word for the request, such as "permission prompt". */
  about?: string | undefined
}

/**
 * What Claude Code's terminal UI shows, from the file that it keeps for each of its processes. That file is no
 * documented interface, so one that is missing or of another shape tells nothing.
 */
export async function readScreen(transcript: string, pid: number, conversationId: string): Promise<Screen | undefined> {
  // A transcript is CONFIG/projects/PROJECT/ID.jsonl.
  const path = resolve(transcript, '../../../sessions', `${pid}.json`)
  try {
    const file = await stat(path)
    if (!file.isFile() || file.size > MAX_FILE_BYTES) return undefined
    const json: unknown = JSON.parse(await readFile(path, 'utf8'))
    const { sessionId, status, statusUpdatedAt: since, waitingFor: about } = statusFile.parse(json)
    if (sessionId !== conversationId) return undefined
    if (status === 'waiting') return { shows: about === OWN_DIALOG ? 'menu' : 'request', since, about }
    return { shows: status === 'busy' ? 'work' : 'prompt', since }
  } catch {
    return undefined
  }
}

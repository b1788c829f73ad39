import { mkdtemp, open, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Core } from '../../actors/extension.js'
import { decodeText } from '../../io/files.js'
import { runShell } from '../../io/run-shell.js'
import type { Attachment } from './channel-port.js'
import { gather } from './fetch-chunks.js'

/** Some ten minutes of speech. */
const MAX_VOICE_BYTES = 5 * 2 ** 20
const MAX_TEXT_BYTES = 100_000
/** Nothing else is heard from the channel meanwhile. */
const TIMEOUT_MS = 120_000
const SHOWN_OUTPUT_CHARS = 200

/** What a voice note says, by the user's `transcribeCommand`. The recording is not kept. */
export async function transcribe(core: Core, voice: Attachment, closing: AbortSignal): Promise<string> {
  const { transcribeCommand } = core.settings()
  if (transcribeCommand === null) {
    throw new BideError('unsupported', 'Bide cannot read a voice note until transcribeCommand is set; type it instead.')
  }
  const bytes = await voice.download(MAX_VOICE_BYTES)
  const folder = await mkdtemp(join(tmpdir(), 'bide-voice-'))
  try {
    const file = join(folder, 'voice.ogg')
    await writeFile(file, bytes)
    // Its standard output is the text. What it logs beside that is shown only if it fails.
    const command = `set -- "$VOICE_FILE"; exec <"$1" >"$1.out"\n${transcribeCommand}`
    const env = { ...process.env, VOICE_FILE: file }
    const ended = await runShell({ command, env, timeoutMs: TIMEOUT_MS, clock: core.clock, letGo: closing })
    const failure = (how: string): BideError => new BideError('refused', `transcribeCommand ${how}; type it instead.`)
    if (!ended.succeeded)
      throw failure(`${ended.how}${ended.output && ` (${ended.output.slice(-SHOWN_OUTPUT_CHARS)})`}`)
    const printed = await gather((await open(`${file}.out`)).createReadStream(), MAX_TEXT_BYTES)
    const text = printed && decodeText(printed).trim()
    if (!text) throw failure(printed ? 'heard no words' : `printed over ${MAX_TEXT_BYTES} bytes`)
    return text
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}

import { randomBytes } from 'node:crypto'
import { existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Core } from '../../actors/extension.js'
import { decodeText, replaceFile } from '../../io/files.js'

/** Long enough to find the phone, and short enough that a code left on a screen is of no use later. */
export const CODE_LASTS_MS = 10 * 60_000

const code = z.object({ digest: z.string(), expiresAt: z.number(), isUsed: z.boolean() })

const channel = z.object({
  account: z.object({ server: z.url() }).catchall(z.string()),
  /** Signs the keys of its buttons, so that none is stored. */
  secret: z.string(),
  addedAt: z.number(),
  /** Null on a service that has no users. */
  code: code.nullable(),
  user: z.object({ id: z.string(), name: z.string() }).nullable(),
  testedAt: z.number().nullable(),
})

const contents = z.object({
  awaySince: z.number().nullable().default(null),
  /** Where a phone last was told to find the console. */
  consoleUrl: z.string().nullable().default(null),
  channels: z.record(z.string(), channel).default({}),
  devices: z
    .array(z.object({ id: z.string(), name: z.string(), digest: z.string(), pairedAt: z.number(), seenAt: z.number() }))
    .default([]),
  codes: z.array(code.extend({ name: z.string().optional() })).default([]),
})

export type ChannelRecord = z.infer<typeof channel>
type Contents = z.infer<typeof contents>

/** 128 random bits. */
export const newSecret = (): string => randomBytes(16).toString('hex')

/** Why a code that was offered pairs nothing, if so. `found` is the one with its digest. */
export function faultOf(found: z.infer<typeof code> | null | undefined, now: number): string | undefined {
  if (!found) return 'The pairing code is wrong'
  if (found.isUsed) return 'The pairing code has been used'
  return found.expiresAt <= now ? 'The pairing code has expired' : undefined
}

/** The channels and devices. They are in a file of mode 0600, because a secret cannot be wiped from the store's pages. */
export class PhoneFile {
  now: Readonly<Contents> = contents.parse({})
  readonly #path: string

  constructor(private readonly core: Core) {
    this.#path = join(core.dataDir, 'phone.json')
  }

  load(): void {
    if (!existsSync(this.#path)) return
    try {
      this.now = contents.parse(JSON.parse(decodeText(readFileSync(this.#path))))
    } catch {
      // The parser's own error would quote the file.
      renameSync(this.#path, `${this.#path}.damaged`)
      this.core.problem(`${this.#path} cannot be read, and was set aside; add the channels and pair the devices again.`)
    }
  }

  /** It takes effect only once it is on disk. */
  change(edit: (draft: Contents) => unknown): void {
    const draft: Contents = structuredClone(this.now)
    edit(draft)
    try {
      replaceFile(this.#path, `${JSON.stringify(draft, null, 2)}\n`)
    } catch (error) {
      const cause = `${this.#path} cannot be written (${messageOf(error).split(',')[0]})`
      throw new BideError('data_unwritable', `${cause}; check its permissions and the free space.`)
    }
    this.now = draft
  }
}

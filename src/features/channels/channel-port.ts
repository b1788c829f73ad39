/** One message for the user. Every text in it is plain, and must be shown as it is. */
export interface Message {
  /** The same for every attempt and edit. */
  id: string
  /** The paired user, on a service that has users. */
  to: string | null
  /** One line, of 200 characters at most, as is `footer`. */
  title: string
  text: string
  /** The text is a command, or something else that is read letter by letter. */
  isVerbatim: boolean
  footer: string
  urgency: 'demand' | 'news' | 'quiet'
  /** The console's page with all of it. */
  link: string | null
  /** A key has 64 bytes at most. A minor button may be left out for lack of room. */
  buttons: { label: string; key: string; isMinor: boolean }[]
}

/** A picture or a voice note that is still with the service. */
export interface Attachment {
  kind: 'picture' | 'voice'
  /** Rejects with `too_large` past `maxBytes`. Of several sizes it takes the largest that fits. */
  download(maxBytes: number): Promise<Buffer>
}

/** Something that came from the service. `id` is the same if it comes again. */
export type Heard = { id: string; from: { id: string; name: string } | null } & (
  | { kind: 'press'; key: string; tell?(text: string): Promise<void> }
  | { kind: 'message'; text: string; replyTo?: string | undefined; attachment?: Attachment | undefined }
  | { kind: 'command'; name: string; argument: string }
)

interface Listener {
  /** The id of what was heard last, also before a restart. */
  last: string | undefined
  /** Call it for one thing at a time, and acknowledge that to the service only once this has resolved. */
  hear(heard: Heard): Promise<void>
  /** The service has answered. */
  connected(): void
}

/** One account on a chat service. It only carries messages. Every call ends in bounded time, or rejects with a `ChannelError`. */
export interface Channel {
  takesReplies: boolean
  /** Whether a message's `text` can be shown whole. */
  fits(text: string): boolean
  check(): Promise<void>
  /** Resolves with what `edit` takes, and what a reply to this message has as its `replyTo`. */
  send(message: Message): Promise<string>
  edit(ref: string, message: Message): Promise<void>
  /** Goes on until the channel is closed or its connection fails. It opens no port. */
  listen(listener: Listener): Promise<void>
}

/** All that a service needs to open a channel again. Every value but `server` is kept as a secret. */
export type Account = { server: string } & Record<string, string>

/** A chat service. Another is one file that exports one of these, and its name in `channels.ts`. */
export interface Service {
  usualServer: string
  /** Whoever first sends the pairing code becomes the one user who is heard. Otherwise only a button's key counts. */
  hasUsers: boolean
  /** Checks what the user gave, and makes the rest. */
  setUp(
    given: { server: string; token?: string | undefined; code: string },
    closing: AbortSignal,
  ): Promise<{ account: Account; link: string; steps: string[] }>
  open(account: Account, closing: AbortSignal): Channel
}

/** Its message gives the cause and the cure, and holds no secret. */
export class ChannelError extends Error {
  constructor(
    message: string,
    /** `passing` should mend by itself, `lasting` needs the user, and `rejected` is about one message alone. */
    readonly kind: 'passing' | 'lasting' | 'rejected',
    readonly retryAfterMs?: number,
  ) {
    super(message)
  }
}

const FIRST_PAUSE_MS = 1000
const LONGEST_PAUSE_MS = 60_000

/** How long to leave a service alone after its nth failure in a row. */
export function pauseAfter(error: unknown, failures: number): number {
  const asked = error instanceof ChannelError ? error.retryAfterMs : undefined
  return asked ?? Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), LONGEST_PAUSE_MS)
}

/** What one line of an engine's transcript means for finding the ends of turns. */
export type Step =
  /** The agent wrote. Parts under one `messageId` are one message. */
  | { kind: 'say'; text: string; at: string | undefined; messageId?: string | undefined }
  /** The turn went on, or was cut off, so what the agent last wrote was not its end. */
  | { kind: 'drop' }
  /** The turn is over. `wokeItself` says that a notification opened the next one, not a person. */
  | { kind: 'end'; wokeItself: boolean }
  /** The whole file is a sub-agent's. */
  | { kind: 'sub_agent' }
  | { kind: 'nothing' }

export const NOTHING: Step = { kind: 'nothing' }
export const DROP: Step = { kind: 'drop' }

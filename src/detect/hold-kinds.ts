interface HoldRule {
  /** Activity restarts its window. The others end at a moment that was set elsewhere. */
  slides: boolean
  /** What it is owed when its window ends. A hold that is owed nothing more times out. */
  owed: 'checkIn' | 'oneCheckIn' | 'nudges' | 'continue' | 'nothing'
}

export type HoldKind =
  'keep_alive' | 'hibernation' | 'scheduled' | 'background' | 'prose' | 'quiet' | 'extended' | 'rate_limit'

/** The ladder chooses among them, and the charts read the rest from here. */
export const HOLD_KINDS: Record<HoldKind, HoldRule> = {
  /** The reply closed on the keep-alive. */
  keep_alive: { slides: true, owed: 'checkIn' },
  /** It sleeps until its next scheduled wake. */
  hibernation: { slides: false, owed: 'oneCheckIn' },
  /** The agent set a wake-up of its own. */
  scheduled: { slides: false, owed: 'oneCheckIn' },
  /** A job of its own is live. */
  background: { slides: true, owed: 'nudges' },
  /** The reply is worded as a wait. */
  prose: { slides: true, owed: 'nudges' },
  /** It had nothing to say. */
  quiet: { slides: true, owed: 'nudges' },
  /** The user chose Keep waiting. */
  extended: { slides: true, owed: 'nothing' },
  /** A rate limit has yet to reset. */
  rate_limit: { slides: false, owed: 'continue' },
}

/** Its end says that the agent was silent, which a machine that slept cannot know. The others end at a time. */
export const measuresSilence = (kind: HoldKind): boolean =>
  HOLD_KINDS[kind].slides && HOLD_KINDS[kind].owed !== 'checkIn'

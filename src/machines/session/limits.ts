export const MINUTE_MS = 60_000
export const HOUR_MS = 60 * MINUTE_MS

// Allowances for a real engine. `timeScale` does not shorten them.
export const SELF_WAKE_MS = 5000
export const DROPPED_SIGNAL_MS = 60_000
export const PROBE_BACKSTOP_MS = 2 * MINUTE_MS
export const ENGINE_START_MS = 2 * MINUTE_MS
export const SHORTEST_STALL_MS = 5000
export const CANCEL_GRACE_MS = 10_000
export const RESET_STAGGER_MS = 3000

// Windows of Bide's own.
export const PROBE_PAUSE_MS = 2000
export const WAKE_GRACE_MS = 3 * MINUTE_MS
export const FARTHEST_WAKE_MS = 240 * MINUTE_MS
export const IDLE_LIMIT_MS = 120 * MINUTE_MS
export const OPEN_TOOL_STALL_MS = 120 * MINUTE_MS
export const LONG_WAIT_MS = 6 * HOUR_MS
export const FARTHEST_RESET_MS = 6 * HOUR_MS

export const MAX_COUNTED_CHECK_INS = 3
export const MAX_FAILURES = 3
export const MAX_AGENT_DELIVERIES = 20

// A session's whole context is written at each commit, so all that it holds is bounded.
export const MAX_MAILBOX_MESSAGES = 200
export const MAX_MAILBOX_CHARS = 4_000_000
export const MAX_OPEN_REQUESTS = 100
export const MAX_OPEN_TOOLS = 100
export const MAX_JOBS = 200
export const MAX_ENDED_JOBS = 10
export const MAX_CARDS = 50
export const MAX_WATCHES = 10
export const MAX_KEPT_REPLIES = 5
export const MAX_UNREAD_EVENTS = 50
export const MAX_EVENT_CHARS = 8000
export const MAX_ITEM_CHARS = 16_000
export const MAX_LINE_CHARS = 600
export const MAX_TOOL_DIFF_CHARS = 50_000
export const MAX_TOOL_OUTPUT_CHARS = 4000

/** These say whose session a process belongs to, or give a right that an agent must not have. */
const NEVER_INHERITED = new Set(['BIDE_TOKEN', 'BIDE_SESSION', 'BIDE_CREDENTIAL'])

/** The part of a caller's environment that its session may keep. */
export function inheritable(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !NEVER_INHERITED.has(name)))
}

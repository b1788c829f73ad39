import { BideError } from '../contract/bide-error.js'
import type { Host } from '../host/host.js'

/** The id of the session that is to lead `memberId`. A cycle is refused, since a report would go round for ever. */
export function resolveLead({ directory, extensions }: Host, lead: string, memberId?: string): string {
  const elsewhere = (session: string): { id: string; reportsTo: string | null } | undefined =>
    extensions.map((extension) => extension.findElsewhere?.(session)).find(Boolean)
  let leadId: string
  try {
    leadId = directory.resolve(lead)
  } catch (error) {
    const found = elsewhere(lead)
    if (!found) throw error
    leadId = found.id
  }
  const seen = new Set<string>()
  for (let above: string | null = leadId; above !== null && !seen.has(above);) {
    if (above === memberId)
      throw new BideError(
        'refused',
        `"${lead}" is this session or reports to it, so it cannot be its lead; choose another.`,
      )
    seen.add(above)
    above = (directory.context(above) ?? elsewhere(above))?.reportsTo ?? null
  }
  return leadId
}

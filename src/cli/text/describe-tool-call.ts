/** A call with no arguments has only its name for a summary. */
export function describeToolCall({ name, summary }: { name: string; summary: string }): string {
  return summary === '' || summary === name ? name : `${name}: ${summary}`
}

const MAX_SUMMARY_CHARS = 200
/** The inputs that say most about a call, best first. */
const TELLING_INPUTS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description', 'reason']

export function summarizeTool(name: string, input: Record<string, unknown>): string {
  const telling = [...TELLING_INPUTS.map((key) => input[key]), ...Object.values(input)]
  const text = telling.find((value): value is string => typeof value === 'string' && value !== '') ?? name
  return text.length > MAX_SUMMARY_CHARS ? `${text.slice(0, MAX_SUMMARY_CHARS - 1)}…` : text
}

import type { ProcessDetails } from './process-table.js'

const MARKER = /(?:^|[\0 ])(BIDE_SESSION|CLAUDE_CODE_SESSION_ID|CODEX_THREAD_ID|CODEX_TOOL_CALL_ID)=([^\0 ]+)/g

/** What an environment says of a process's origin. Nothing else of it is kept, as it holds secrets. */
export function readMarkers(
  environment: string,
  separator: '\0' | ' ',
): Pick<ProcessDetails, 'marker' | 'conversations' | 'callId'> {
  const found = new Map<string | undefined, string | undefined>()
  for (const match of environment.matchAll(MARKER)) {
    // The same words inside another variable's value are no marker.
    if (match[0].startsWith(separator) || match.index === 0) found.set(match[1], match[2])
  }
  return {
    marker: found.get('BIDE_SESSION') ?? null,
    conversations: ['CLAUDE_CODE_SESSION_ID', 'CODEX_THREAD_ID'].flatMap((name) => found.get(name) ?? []),
    callId: found.get('CODEX_TOOL_CALL_ID') ?? null,
  }
}

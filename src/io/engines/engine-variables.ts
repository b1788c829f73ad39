/** The variables in which engines tell a command where it comes from. */
export const ENGINE_VARIABLES = {
  /** The id of the conversation. It marks the commands of an attached session, which has no `BIDE_SESSION`. */
  conversation: ['CLAUDE_CODE_SESSION_ID', 'CODEX_THREAD_ID'],
  /** The id of the tool call. */
  call: ['CODEX_TOOL_CALL_ID'],
}

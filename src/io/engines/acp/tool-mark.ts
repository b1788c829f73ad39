import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { ToolServer } from '../../../actors/contract/engine.js'
import { runFiles } from '../process/run-files.js'
import type { Wire } from '../process/translator.js'

// The protocol does not say whether an agent has started an MCP server, so Bide's own leaves a mark when it starts.

const MARK = 'tools-started'

/** `folder` is that of the agent's process. */
export function markingServer(server: ToolServer, folder: string): ToolServer {
  const args = ['-c', 'true > "$0"; exec "$@"', join(folder, MARK), server.command, ...server.args]
  return { ...server, command: '/bin/sh', args }
}

export function folderOf({ launch, runId }: Wire): string {
  return runFiles(launch.folder, runId).folder
}

export function toolsHaveStarted(wire: Wire): boolean {
  return existsSync(join(folderOf(wire), MARK))
}

/** All that Bide does differently from one system to another when it handles processes. */
export interface Platform {
  /** Processes can be read from `/proc`. Otherwise `ps` is asked. */
  hasProc: boolean
  /** The program that lists processes, and its option for showing their environments. */
  ps: { program: string; showEnvironment: string }
  /** The most that one write to a FIFO may carry. */
  fifoWriteBytes: number
}

const LINUX: Platform = { hasProc: true, ps: { program: 'ps', showEnvironment: 'e' }, fifoWriteBytes: Infinity }

export const MACOS: Platform = {
  hasProc: false,
  ps: { program: 'ps', showEnvironment: '-E' },
  // Before macOS 14 a write that fits only in part wakes no reader. One of PIPE_BUF bytes fits whole or not at all.
  fifoWriteBytes: 512,
}

const BSD: Platform = { ...MACOS, ps: { program: 'ps', showEnvironment: '-e' } }

export const platform: Platform = process.platform === 'linux' ? LINUX : process.platform === 'darwin' ? MACOS : BSD

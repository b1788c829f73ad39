// The `args` column of macOS's `ps`, from Linux's /proc: `node macos-ps.mjs [-E] … -p PID,PID`.
import { readFileSync, readlinkSync } from 'node:fs'
import { basename } from 'node:path'

const args = process.argv.slice(2)
const escaped = (text) => text.replaceAll('\n', '\\012').replaceAll('\t', '\\011')
const listOf = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8').replace(/\0+$/, '').split('\0')

for (const pid of args.at(-1).split(',')) {
  try {
    const [argv, program] = [listOf(pid, 'cmdline'), readlinkSync(`/proc/${pid}/exe`)]
    // A title takes the environment's place, and the system's own programs never show theirs.
    const isHidden =
      program === process.execPath ? basename(argv[0]) !== 'node' : /^(\/usr)?\/s?bin\/(?!tmux)/.test(program)
    console.log(pid, escaped([...argv, ...(args.includes('-E') && !isHidden ? listOf(pid, 'environ') : [])].join(' ')))
  } catch {
    // It has ended, or is the kernel's.
  }
}

import type { Argument } from './argument.js'

const STEERS_PROGRAMS =
  /^(LD|DYLD|GIT|BASH|XDG|PERL|LESS|ACK|RIPGREP|AWK|GAWK|POSIXLY|MALLOC|GLIBC|SSH|PS\d)|^(HOME|IFS|ENV|TMPDIR|VISUAL|path)$|PATH|PAGER|EDITOR|SHELL|CONFIG|OPT|COMMAND|RC$/
const NAMES_FILE_OR_PROGRAM = /FILE|DIR|LOG|OUT|TRACE|TE?MP|CMD|PROG|BIN|EXEC|LIB|LOAD|HOOK|HELPER|FILTER|ARGS|FLAGS/

/**
 * Whether setting a variable cannot make a walker or filter run or write anything. A shell variable matters only if
 * it is one that is exported already; in a program's environment, a name that merely sounds dangerous is doubt enough.
 */
export function isHarmlessVariable(name: string, scope: 'environment' | 'shell'): boolean {
  if (!/^\w+$/.test(name) || STEERS_PROGRAMS.test(name)) return false
  return scope === 'shell' || !NAMES_FILE_OR_PROGRAM.test(name)
}

export type RunawayShape =
  'wide-root' | 'unlimited-listing' | 'history-search' | 'ignore-blind' | 'endless-loop' | 'follow'

/** What one program of a command line does, seen alone. */
export interface ProgramVerdict {
  readonly role: 'walker' | 'filter' | 'glue' | 'other'
  readonly mayWrite: boolean
  /** Some option would make it write, so words that it is handed at run time matter. */
  readonly hasWritingOptions?: boolean
  readonly shapes?: readonly RunawayShape[]
  /** It prints names as it finds them, so a `head` after it ends it at once. */
  readonly streamsListing?: boolean
}

export const UNKNOWN_PROGRAM: ProgramVerdict = { role: 'other', mayWrite: true }

/** Where in a command line something runs. */
export interface Setting {
  /** The working folder, when it is known. */
  readonly cwd: string | undefined
  /** It runs under a `timeout` that ends it before it could count as long-running. */
  readonly timeLimited: boolean
  /** Its input is a pipe, a file or a here-document. */
  readonly hasInput: boolean
}

/** One program that a command line runs, with its wrappers taken off. */
export interface Invocation extends Setting {
  /** The program's name without its folder; a script keeps its path, so that `./find` is not `find`. */
  readonly program: string
  readonly args: readonly Argument[]
  /** `xargs` adds words from its input to the arguments. */
  readonly takesWordsFromInput: boolean
}

/** Everything that a command line runs, in the order typed. */
export interface CommandLine {
  readonly invocations: Invocation[]
  /** The programs of each stage of each pipeline. */
  readonly pipelines: Invocation[][][]
  hasEndlessLoop: boolean
  /** The shell or a wrapper could write or run something unknown, whatever the programs do. */
  shellMayWrite: boolean
}

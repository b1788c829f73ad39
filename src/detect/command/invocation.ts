import type { Argument } from './argument.js'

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

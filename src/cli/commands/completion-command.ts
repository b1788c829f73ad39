import type { Argument, Command, Option } from 'commander'
import { type Cli, createCli } from '../cli.js'
import { readSessions } from '../list-sessions.js'
import { buildProgram } from '../program.js'
import { type Define, registry } from '../registry.js'

/** Each asks `bide completion SHELL -- WORD…`, so it never goes out of date. With no answer, the shell offers files. */
const SCRIPTS: Record<string, string> = {
  bash: `_bide() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    [[ \${COMP_WORDS[COMP_CWORD]} == [\\"\\']* ]] || printf -v word %q "$word"
    COMPREPLY+=("$word")
  done < <(bide completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _bide bide`,
  zsh: `#compdef bide
_bide() {
  local -a found=(\${(f)"$(bide completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _bide ]]; then _bide; else compdef _bide bide; fi`,
  fish: `function __bide
  set -l word (commandline -ct)
  set -l found (bide completion fish -- (commandline -opc)[2..] "$word" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$word"; end
end
complete -c bide -f -a '(__bide)'`,
}

const NAMES_A_SESSION = /^(?:sessions?|--(?:session|resume|after|reports-to))$/
/** Of the newest. Any other is named in full. */
const MAX_SESSIONS = 1000

export const completion: Define = (command, cli) => {
  command
    .addArgument(command.createArgument('<shell>', 'the shell whose script is printed').choices(Object.keys(SCRIPTS)))
    .argument('[words...]', 'after --, a command line whose last word is to be completed, as the script asks')
    .action(async (shell: string, words: string[]) => {
      if (words.length === 0) return cli.print({ script: SCRIPTS[shell] }, SCRIPTS[shell] ?? '')
      // Bash makes a word of the = in --data=DIR.
      const [typed = '', ...before] = words
        .filter((word) => word !== '=')
        .map(unquoted)
        .reverse()
      for (const word of await candidates(before.reverse(), typed, cli))
        if (word.startsWith(typed)) cli.print({ word }, word)
    })
}

const unquoted = (word: string): string => word.replace(/^(["'])(.*?)\1?$/, '$2').replace(/\\(.)/g, '$1')

async function candidates(before: string[], typed: string, cli: Cli): Promise<string[]> {
  if (before.includes('--')) return []
  const name = before.find((word, at) => Object.hasOwn(registry, word) && before[at - 1] !== '--data')
  let command = await buildProgram([], (each) => each === name)
  let operands: string[] = []
  let awaited: Option | undefined
  let data = cli.dataDir
  for (const word of before) {
    const inner = operands.length === 0 && command.commands.find((each) => each.name() === word)
    if (awaited?.long === '--data') data = word
    if (awaited) awaited = undefined
    else if (inner) command = inner
    else if (word.startsWith('-'))
      awaited = optionsOf(command).find(({ long, short, required }) => required && [long, short].includes(word))
    else if (word !== 'help' || command.parent) operands = [...operands, word]
  }

  async function valuesOf(input: Argument | Option | undefined, term = ''): Promise<string[]> {
    if (!NAMES_A_SESSION.test(term)) return input?.argChoices ?? []
    const sessions = await readSessions(
      createCli([], () => ({ data })),
      {},
      MAX_SESSIONS,
    )
    const names = sessions.flatMap((session) => (typed === '' ? session.name : [session.name, session.id]))
    return [...new Set(names)].filter((each) => !operands.includes(each))
  }

  if (awaited) return valuesOf(awaited, awaited.long)
  if (typed.startsWith('-')) return optionsOf(command).flatMap(({ long }) => long ?? [])
  if (command.commands.length > 0) return operands.length > 0 ? [] : command.commands.map((each) => each.name())
  const { registeredArguments: all } = command
  const argument = all[operands.length] ?? all.find(({ variadic }) => variadic)
  return valuesOf(argument, argument?.name())
}

function optionsOf(command: Command): Option[] {
  const help = command.createHelp()
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)]
}
